package coop

import (
	"bytes"
	"fmt"
	"maps"
	"unicode/utf8"

	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Host leaves any seat and opens a room. Like every command it never blocks: events tell what comes
// of it. The new seat has no events until the old one is closed.
func (c *Client[G]) Host(options HostOptions) {
	s := newSeat(&c.client, JoinOptions{
		Name: options.Name, Pick: options.Pick, Loadout: options.Loadout, Admit: options.Admit, Password: options.Password,
		Couch: options.Couch, ShowToFriends: options.ShowToFriends,
	})
	options.Info, options.Settings = bytes.Clone(options.Info), bytes.Clone(options.Settings)
	s.entry.host = &options
	lasting := options.Resume != nil || options.Dedicated || c.options.Autosave != nil
	s.member.Player.Setup = lobby.Setup{Settings: options.Settings, Seed: options.Seed, KeepSlots: options.KeepSlots || lasting}
	if options.Resume != nil {
		s.resuming = c.newResuming(options.Resume, options.ResumeAt)
	}
	s.server.SetListing(signal.Listing{Public: options.Public, Info: options.Info, Attributes: maps.Clone(options.Attributes)})
	c.replaceSeat(s, false)
}

// Join leaves any seat and joins a room, by its code as a person typed it or by
// an invite link.
func (c *Client[G]) Join(code string, options JoinOptions) {
	s := newSeat(&c.client, options)
	s.entry.typed = code
	c.replaceSeat(s, options.Token != "")
}

// Leave gives up the seat and says goodbye. Unread events other than
// [RecordingFailed], [Saved] and [SaveFailed], and input that no step holds yet, are forgotten. The channel is
// closed once every seat so far is released, which takes a few seconds at most and
// needs no further Update. Wait for it before exiting.
func (c *Client[G]) Leave() <-chan struct{} { return c.replaceSeat(nil, false) }

// StepAway is [Client.Leave] for a program that means to come back: under
// [rules.Rejoin] the seat waits for its token. A page that closes or reloads does
// this by itself.
func (c *Client[G]) StepAway() <-chan struct{} { return c.replaceSeat(nil, true) }

// Choose changes the player's pick. It is kept while the room opens, and
// ignored once the host has started.
func (c *Client[G]) Choose(pick string) {
	c.order(func(s *seat) { s.member.Choose(sendablePick(pick)) })
}

// SetName changes the player's name, when Choose would its pick. An empty one is ignored.
func (c *Client[G]) SetName(name string) {
	c.order(func(s *seat) { s.member.Rename(signal.CleanName(name)) })
}

// SitOut keeps a guest in the room, but takes it out of the search, the load or the run under way.
// It earns nothing from that run, waits in the lobby with [Lobby.Waits] set, and has a part in the
// next. A host's call is ignored.
func (c *Client[G]) SitOut() { c.order((*seat).sitOut) }

func (s *seat) sitOut() {
	if s.search.Skip() || s.server.Hosting() {
		return
	}
	s.autosaveOnLeaving()
	s.member.SitOut(true)
}

// JoinRun has a guest who sits out take part after all, as a late joiner. It is ignored without [rules.LateJoin].
func (c *Client[G]) JoinRun() {
	c.order(func(s *seat) {
		if s.has(rules.LateJoin) {
			s.member.SitOut(false)
		}
	})
}

// sendablePick blanks what no game can offer, which gives the fallback too.
func sendablePick(pick string) string {
	if len(pick) > signal.MaxPick || !utf8.ValidString(pick) {
		return ""
	}
	return pick
}

// ChooseSlot asks for one of the [Lobby]'s Saved slots, or with [rules.NoSlot] for a new one. A
// player whose key has a slot there gets that one regardless. It is ignored outside a lobby.
func (c *Client[G]) ChooseSlot(slot rules.Slot) {
	c.mail.postIn(PhaseLobby, func(s *seat) { s.member.ChooseSlot(slot) })
	c.deliver()
}

// SetReady sets the player's ready flag. The lobby only shows it: the host decides when to start.
// It is ignored in a run.
func (c *Client[G]) SetReady(ready bool) {
	c.order(func(s *seat) { s.member.SetReady(ready) })
}

// Answer answers what the game offers, with a value for the spec's Answer
// codec. The answer rides every step until the game calls it settled or a newer
// one replaces it. It is ignored outside a run; the error is the codec's.
func (c *Client[G]) Answer(value any) error { return c.Local(0).Answer(value) }

// Command gives a value for the spec's Command codec, which lands on exactly
// one step. It is ignored outside a run, where [Client.Send] still works. The error is the codec's, or
// [ErrBacklog]; either way the command was not taken.
func (c *Client[G]) Command(value any) error { return c.Local(0).Command(value) }

func (c *client) postCommand(player rules.LocalIndex, data []byte) error {
	m := &c.mail
	m.Lock()
	defer m.Unlock()
	if m.phase != PhaseRunning {
		return nil
	}
	if len(m.orders) >= maxOrders || !m.backlog.Add(len(data)) {
		return m.backlog.Refuse(len(data))
	}
	m.commands.Add(len(data))
	m.postLocked(asPlayer(player, func(in lockstep.PlayerInput) error { return in.Command(data) }))
	return nil
}

// SetPaused holds or releases this player's pause, which the game's Step sees
// in [rules.Input]. It is ignored outside a run.
func (c *Client[G]) SetPaused(paused bool) {
	c.orderInRun(func(s *seat) {
		if s.plays(0) {
			s.member.Run().Session.Input().SetPaused(paused)
		}
	})
}

// GoOnAlone stops waiting for the others, after [Reconnecting]. The player gives up its seat in
// the room, and plays on from its own state as another run: [Started] gives the new id, and the
// other players leave on the next step. It is ignored unless the run stands still.
func (c *Client[G]) GoOnAlone() { c.order(func(s *seat) { s.member.GoOnAlone() }) }

func (c *client) setControls(player rules.LocalIndex, controls Controls) {
	now := c.options.Ticker.Now()
	m := &c.mail
	m.Lock()
	defer m.Unlock()
	m.updated, m.updatedAt = true, now
	held := &m.held[player]
	*held = (*held)[:0]
	if m.phase != PhaseRunning && m.phase != PhaseLobby {
		return
	}
	if controls.Held != nil {
		var f *Failed
		*held, f = appendHeld(*held, c.spec.Held, controls.Held)
		if f != nil && m.phase == PhaseRunning {
			m.postLocked(func(s *seat) {
				if s.phase() == PhaseRunning {
					s.fail(*f)
				}
			})
		}
	}
	if buttons := controls.Pressed; buttons != 0 && m.phase == PhaseRunning {
		m.postLocked(asPlayer(player, func(in lockstep.PlayerInput) error {
			in.Press(buttons)
			return nil
		}))
	}
}

func appendHeld(dst []byte, codec rules.AnyCodec, held any) (data []byte, f *Failed) {
	defer func() {
		if value := recover(); value != nil {
			data, f = dst, new(panicked(value))
		}
	}()
	data, err := codec.Append(dst, held)
	if err != nil {
		return dst, new(failure(ReasonBadInput, fmt.Errorf("held input: %w", err)))
	}
	return data, nil
}

func (c *client) order(order func(*seat)) {
	c.mail.post(order)
	c.deliver()
}

// orderInRun goes by the phase at the call, since the tick that is under way
// may start a run before the order is read.
func (c *client) orderInRun(order func(*seat)) {
	c.mail.postIn(PhaseRunning, order)
	c.deliver()
}

// plays reports whether a local player's input counts.
func (s *seat) plays(player rules.LocalIndex) bool {
	if s.phase() != PhaseRunning || s.server.Player.Spectate {
		return false
	}
	return player == 0 || int(player) < len(s.member.Run().Local.Slots)
}

func asPlayer(player rules.LocalIndex, order func(lockstep.PlayerInput) error) func(*seat) {
	return func(s *seat) {
		if !s.plays(player) {
			return
		}
		if err := order(s.member.Run().Session.Input().Player(player)); err != nil {
			s.fail(failure(ReasonBadInput, err))
		}
	}
}
