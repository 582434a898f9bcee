// Package workbench plays several players of one game in one program, on a simulated network and
// clock. The same actions on the same frames give the same outcome, which is how "coopkit dev"
// gets back to the present moment on new code.
package workbench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/cooptest"
)

// Version changes whenever the page of "coopkit dev" and this package must change together.
const Version = 1

// MaxPlayers bounds those that were ever added, with the killed ones.
const MaxPlayers = 32

// Game is what a bench plays.
type Game[G any] struct {
	Rules     rules.CoopRules[G]
	Options   func() coop.Options
	Host      func() coop.HostOptions
	NewScreen func(*coop.Client[G]) Screen
	// Lasting says that the shipped game saves, so that its players have keys and keep their slots.
	Lasting bool
}

// Screen is the game's own part of one player.
type Screen interface {
	Update(input string, hear func(coop.Event))
	// Draw is called on every frame, since a view may steer by what it has drawn. Its surface is nil if nobody looks.
	Draw(surface Surface, now time.Duration)
}

// Surface is whatever the game draws on.
type Surface any

// Action is something that the developer does, between two frames.
type Action struct {
	Kind   ActionKind `json:"kind"`
	Player int        `json:"player"`
	// Input is a line of the page's keys, and holds until the next.
	Input string `json:"input"`
	// Link is for ActionLink.
	Link Link `json:"link"`
}

// ActionKind tells actions apart.
type ActionKind string

// The kinds of action.
const (
	ActionAdd   ActionKind = "add"
	ActionInput ActionKind = "input"
	ActionLink  ActionKind = "link"
	ActionKill  ActionKind = "kill"
	ActionAgain ActionKind = "again"
)

// Link is one player's network. Its delay is one way, and adds to that of the player at the other end.
type Link struct {
	DelayMs     int  `json:"delayMs"`
	LossPercent int  `json:"lossPercent"`
	Kbits       int  `json:"kbits"`
	Cut         bool `json:"cut"`
}

// Bench is the players, their network and their clock.
type Bench[G any] struct {
	game    Game[G]
	seed    uint64
	ticker  cooptest.Ticker
	network *cooptest.Network
	players []*player[G]
	// code is the room's, once the first player has it.
	code signal.Code
}

// New returns a bench with no players. The seed decides the run's, and all that the network does.
func New[G any](game Game[G], seed uint64) *Bench[G] {
	b := &Bench[G]{game: game, seed: seed}
	b.network = cooptest.NewNetwork(&b.ticker, cooptest.NetworkOptions{Seed: seed})
	return b
}

// Do carries an action out.
func (b *Bench[G]) Do(a Action) error {
	if a.Kind == ActionAdd {
		return b.add()
	}
	if a.Player < 0 || a.Player >= len(b.players) {
		return fmt.Errorf("there is no player %d", a.Player)
	}
	switch p := b.players[a.Player]; a.Kind {
	case ActionInput:
		p.input = a.Input
	case ActionLink:
		p.setLink(a.Link)
	case ActionKill:
		p.kill()
	case ActionAgain:
		for _, p := range b.players {
			p.client.Rematch() // only the host's counts
		}
	default:
		return fmt.Errorf("there is no action %q", a.Kind)
	}
	return nil
}

func (b *Bench[G]) add() (err error) {
	if len(b.players) == MaxPlayers {
		return fmt.Errorf("a workbench takes %d players in all: start over", MaxPlayers)
	}
	p := &player[G]{name: fmt.Sprint("Player ", len(b.players)+1), endpoint: b.network.NewEndpoint(), timed: &timedRules[G]{CoopRules: b.game.Rules}}
	p.clock = mortalClock{Ticker: &b.ticker, killed: &p.killed}
	options := b.game.Options()
	options.Rooms, options.Ticker, options.Random = p.endpoint, p.clock, rand.NewPCG(b.seed, uint64(len(b.players)))
	// Each rebuild plays everything again, which must write over none of the developer's saves.
	options.Record, options.Autosave = p.recording.Open, nil
	if options.Identity != nil || b.game.Lasting {
		options.Identity = cooptest.NewIdentity(p.name)
	}
	if p.client, err = coop.NewClient[G](p.timed, options); err != nil {
		return err
	}
	p.screen = b.game.NewScreen(p.client)
	b.players = append(b.players, p)
	return nil
}

// Frame plays one frame of every player. Surfaces are theirs in order, as far as they go.
func (b *Bench[G]) Frame(surfaces []Surface) {
	b.ticker.Advance(cooptest.FrameInterval)
	for i, p := range b.players {
		if p.killed {
			continue
		}
		b.seat(p)
		p.screen.Update(p.input, p.hear)
		if i == 0 && p.lobby.Code != "" {
			b.code = p.lobby.Code
		}
		if p.lobby.CanStart && p.client.Phase() == coop.PhaseLobby && b.allAreLinked(p.lobby) {
			p.client.Start()
		}
		var surface Surface
		if i < len(surfaces) {
			surface = surfaces[i]
		}
		p.screen.Draw(surface, b.ticker.Now())
	}
}

// seat has the first player open the room, and each other join it in turn, so that slots follow their order.
func (b *Bench[G]) seat(p *player[G]) {
	ahead := b.players[:slices.Index(b.players, p)]
	switch {
	case p.entered:
	case len(ahead) == 0:
		options := b.game.Host()
		options.Name, p.entered = p.name, true
		options.KeepSlots = options.KeepSlots || b.game.Lasting
		p.client.Host(options)
	case b.code != "" && !slices.ContainsFunc(ahead, (*player[G]).isOnItsWay):
		p.entered = true
		p.client.Join(string(b.code), coop.JoinOptions{Name: p.name, Password: b.game.Host().Password})
	}
}

func (b *Bench[G]) allAreLinked(lobby coop.Lobby) bool {
	unlinked := func(p coop.LobbyPlayer) bool { return !p.Linked }
	return !slices.ContainsFunc(lobby.Players, unlinked) && len(lobby.Players) >= b.present()
}

// present counts the players that are in the room, or can still get there.
func (b *Bench[G]) present() (n int) {
	for _, p := range b.players {
		if !p.killed && p.failure == "" && !p.link.Cut {
			n++
		}
	}
	return n
}
