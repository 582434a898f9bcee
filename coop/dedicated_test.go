package coop_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

const secret = "a secret of enough bytes"

// world is a dedicated host's room, through all of its programs.
type world struct {
	*table
	t      *testing.T
	game   rules.CoopRules[game]
	saves  drawer
	server *player
	guests []*player
}

// newWorld starts a run in which each has given its own name as a command.
func newWorld(t *testing.T, r rules.CoopRules[game], names ...string) *world {
	w := &world{table: emptyTable(t, r), t: t, game: r}
	w.boot()
	w.Until("the room is open", func() bool { return w.server.Lobby().Code != "" })
	w.Code = w.server.Lobby().Code
	for _, name := range names {
		w.guests = append(w.guests, arrive(w.table, r, name))
	}
	w.Advance(time.Second)
	w.Start()
	for i, p := range w.guests {
		require.NoError(t, p.Command(testgame.Command{Text: names[i]}))
	}
	w.Play(100)
	return w
}

// boot starts a program on the newest save. It starts a resumed run as soon as it can.
func (w *world) boot() {
	options := coop.HostOptions{Dedicated: true, Secret: secret}
	if len(w.saves.saves) > 0 {
		options.Resume = w.saves.newest(w.t)
	}
	w.server = w.Add(w.game, coop.Options{Autosave: &w.saves, AutosaveInterval: time.Second})
	w.server.Host(options)
	w.OnFrame = func(p *player) {
		if p == w.server && options.Resume != nil {
			p.Start()
		}
	}
}

func (w *world) awaitServer() {
	w.t.Helper()
	w.Until("the server hosts", func() bool { return w.server.Phase() == coop.PhaseRunning && w.server.Stats().Host == rules.NoSlot })
	w.Advance(3 * time.Second)
	require.Equal(w.t, w.Code, w.server.Token().Code())
}

func TestADedicatedHostHoldsNoSlotAndCountsTowardNoLimit(t *testing.T) {
	for preset, r := range presets {
		t.Run(preset, func(t *testing.T) {
			r.MaxPlayers = rules.MaxSlots
			var names []string
			for i := range rules.MaxSlots {
				names = append(names, fmt.Sprint("p", i))
			}
			w := newWorld(t, variant{Rules: r, onStep: func(_ *game, in rules.PlayerInputs, _ *rules.Events) {
				assert.Equal(t, rules.NoSlot, in.Host)
			}}, names...)
			lobby := w.guests[0].Lobby()
			assert.True(t, lobby.Dedicated)
			assert.Len(t, lobby.Players, rules.MaxSlots)
			assert.Equal(t, rules.NoSlot, eventsOf[coop.Started](w.server)[0].Slot)
			assert.Equal(t, names, eventsOf[coop.Started](w.guests[0])[0].Names)
			playOut(t, w.table, w.guests...)
			assert.Equal(t, w.guests[0].State(), w.server.State())
			assert.Len(t, eventsOf[rules.Ended](w.server), 1)
		})
	}
}

func TestAWorldWithNobodyInItStandsStillAndKeepsItsSlots(t *testing.T) {
	w := newWorld(t, testgame.Rules{Netcode: rules.Resilient, MaxPlayers: 3}, "ann", "bob", "C")
	staleToken := w.guests[1].Token()
	w.guests[0].Leave()
	w.guests[1].Kill()
	w.guests[2].Leave()
	w.Advance(20 * time.Second)
	step := w.server.Debug().Step
	assert.Equal(t, step, w.saves.newest(t).Last, "it saved as the last one left")
	w.Advance(10 * time.Minute)
	assert.Equal(t, step, w.server.Debug().Step)

	assert.Equal(t, "new", whose(arrive(w.table, w.game, "di")), "a player with no key leaves for good")
	stranger := person(w.table, w.game, "ed")
	stranger.Join(string(w.Code), coop.JoinOptions{})
	w.Until("it is refused", func() bool { return stranger.Failed().Reason != "" })
	assert.Contains(t, stranger.Failed().Message, "no free slot")

	bob := person(w.table, w.game, "bob")
	bob.Join("", coop.JoinOptions{Token: staleToken})
	w.Until("bob is back", func() bool { return bob.Phase() == coop.PhaseRunning })
	assert.Equal(t, "bob", whose(bob))

	w.server.FreeSlot(1)
	w.server.FreeSlot(0)
	w.server.FreeSlot(rules.NoSlot)
	w.Advance(time.Second)
	assert.Equal(t, rules.Expired, w.server.State().Players[0].Left)
	ed := arrive(w.table, w.game, "ed")
	assert.EqualValues(t, 0, ed.Debug().Slot)
	playOut(t, w.table, bob, ed)
}

