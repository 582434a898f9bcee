package lobby_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

var raceSpec = rules.Spec{Name: "race"}

// race is a game of 30 steps, with no state but their count.
type race struct{ steps rules.Step }

func (r *race) Step(lockstep.Confirmed) bool  { r.steps++; return r.steps == 30 }
func (r *race) Settled([]byte) bool           { return true }
func (r *race) Hash() rules.Hash              { return rules.Hash(r.steps) }
func (r *race) Hashed(lockstep.Checkpoint)    {}
func (r *race) Save() ([]byte, error)         { return nil, nil }
func (r *race) Load([]byte, rules.Hash) error { return lockstep.ErrSnapshotHash }

// end is one end of a link that carries bytes.
type end struct {
	id      lobby.MemberID
	other   *end
	inbox   [][]byte
	session *lockstep.Session
}

func (e *end) send(data []byte) { e.other.inbox = append(e.other.inbox, slices.Clone(data)) }

// poll takes one message. It gives it to the run, or else returns it for the lobby.
func (e *end) poll(now time.Duration) lobby.Message {
	if len(e.inbox) == 0 {
		return nil
	}
	data := e.inbox[0]
	e.inbox = e.inbox[1:]
	m, err := lobby.Decode(data)
	if m == nil && err == nil && e.session != nil {
		e.session.Receive(now, e.other.id, data)
	}
	return m
}

// obey acts on the outputs that a host and a guest share.
func (e *end) obey(now time.Duration, out lobby.Output) {
	switch out := out.(type) {
	case lobby.Send:
		e.send(lobby.Encode(out.Message))
	case lobby.Planned:
		e.session, _ = lockstep.New(out.Plan.Session(raceSpec, e.id), &race{}, now)
	}
}

// tick plays any run, and reports whether that is over.
func (e *end) tick(now time.Duration) (over bool) {
	if e.session == nil {
		return false
	}
	e.session.Tick(now)
	for _, m := range e.session.Outgoing() {
		e.send(m.Data)
	}
	return e.session.Status().Phase == lockstep.Over
}

// A lobby, its run and a rematch share one link.
func Example_rematch() {
	game, _ := lobby.NewGame(raceSpec, nil, []string{"runner"})
	roster := signal.Roster{Host: 1, Members: []signal.Member{{ID: 1}, {ID: 2}}}
	host := lobby.NewHost(&lobby.Player{Game: game, Self: 1, Roster: roster, Random: rand.NewPCG(1, 2)}, 0)
	guest := lobby.NewGuest(&lobby.Player{Game: game, Self: 2, Roster: roster}, 1)
	h, g := &end{id: 1}, &end{id: 2}
	h.other, g.other = g, h
	host.Open(0)
	guest.Connect(lobby.Hello{})

	for now, runs := time.Duration(0), 0; runs < 2; now += time.Millisecond {
		host.Receive(2, h.poll(now))
		host.Start(now)
		host.Tick(now, false)
		for out := host.Next(); out != nil; out = host.Next() {
			switch out := out.(type) {
			case lobby.Admitted:
				host.Welcome(out.ID)
			case lobby.Begin:
				h.session.Host().Begin()
			default:
				h.obey(now, out)
			}
		}
		guest.Receive(now, g.poll(now))
		for out := guest.Next(); out != nil; out = guest.Next() {
			g.obey(now, out)
		}

		if hostDone, guestDone := h.tick(now), g.tick(now); hostDone && guestDone {
			runs++
			fmt.Println("run", runs, "ends on step", g.session.Status().Step)
			h.session, g.session = nil, nil
			host.Reopen(now)
			host.Welcome(2)
		}
	}
	// Output:
	// run 1 ends on step 30
	// run 2 ends on step 30
}
