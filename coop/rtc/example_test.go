//go:build !js

package rtc_test

import (
	"fmt"
	"log"
	"net/http/httptest"
	"time"

	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
)

// A game only makes the rooms and puts them in its client's options. This goes
// on to do the first thing that a client does with them.
func Example() {
	signald, err := server.New(server.Options{})
	if err != nil {
		log.Fatal(err)
	}
	web := httptest.NewServer(signald)

	rooms, err := rtc.New(rtc.Options{Server: web.URL})
	if err != nil {
		log.Fatal(err)
	}

	conn := rooms.Dial()
	conn.Send(signal.Create{Version: signal.Version, Game: "demo", Name: "Ann"})
	for range time.Tick(4 * time.Millisecond) {
		m, err := conn.Poll()
		if err != nil {
			log.Fatal(err)
		}
		if roster, ok := m.(signal.Roster); ok {
			fmt.Println(roster.Members[0].Name, "hosts")
			break
		}
	}

	closed := make(chan struct{})
	conn.Close(func() { close(closed) })
	<-closed
	web.Close()
	// Output: Ann hosts
}