func TestAKeyGetsItsSlotBackWithoutTheToken(t *testing.T) {
	r := testgame.Rules{Netcode: rules.Resilient, MaxPlayers: 2}
	for _, wait := range []time.Duration{0, 30 * time.Second} {
		tb := gather(t, r, coop.HostOptions{}, "ann", "bob")
		tb.Start()
		tb.Play(60)
		tb.Players[1].Kill()
		tb.Advance(wait)
		bob := arrive(tb, r, "bob")
		assert.EqualValues(t, 1, bob.Debug().Slot)
		assert.Equal(t, 1, bob.State().Players[1].Returns)
		tb.Advance(3 * time.Minute) // the old seat expires
		playOut(t, tb, tb.Players[0], bob)
	}
}

func TestTwoLiveProgramsWithOneKeyBothPlay(t *testing.T) {
	tb := campaign(t, resilient, "ann", "bob")
	assert.EqualValues(t, 2, arrive(tb, resilient, "bob").Debug().Slot)
	playOut(t, tb, tb.Players...)
}

func TestAGuestHandsBackWhatWasPlayedWithoutTheHost(t *testing.T) {
	for name, outage := range map[string]func(w *world){
		"a kill and a quick restart": func(w *world) { w.server.Kill(); w.boot() },
		"a kill":                     func(w *world) { w.server.Kill(); w.Advance(20 * time.Second); w.boot() },
		"a kill, for past the grace": func(w *world) { w.server.Kill(); w.Advance(5 * time.Minute); w.boot() },
		"a polite stop":              func(w *world) { w.server.StepAway(); w.Advance(20 * time.Second); w.boot() },
		"a freeze":                   func(w *world) { w.server.Frozen = true; w.Advance(20 * time.Second); w.server.Frozen = false },
		"a cut": func(w *world) {
			w.server.Endpoint.SetCut(true)
			w.Advance(40 * time.Second)
			w.server.Endpoint.SetCut(false)
		},
		"a kill, and a restart of the signalling server": func(w *world) {
			w.server.Kill()
			w.Advance(10 * time.Second)
			w.Network.RestartServer()
			w.Advance(5 * time.Second)
			w.boot()
		},
	} {
		for link, conditions := range map[string]cooptest.Conditions{"good": goodLink, "awful": awfulLink} {
			t.Run(name+" "+link, func(t *testing.T) {
				w := newWorld(t, resilient, "ann", "bob")
				w.Network.SetConditions(conditions)
				w.guests[0].Held = testgame.Held{Walk: 1}
				outage(w)
				played := w.guests[1].Debug().Step
				w.awaitServer()
				w.Until("it has their steps", func() bool { return w.server.Debug().Step > played })
				playOut(t, w.table, w.guests...)
				assert.Equal(t, w.guests[0].State(), w.server.State())
				for i, p := range w.guests {
					assert.Len(t, eventsOf[coop.Started](p), 1, "it is one run throughout")
					assert.EqualValues(t, i, p.Debug().Slot)
					assert.Equal(t, rules.NoSlot, p.Stats().Host)
					for _, e := range eventsOf[coop.Resynced](p) {
						assert.GreaterOrEqual(t, e.To, e.From)
					}
				}
			})
		}
	}
}

func TestAWorldIsBackUnderItsCodeAfterAnyOutage(t *testing.T) {
	for name, outage := range map[string]func(w *world){
		"a second": func(w *world) { w.Advance(time.Second) },
		"an hour":  func(w *world) { w.Advance(time.Hour) },
		"of the signalling server too": func(w *world) {
			w.Network.RestartServer()
			w.Advance(time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, resilient, "ann", "bob")
			token := w.guests[1].Token()
			for _, p := range w.Players {
				p.Kill()
			}
			outage(w)
			w.boot()
			w.awaitServer()
			bob := person(w.table, w.game, "bob")
			bob.Join(string(w.Code), coop.JoinOptions{Token: token})
			w.Until("bob is back", func() bool { return bob.Phase() == coop.PhaseRunning })
			ann := arrive(w.table, w.game, "ann")
			assert.Equal(t, []string{"ann", "bob"}, []string{whose(ann), whose(bob)})
			playOut(t, w.table, ann, bob)
		})
	}
}

func TestWithoutMigrationTheGuestsWaitAndGoOnFromTheHostsSave(t *testing.T) {
	w := newWorld(t, testgame.Rules{Netcode: rules.Resilient &^ rules.Migration}, "ann", "bob")
	w.server.StepAway()
	w.Advance(30 * time.Second)
	w.boot()
	w.awaitServer()
	playOut(t, w.table, w.guests...)
	for i, name := range []string{"ann", "bob"} {
		assert.Equal(t, name, whose(w.guests[i]))
		assert.Len(t, eventsOf[coop.Started](w.guests[i]), 2)
	}
}

