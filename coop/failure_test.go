package coop_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/testgame"
)

func files(text string) coop.ContentLoader {
	return coop.ContentFS(fstest.MapFS{"heroes.json": {Data: []byte(text)}})
}

func TestFailedContent(t *testing.T) {
	tb := lobbyOf(t, 1, testgame.Rules{})
	p := tb.Add(testgame.Rules{}, coop.Options{Content: files("{\n,}")})
	p.Join(string(tb.Code), coop.JoinOptions{})
	f := fails(t, tb, p, coop.ReasonContent)
	assert.Contains(t, f.Message, "heroes.json:2")
	assert.Len(t, eventsOf[coop.Lobby](tb.Players[0]), 1, "it never came to the room")
}

type unstartable struct{ testgame.Rules }

func (unstartable) New(rules.Setup, *rules.Events) (*game, error) {
	return nil, errors.New("no such map")
}

func TestFailedContentWhenNewFails(t *testing.T) {
	tb := lobbyOf(t, 2, testgame.Rules{})
	p := join(tb, unstartable{}, coop.Options{})
	tb.Players[0].Start()
	assert.Equal(t, "the game could not start: no such map", fails(t, tb, p, coop.ReasonContent).Message)
	tb.Play(10)
}

func TestFailedRoom(t *testing.T) {
	for cause, arrange := range map[signal.Cause]func(tb *table, p *player) (code string){
		signal.BadCode:     func(*table, *player) string { return "what?" },
		signal.UnknownCode: func(*table, *player) string { return "AAAAAA" },
		signal.Started: func(tb *table, _ *player) string {
			tb.Players[0].Start()
			tb.Advance(time.Second)
			return string(tb.Code)
		},
		signal.Unreachable: func(tb *table, p *player) string { p.Endpoint.SetCut(true); return string(tb.Code) },
		signal.NoLink: func(tb *table, p *player) string {
			tb.Network.SetPartitioned(p.Endpoint, tb.Players[0].Endpoint, true)
			return string(tb.Code)
		},
	} {
		t.Run(string(cause), func(t *testing.T) {
			tb := lobbyOf(t, 2, testgame.Rules{})
			p := tb.Add(testgame.Rules{}, coop.Options{})
			p.Join(arrange(tb, p), coop.JoinOptions{})
			assert.Equal(t, cause, fails(t, tb, p, coop.ReasonRoom).Cause)
		})
	}
}

func TestFailedByTheGuestsCheck(t *testing.T) {
	for reason, c := range map[coop.Reason]struct {
		rules   variant
		content coop.ContentLoader
	}{
		coop.ReasonTooManyPlayers:  {rules: variant{Rules: testgame.Rules{MaxPlayers: 2}, picks: []string{"pink"}}},
		coop.ReasonUnknownPick:     {rules: variant{picks: []string{"pink"}}, content: files("1")},
		coop.ReasonContentMismatch: {content: files("1")},
	} {
		t.Run(string(reason), func(t *testing.T) {
			tb := lobbyOf(t, 2, testgame.Rules{})
			p := join(tb, c.rules, coop.Options{Content: c.content})
			tb.Advance(time.Second)
			assert.Equal(t, c.content == nil, tb.Players[1].Lobby().Players[2].Compatible, "the lobby shows it to all")
			tb.Players[0].Start()
			fails(t, tb, p, reason)
			assert.NotContains(t, shape(p), "S")
			tb.Play(10)
			refuser := tb.Players[1].State().Players[2]
			assert.Equal(t, []any{rules.NotReady, rules.Step(0)}, []any{refuser.Left, refuser.LeftAt})
		})
	}
}

func TestFailedHostLost(t *testing.T) {
	leave := func(host *player) { host.Leave() }
	freeze := func(host *player) { host.Frozen = true }
	for name, c := range map[string]struct {
		table  func(testing.TB, int, rules.CoopRules[game]) *table
		lose   func(host *player)
		within time.Duration
	}{
		"leaves the lobby":     {lobbyOf, leave, 0},
		"leaves the run":       {runOf, leave, 0},
		"freezes in the lobby": {lobbyOf, freeze, 10 * time.Second},
		"freezes in the run":   {runOf, freeze, 10 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			tb := c.table(t, 2, testgame.Rules{})
			c.lose(tb.Players[0])
			took := tb.Until("the guest gives up", func() bool { return tb.Players[1].Phase() == coop.PhaseIdle })
			assert.InDelta(t, c.within, took, float64(500*ms))
			fails(t, tb, tb.Players[1], coop.ReasonHostLost)
		})
	}
}

func TestFailedRemovedForStalling(t *testing.T) {
	tb := runOf(t, 3, testgame.Rules{})
	tb.Players[1].Frozen = true
	tb.Advance(11 * time.Second)
	tb.Players[1].Frozen = false
	f := fails(t, tb, tb.Players[1], coop.ReasonRemoved)
	assert.Contains(t, f.Message, "stalled")
	assert.Equal(t, signal.Stalled, f.Cause)
	assert.Equal(t, rules.Stalled, tb.Players[2].State().Players[1].Left)
	assert.Equal(t, tb.Players[0].State().Players[1].LeftAt, tb.Players[2].State().Players[1].LeftAt)
}

// lax is a game whose codec lets through a walk that the test game's refuses.
var lax = variant{spec: func(s *rules.Spec) { s.Held = rules.Packed[testgame.Held]() }}

