package flow_test

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

var seeds = flag.Uint64("seeds", 12, "the number of random journeys")

// meddle does one thing that a player, or its machine, might.
func meddle(w *world, random *rand.Rand) {
	p, other := w.players[random.IntN(len(w.players))], w.players[random.IntN(len(w.players))]
	switch events, code := p.Snapshot().Events, other.Snapshot().Room.Code; random.IntN(16) {
	case 0, 1, 2:
		if len(events) == 0 {
			break
		}
		if e := events[random.IntN(len(events))]; e != flow.EventQuit {
			p.Request(e)
		}
	case 3, 4, 5, 6:
		p.Deploy()
	case 7, 8:
		if p != other && code != "" && !p.State().InMatch() {
			p.Join(string(code), coop.JoinOptions{})
		}
	case 9:
		p.client.Endpoint.SetCut(true)
		w.Advance(time.Duration(random.IntN(6000)) * time.Millisecond)
		p.client.Endpoint.SetCut(false)
	case 10:
		if p.loader.err = nil; random.IntN(3) == 0 {
			p.loader.err = io.ErrUnexpectedEOF
		}
	case 11:
		p.Configure(flow.Setup{Search: &coop.SearchOptions{Playlist: coop.Playlist{Bots: true, Patience: time.Second}}})
	case 12:
		p.Configure(flow.Setup{})
	default:
		p.client.Press(testgame.ButtonFinish)
	}
}

// audit holds all that a player was told, from a state on, to the promises of the flow.
func audit(t *testing.T, p *player, at flow.State) {
	owed, finished := false, 0
	for _, n := range p.news {
		switch n := n.(type) {
		case flow.Transition:
			to, legal := at.Next(n.Event)
			require.True(t, n.From == at && (n.Event == "" || legal && to == n.To), "%v", n)
			require.NotEqual(t, flow.StateFault, n.To, "nothing here is fatal: %v", newsOf[flow.Fault](&p.screens))
			require.False(t, owed && (at == flow.StateLobby || at == flow.StateAfterAction), "a report is missing")
			at, owed = n.To, owed && n.To != flow.StateLoading || n.To == flow.StateLive
		case flow.Report:
			if owed = false; !n.Abandoned {
				finished++
			}
		}
	}
	assert.Len(t, p.bank.paid, finished)
	assert.GreaterOrEqual(t, len(newsOf[flow.Report](&p.screens)), p.starts(), "each run has a report")
	paid := map[coop.RunID]bool{}
	for _, r := range p.bank.paid {
		assert.False(t, paid[r.Run], "a match was paid twice")
		paid[r.Run] = true
	}
}

// watchWaits fails the test if a guest is long without its host, unless it is told that the
// host is still in a match.
func watchWaits(w *world) {
	since := map[*player]time.Duration{}
	w.OnFrame = func(c *cooptest.Player[testgame.Game]) {
		if w.Now()%(32*cooptest.FrameInterval) != 0 || c.Index == 0 {
			return
		}
		p := w.players[c.Index-1]
		s := p.Snapshot()
		if s.Hosting || s.Connection == flow.ConnectionOnline || s.Status == "The host is still in a match" {
			since[p] = w.Now()
		}
		require.Less(w.t, w.Now()-since[p], 25*time.Second, "%s: %s", s.State, s.Status)
	}
}

func TestRandomJourneysKeepThePromisesAndComeToRest(t *testing.T) {
	// In the first, a match is found just as the party has begun a load of its own. In the
	// second, a party that has played alone comes back from a match.
	journeys := []uint64{1739, 15}
	for seed := range *seeds {
		journeys = append(journeys, seed)
	}
	for _, seed := range journeys {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			w := newWorld(t, []testgame.Rules{classic, resilient}[seed%2])
			for range 4 {
				w.add(flow.Options{PreMatch: time.Second, PostMatch: time.Second, GuestsMay: []flow.Event{flow.EventSearch, flow.EventRematch}})
			}
			watchWaits(w)
			for range 100 {
				meddle(w, random)
				w.Advance(time.Duration(random.IntN(1<<random.IntN(12))) * time.Millisecond)
			}
			for range 30 {
				for _, p := range w.players {
					p.client.Press(testgame.ButtonFinish)
					p.Request(flow.EventToLobby)
				}
				w.Advance(time.Second)
			}
			for i, p := range w.players {
				p.read()
				audit(t, p, flow.StateBoot)
				s := p.Snapshot()
				if !assert.Contains(t, []flow.State{"mainMenu", "party", "lobby"}, s.State) {
					t.Log(i, s, p.client.Phase(), p.trail())
				}
			}
		})
	}
}