func TestAClassicWorldGoesBackToItsLobbyWhenAllHaveLeft(t *testing.T) {
	w := newWorld(t, testgame.Rules{}, "ann", "bob")
	for _, p := range w.guests {
		p.Leave()
	}
	w.Advance(time.Second)
	assert.Equal(t, coop.PhaseLobby, w.server.Phase())
	assert.False(t, w.server.Lobby().CanStart)
	bob, cy := arrive(w.table, w.game, "bob"), arrive(w.table, w.game, "cy")
	cy.ChooseSlot(0)
	w.Advance(time.Second)
	w.Start()
	playOut(t, w.table, bob, cy)
	assert.Equal(t, []string{"bob", "new"}, []string{whose(bob), whose(cy)}, "no stranger gets ann's slot")
}

func TestADedicatedHostIsNeverOutvoted(t *testing.T) {
	r := testgame.Rules{Netcode: rules.Resilient | rules.Healing}
	cheating := variant{Rules: r, onStep: func(g *game, in rules.PlayerInputs, _ *rules.Events) {
		if in.Step == 600 {
			g.Settings = "easy"
		}
	}}
	w := newWorld(t, r, "ann", "bob")
	for _, p := range w.guests {
		p.Leave()
	}
	ann, bob := arrive(w.table, cheating, "ann"), arrive(w.table, cheating, "bob")
	w.Play(900)
	for _, p := range []*player{w.server, ann, bob} {
		assert.Empty(t, p.State().Settings)
		assert.Equal(t, []rules.Slot{0, 1}, eventsOf[coop.Desynced](p)[0].Odd())
	}
	assert.Contains(t, eventsOf[coop.Desynced](ann)[0].String(), "the dedicated host")
}

func TestANewerProgramTakesTheRoomAndANewerVersionKeepsItsCode(t *testing.T) {
	w := newWorld(t, resilient, "ann", "bob")
	older := w.server
	w.boot()
	w.Until("the older one fails", func() bool { return older.Failed().Reason != "" })
	assert.Equal(t, signal.Replaced, older.Failed().Cause)
	w.awaitServer()

	w.server.Kill()
	w.game, w.saves.saves = variant{Rules: resilient, spec: func(s *rules.Spec) { s.Version = "2" }}, nil
	w.boot()
	for _, p := range w.guests {
		w.Until("the guest fails", func() bool { return p.Failed().Reason != "" })
		assert.Equal(t, coop.ReasonHostLost, p.Failed().Reason)
	}
	w.Until("the new version opens its room", func() bool { return w.server.Lobby().Code != "" })
	assert.Equal(t, w.Code, w.server.Lobby().Code)
}

func TestADedicatedHostsWrongOptionsAreNamed(t *testing.T) {
	for message, options := range map[string]coop.HostOptions{
		"cannot be offline":     {Dedicated: true, Offline: true},
		"the least is 16":       {Dedicated: true, Secret: "short"},
		"only a dedicated host": {Secret: secret},
	} {
		tb := emptyTable(t, resilient)
		p := tb.Add(resilient, coop.Options{})
		p.Host(options)
		assert.Contains(t, fails(t, tb, p, coop.ReasonBadInput).Message, message)
	}
}

// However the host and its players come and go, each key has one slot, and always the same.
func TestAWorldKeepsEachKeyInItsSlot(t *testing.T) {
	names := []string{"ann", "bob", "cy", "di"}
	for seed := range uint64(*worldSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			w := newWorld(t, resilient, names...)
			w.Network.SetConditions([]cooptest.Conditions{near, goodLink, poorLink}[seed%3])
			comeBack := func(i int) {
				old := w.guests[i]
				old.Failed()
				old.Kill()
				w.guests[i] = person(w.table, w.game, names[i])
				w.guests[i].Join(string(w.Code), coop.JoinOptions{Token: []coop.Token{"", old.Token()}[random.IntN(2)]})
			}
			for range 12 {
				switch i := random.IntN(len(names)); random.IntN(7) {
				case 0:
					w.guests[i].Leave()
				case 1:
					w.guests[i].Kill()
				case 2, 3:
					comeBack(i)
				case 4:
					w.server.Kill()
				case 5:
					w.server.Kill()
					w.boot()
				case 6:
					w.Network.RestartServer()
				}
				w.Advance(time.Duration(random.IntN(15_000)) * ms)
			}
			w.server.Kill()
			w.boot()
			w.awaitServer()
			for i := range names {
				comeBack(i)
				w.Until(names[i]+" is back", func() bool { return w.guests[i].Phase() == coop.PhaseRunning })
				assert.Equal(t, names[i], whose(w.guests[i]))
			}
			playOut(t, w.table, w.guests...)
		})
	}
}