func TestFailedRemovedForUnreadableInput(t *testing.T) {
	tb := lobbyOf(t, 2, testgame.Rules{})
	cheat := join(tb, lax, coop.Options{})
	tb.Start()
	cheat.Held = testgame.Held{Walk: 5}
	assert.Contains(t, fails(t, tb, cheat, coop.ReasonRemoved).Message, "unreadable")
	assert.Zero(t, tb.Players[1].State().Players[2].X, "it never reached Step")
}

func TestFailedRemovedByTheAdmissionCheck(t *testing.T) {
	tb := lobbyOf(t, 1, testgame.Rules{})
	host := tb.Players[0]
	var asked []coop.Applicant
	host.Host(coop.HostOptions{Admit: func(a coop.Applicant) error {
		asked = append(asked, a)
		return errors.New("level 10 and up")
	}})
	tb.Until("the new room", func() bool { return host.Lobby().Code != tb.Code })
	p := tb.Add(testgame.Rules{}, coop.Options{})
	p.Join(string(host.Lobby().Code), coop.JoinOptions{Name: "Bo", Loadout: []byte{3}})
	f := fails(t, tb, p, coop.ReasonRemoved)
	assert.Equal(t, "level 10 and up", f.Message)
	assert.Equal(t, signal.NotAdmitted, f.Cause)
	assert.Equal(t, []coop.Applicant{{ID: 2, Name: "Bo", Loadout: []byte{3}, Compatible: true, Players: 1}}, asked)
	assert.Len(t, host.Lobby().Players, 1)
}

func TestFailedBadInput(t *testing.T) {
	t.Run("the host's own", func(t *testing.T) {
		tb := runOf(t, 2, testgame.Rules{})
		tb.Players[0].Held = testgame.Held{Walk: 5}
		assert.Contains(t, fails(t, tb, tb.Players[0], coop.ReasonBadInput).Message, "a walk must be")
		fails(t, tb, tb.Players[1], coop.ReasonHostLost)
	})
	t.Run("a confirmed one", func(t *testing.T) {
		tb := lobbyOf(t, 2, lax)
		strict := join(tb, testgame.Rules{}, coop.Options{})
		tb.Start()
		tb.Players[0].Held = testgame.Held{Walk: 5}
		fails(t, tb, strict, coop.ReasonBadInput)
		assert.Zero(t, strict.State().Players[0].X)
	})
	t.Run("a loadout past the limit", func(t *testing.T) {
		tb := lobbyOf(t, 1, testgame.Rules{})
		p := tb.Add(testgame.Rules{}, coop.Options{})
		p.Join(string(tb.Code), coop.JoinOptions{Loadout: make([]byte, coop.MaxLoadout+1)})
		assert.Contains(t, fails(t, tb, p, coop.ReasonBadInput).Message, "loadout of 769 bytes")
	})
}

func TestAPanicInAnyGameCodeIsABug(t *testing.T) {
	methods := []string{"loader", "Picks", "New", "Bind", "Step", "Hash", "Copy", "Settled", "Choosing", "LocalEvent", "RunEnded"}
	for _, method := range methods {
		for _, hosting := range []bool{false, true} {
			t.Run(method, func(t *testing.T) {
				armed := true
				r := variant{Rules: testgame.Rules{Steps: 100}, before: func(called string) {
					if armed && called == method {
						panic("oops in " + method)
					}
				}}
				tb := lobbyOf(t, 2, testgame.Rules{Steps: 100})
				p := tb.Add(r, coop.Options{Content: func(context.Context) (*content.Set, error) {
					r.call("loader")
					return nil, nil
				}})
				if hosting {
					p.Host(coop.HostOptions{})
					p.SetBots(1)
				} else {
					p.Join(string(tb.Code), coop.JoinOptions{})
				}
				tb.Advance(time.Second)
				tb.Players[0].Start()
				p.Start()
				tb.OnFrame = func(p *player) {
					p.View(func(coop.Frame[game]) {})
					require.NoError(t, p.Answer(testgame.Answer{}))
				}
				tb.Until("the panic", func() bool { return p.Failed().Reason != "" })
				armed = false
				f := fails(t, tb, p, coop.ReasonBug)
				assert.Contains(t, f.Message, "oops in "+method)
				assert.Contains(t, f.Err.Error(), "failure_test.go", "the stack")
				tb.Finish()
			})
		}
	}
}

func TestJunkFromAGuestHarmsOnlyThatGuest(t *testing.T) {
	for seed := range uint64(40) {
		r := testgame.Rules{Steps: 120}
		tb := lobbyOf(t, 2, r)
		random := rand.New(rand.NewPCG(seed, 0))
		tap := &tapped{Rooms: tb.Network.NewEndpoint()}
		tap.send = func(_ coop.Channel, data []byte) []byte {
			const hashKind = 0x12 // a false hash is trusted to stop a run
			if data = slices.Clone(data); data[0] != hashKind && random.IntN(6) == 0 {
				data[random.IntN(len(data))] = byte(random.IntN(hashKind))
			}
			return data
		}
		tb.Add(r, coop.Options{Rooms: tap}).Join(string(tb.Code), coop.JoinOptions{})
		tb.Advance(2 * time.Second)
		tb.Players[0].Start()
		for _, p := range tb.Players[:2] {
			tb.Until("the honest finish", func() bool { return p.Phase() == coop.PhaseEnded })
			require.EqualValues(t, 120, p.Debug().Step)
		}
	}
}
