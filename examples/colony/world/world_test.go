package world_test

import (
	"flag"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/examples/colony/world"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
)

var (
	whole = flag.Bool("whole", false, "run the sync test at its default length")

	goodLink = cooptest.Conditions{Delay: 25 * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: 0.01}
)

func scribble(random *rand.Rand, width int) world.Blueprint {
	return world.Square(width, func(int, int) world.Structure { return world.Structure(random.IntN(7)) })
}

func TestSync(t *testing.T) {
	options := cooptest.SyncOptions{Play: func(_ *cooptest.SyncPlayer, random *rand.Rand) (move cooptest.Move) {
		move.Held = world.Stick{X: int8(random.IntN(3) - 1), Y: 1}
		if random.IntN(30) == 0 {
			move.Command = scribble(random, 1+random.IntN(60)).Around(world.Cell{X: uint8(random.Uint32()), Y: 64})
		}
		return move
	}}
	if !*whole {
		options.Steps, options.Seeds = 60, 1
	}
	cooptest.SyncTest(t, world.Rules{}, options)
}

func TestWorkersBuildWhatIsPasted(t *testing.T) {
	table := cooptest.NewTable(t, world.Rules{}, cooptest.TableOptions{Conditions: goodLink})
	table.Start()
	walls := world.Square(3, func(int, int) world.Structure { return world.Wall })
	if err := table.Players[1].Command(walls.Around(world.Cell{X: 190, Y: 186})); err != nil {
		t.Fatal(err)
	}
	table.Play(300)
	if got := table.Players[0].State().Tiles()[186][190]; got.Structure != world.Wall || got.Planned || got.Base != 1 {
		t.Errorf("the host has the tile %+v", got)
	}
}

func TestALateJoinerIsInWithinTwoSecondsAndItsKeyGetsItsBaseBack(t *testing.T) {
	table := cooptest.NewTable(t, world.Rules{}, cooptest.TableOptions{Players: 1, Conditions: goodLink})
	table.Start()
	table.Play(900) // every worker has set out
	visit := func(name string) uint8 {
		p := table.Add(world.Rules{}, coop.Options{Identity: cooptest.NewIdentity(name)})
		p.Join(string(table.Code), coop.JoinOptions{})
		took := table.Until("it plays", func() bool { return p.Phase() == coop.PhaseRunning })
		if took > 2*time.Second {
			t.Errorf("%s took %v", name, took)
		}
		player, _ := p.State().Player(p.Debug().Slot)
		p.Leave()
		table.Advance(time.Second / 2)
		return player.Base
	}
	if ada, bo, again := visit("Ada"), visit("Bo"), visit("Ada"); ada == bo || again != ada {
		t.Errorf("Ada had base %d and then %d, and Bo had %d", ada, again, bo)
	}
}

func BenchmarkWorld(b *testing.B) {
	state, err := world.Rules{}.State().Resolve(nil)
	if err != nil {
		b.Fatal(err)
	}
	w, _ := world.Rules{}.New(rules.Setup{Seed: 1}, nil)
	step := func() { world.Rules{}.Step(w, rules.PlayerInputs{}, nil) }
	for range 1000 {
		step()
	}
	var copied world.World
	for name, work := range map[string]func(){
		"Step": step,
		"Copy": func() { state.Copy(&copied, w) },
		"Hash": func() { state.Hash(w) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
		})
	}
}
