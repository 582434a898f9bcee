package coop_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	game   = testgame.Game
	table  = cooptest.Table[game]
	player = cooptest.Player[game]
)

const ms = time.Millisecond

// near is a network on which messages take long enough to cross each other.
var near = cooptest.Conditions{Delay: 20 * ms}

// variant is the test game with some of its methods changed.
type variant struct {
	testgame.Rules
	spec   func(*rules.Spec)
	picks  []string
	before func(method string)
	onStep func(g *game, in rules.PlayerInputs, out *rules.Events)
}

func (v variant) call(method string) {
	if v.before != nil {
		v.before(method)
	}
}

func (v variant) Spec() rules.Spec {
	spec := v.Rules.Spec()
	if v.spec != nil {
		v.spec(&spec)
	}
	return spec
}

func (v variant) Picks(c *content.Set) []string {
	if v.call("Picks"); v.picks != nil {
		return v.picks
	}
	return v.Rules.Picks(c)
}

func (v variant) New(s rules.Setup, out *rules.Events) (*game, error) {
	v.call("New")
	return v.Rules.New(s, out)
}

func (v variant) Step(g *game, in rules.PlayerInputs, out *rules.Events) {
	v.call("Step")
	if v.Rules.Step(g, in, out); v.onStep != nil {
		v.onStep(g, in, out)
	}
}

func (v variant) State() rules.State[game] {
	plain, _ := rules.State[game]{}.Resolve(nil)
	return rules.State[game]{
		Hash: func(g *game) rules.Hash { v.call("Hash"); return plain.Hash(g) },
		Copy: func(dst, src *game) { v.call("Copy"); plain.Copy(dst, src) },
		Bind: func(*game, *content.Set) error { v.call("Bind"); return nil },
	}
}

func (v variant) Settled(g *game, slot rules.Slot, answer []byte) bool {
	v.call("Settled")
	return v.Rules.Settled(g, slot, answer)
}

func (v variant) Choosing(g *game, slot rules.Slot) bool {
	v.call("Choosing")
	return v.Rules.Choosing(g, slot)
}

func (v variant) LocalEvent(e rules.Event, me rules.Local) (rules.Event, bool) {
	v.call("LocalEvent")
	return v.Rules.LocalEvent(e, me)
}

func (v variant) RunEnded(e rules.Event) bool {
	v.call("RunEnded")
	return v.Rules.RunEnded(e)
}

func lobbyOf(t testing.TB, players int, r rules.CoopRules[game]) *table {
	t.Helper()
	return cooptest.NewTable(t, r, cooptest.TableOptions{Players: players, Conditions: near})
}

func runOf(t testing.TB, players int, r rules.CoopRules[game]) *table {
	t.Helper()
	tb := lobbyOf(t, players, r)
	tb.Start()
	tb.Play(10)
	return tb
}

// join adds a guest to the lobby, and waits until the host has it linked.
func join(tb *table, r rules.CoopRules[game], options coop.Options) *player {
	p := tb.Add(r, options)
	p.Join(string(tb.Code), coop.JoinOptions{})
	tb.Until("the guest is linked", func() bool {
		players := p.Lobby().Players
		return len(players) > 1 && players[len(players)-1].Linked
	})
	return p
}

func eventsOf[E any](p *player) []E { return eventsIn[E](p.Events) }

func eventsIn[E any](events []coop.Event) (found []E) {
	for _, e := range events {
		if run, ok := e.(coop.Run); ok {
			if e, ok := run.Event.(E); ok {
				found = append(found, e)
				continue
			}
		}
		if e, ok := e.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

// shape spells a player's events with a letter each.
func shape(p *player) string {
	var letters strings.Builder
	for _, e := range p.Events {
		switch e.(type) {
		case coop.Lobby:
			letters.WriteByte('L')
		case coop.Started:
			letters.WriteByte('S')
		case coop.Run:
			letters.WriteByte('R')
		case coop.Waiting:
			letters.WriteByte('W')
		case coop.NoRematch:
			letters.WriteByte('N')
		case coop.Failed:
			letters.WriteByte('F')
		case coop.Seated, coop.Reconnecting, coop.Syncing, coop.Resynced, coop.Migrated, coop.Desynced, coop.Loading:
			// The tests of these look at them one by one.
		default:
			letters.WriteByte('?')
		}
	}
	return letters.String()
}

var failedShape = regexp.MustCompile(`^L*(S[RW]*)?F$`)

// fails waits for a player's seat to fail, and checks that it stays silent, and
// that nothing is left open once the others have gone.
func fails(t *testing.T, tb *table, p *player, reason coop.Reason) coop.Failed {
	t.Helper()
	tb.Until("the seat fails", func() bool { return p.Failed().Reason != "" })
	f := p.Failed()
	require.Equal(t, reason, f.Reason, f.Message)
	assert.NotEmpty(t, f.Message)
	assert.Equal(t, f.Err, p.Debug().Err)
	assert.Equal(t, coop.PhaseIdle, p.Phase())
	assert.False(t, p.View(func(coop.Frame[game]) {}))
	tb.Advance(time.Second)
	assert.Regexp(t, failedShape, shape(p))
	t.Cleanup(func() {
		for _, other := range tb.Players {
			if other.Failed().Reason == "" {
				other.Leave()
			}
		}
		assert.Zero(t, tb.Network.Unclosed())
	})
	return f
}

// tapped is an endpoint whose traffic a test can alter.
type tapped struct {
	coop.Rooms
	// send may change what a link sends, or drop it with nil.
	send func(ch coop.Channel, data []byte) []byte
	// mute picks the messages that never reach the server.
	mute func(m signal.Message) bool
	// release, if set, is given the end of each Close to call when it likes.
	release func(done func())
}

type tappedConn struct {
	coop.Conn
	tap *tapped
}

type tappedLink struct {
	coop.Link
	tap *tapped
}

func (t *tapped) Dial() coop.Conn { return tappedConn{t.Rooms.Dial(), t} }

func (c tappedConn) NewLink(offer bool) coop.Link { return tappedLink{c.Conn.NewLink(offer), c.tap} }

func (c tappedConn) Send(m signal.Message) {
	if c.tap.mute == nil || !c.tap.mute(m) {
		c.Conn.Send(m)
	}
}

func (c tappedConn) Close(done func()) {
	if c.tap.release == nil {
		c.Conn.Close(done)
		return
	}
	c.Conn.Close(func() { c.tap.release(done) })
}

func (l tappedLink) Send(ch coop.Channel, data []byte) {
	// A reliable message comes after a kind and a number, which are the link's own.
	var head []byte
	if ch == coop.Reliable && len(data) > 5 {
		head, data = data[:5:5], data[5:]
	}
	if l.tap.send != nil {
		data = l.tap.send(ch, data)
	}
	if data != nil {
		l.Link.Send(ch, append(head, data...))
	}
}

func isClosed(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}