var worldSeeds = flag.Int("worlds", 6, "the number of seeds for a dedicated host's comings and goings")

func TestGuestsBringTheirRoomBackBeforeTheHostOpensAnother(t *testing.T) {
	for _, alone := range []time.Duration{0, 20 * time.Second} {
		w := newWorld(t, resilient, "ann", "bob")
		w.server.Kill()
		w.Advance(alone)
		w.Network.SetServerDown(true)
		w.Advance(30 * time.Second)
		w.Network.SetServerDown(false)
		w.boot()
		w.awaitServer()
		playOut(t, w.table, w.guests...)
		assert.Equal(t, w.guests[0].State(), w.server.State())
	}
}

func TestNoGuestPlaysOnInAWorldThatItsHostHasReopened(t *testing.T) {
	for name, reopen := range map[string]func(w *world){
		"a new version": func(w *world) {
			w.game, w.saves.saves = variant{Rules: resilient, spec: func(s *rules.Spec) { s.Version = "2" }}, nil
			w.boot()
		},
		"guests who are late after a restart": func(w *world) {
			for _, p := range w.guests {
				p.Frozen = true
			}
			w.Network.RestartServer()
			w.boot()
			w.awaitServer()
			for _, p := range w.guests {
				p.Frozen = false
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, resilient, "ann", "bob")
			w.server.Kill()
			w.Advance(10 * time.Second)
			reopen(w)
			for _, p := range w.guests {
				w.Until("the guest fails", func() bool { return p.Failed().Reason != "" })
				assert.Equal(t, []any{coop.ReasonHostLost, signal.Reopened}, []any{p.Failed().Reason, p.Failed().Cause})
			}
		})
	}
}

func TestARunThatEndedWithoutItsHostIsNotBroughtBack(t *testing.T) {
	for _, rematch := range []bool{false, true} {
		w := newWorld(t, resilient, "ann", "bob")
		w.Play(2000)
		w.server.Kill()
		w.Advance(10 * time.Second)
		playOut(t, w.table, w.guests...)
		if rematch {
			w.guests[0].Rematch()
			w.Advance(time.Second)
			w.guests[0].Start()
			w.Advance(time.Second)
		}
		w.boot()
		w.awaitServer()
		for _, p := range w.guests {
			started := eventsOf[coop.Started](p)
			require.Len(t, started, 2)
			assert.Zero(t, started[1].Resumed)
			assert.Equal(t, started[1].Run, w.saves.newest(t).Header.Run)
		}
	}
}

func TestOneGuestsDesyncDoesNotStopAWorld(t *testing.T) {
	w := newWorld(t, resilient, "ann", "bob")
	odd := arrive(w.table, variant{Rules: resilient, onStep: func(g *game, _ rules.PlayerInputs, _ *rules.Events) { g.Seed++ }}, "cy")
	w.Until("it fails", func() bool { return odd.Failed().Reason != "" })
	assert.Equal(t, coop.ReasonDesync, odd.Failed().Reason)
	assert.Equal(t, []rules.Slot{2}, odd.Failed().Desync.Odd())
	cy := arrive(w.table, resilient, "cy")
	assert.EqualValues(t, 2, cy.Debug().Slot)
	playOut(t, w.table, append(w.guests, cy)...)
}

func TestAStandInsLockDoesNotOutlastIt(t *testing.T) {
	w := newWorld(t, resilient, "ann", "bob")
	w.server.Kill()
	w.Advance(10 * time.Second)
	w.guests[0].SetLocked(true)
	w.Advance(time.Second)
	w.boot()
	w.awaitServer()
	playOut(t, w.table, append(w.guests, arrive(w.table, resilient, "cy"))...)
}

func TestAFlowFollowsTheHandBack(t *testing.T) {
	w := newWorld(t, resilient, "ann", "bob")
	var flows []*flow.Flow
	for _, name := range []string{"cy", "di"} {
		p := person(w.table, resilient, name)
		f := flow.Install(p.Client, flow.Options{})
		f.Request(flow.EventReady)
		f.Join(string(w.Code), coop.JoinOptions{})
		w.Until("it plays", func() bool { return f.State() == flow.StateLive })
		flows = append(flows, f)
	}
	for _, p := range w.guests {
		p.Leave()
	}
	w.Advance(time.Second)
	w.server.Kill()
	w.Advance(10 * time.Second)
	w.boot()
	w.Advance(time.Minute)
	for _, f := range flows {
		assert.Equal(t, flow.StateLive, f.State())
	}
}
