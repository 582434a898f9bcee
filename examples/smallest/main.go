// Command smallest is a whole online game: two players type words to push a cart home.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/rules"
)

var pushes = rules.Packed[uint8]()

type cart struct{ Distance int32 }
type cartRules struct{ rules.Defaults[cart] }

func (cartRules) Spec() rules.Spec { return rules.Spec{Name: "cart", Command: pushes} }

func (cartRules) New(rules.Setup, *rules.Events) (*cart, error) { return &cart{}, nil }

func (cartRules) Step(g *cart, in rules.PlayerInputs, out *rules.Events) {
	for slot, player := range in.Inputs {
		for _, push := range player.Commands {
			g.Distance += int32(pushes.Read(push))
			out.Emit(fmt.Sprintf("player %d pushes the cart to %d", slot+1, g.Distance))
		}
	}
	if g.Distance >= 50 {
		out.Emit(rules.Ended{Outcome: "home"})
	}
}

func main() {
	server := flag.String("server", "ws://127.0.0.1:8080", "the signalling server")
	loopback := flag.Bool("loopback", false, "link only on this machine")
	code := flag.String("join", "", "the code of a room to join, in place of hosting one")
	flag.Parse()
	rooms, err := rtc.New(rtc.Options{Server: *server, LoopbackOnly: *loopback})
	if err != nil {
		log.Fatal(err)
	}
	c, err := coop.NewClient(cartRules{}, coop.Options{Rooms: rooms})
	if err != nil {
		log.Fatal(err)
	}
	if *code == "" {
		c.Host(coop.HostOptions{})
	} else {
		c.Join(*code, coop.JoinOptions{})
	}
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			_ = c.Command(uint8(min(len(lines.Text()), 10))) // refused only while 1,024 wait
		}
	}()
	for ; c.Phase() != coop.PhaseEnded; time.Sleep(time.Second / 60) {
		for e := range c.Update(coop.Controls{}) {
			switch e := e.(type) {
			case coop.Lobby:
				fmt.Println("room", e.Code, "has", len(e.Players))
				c.Start() // ignored until this is the host of two
			case coop.Started:
				fmt.Println("type words to push the cart to 50")
			case coop.Run:
				fmt.Println(e.Event)
			case coop.Failed:
				log.Fatal(e.Err)
			}
		}
	}
	<-c.Leave()
}
