package coop

import (
	"bytes"
	"fmt"
	"maps"

	"github.com/coopkit/coopkit/internal/member"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Start starts the run. It is ignored unless the player hosts, and the lobby
// says CanStart.
func (c *Client[G]) Start() {
	c.mail.postIn(PhaseLobby, asHost((*member.Host).Start))
	c.deliver()
}

// Rematch brings everybody from a run that has ended back to the lobby, in the
// same room and on the same links. It is ignored unless the player hosts, in
// [PhaseEnded].
func (c *Client[G]) Rematch() {
	c.mail.postIn(PhaseEnded, asHost((*member.Host).Rematch))
	c.deliver()
}

// SetBots sets how many bots take the slots that players leave free. The game's Step plays them. It
// is ignored unless the player hosts a room that has not started, and does not resume a save.
func (c *Client[G]) SetBots(n int) {
	c.order(func(s *seat) { s.arrange(func(setup *lobby.Setup) { setup.Bots = n }) })
}

// SetSettings replaces [HostOptions.Settings]. It is ignored whenever [Client.SetBots] is. The
// error is for too many bytes.
func (c *Client[G]) SetSettings(settings []byte) error {
	if err := checkSize("settings", settings, MaxSettings); err != nil {
		return fmt.Errorf("coop: %w", err)
	}
	settings = bytes.Clone(settings)
	c.order(func(s *seat) { s.arrange(func(setup *lobby.Setup) { setup.Settings = settings }) })
	return nil
}

// SetLocked closes the room to newcomers, or opens it again. Those who have a
// token still come back. It is ignored unless the player hosts an open room.
func (c *Client[G]) SetLocked(locked bool) {
	c.order(func(s *seat) {
		if s.server.Hosting() {
			s.server.SetLocked(locked)
		}
	})
}

// SetListing replaces [HostOptions.Public] and [HostOptions.Info]. It is ignored
// unless the player hosts; the error is for too many bytes.
func (c *Client[G]) SetListing(public bool, info []byte) error {
	if err := checkSize("info", info, signal.MaxInfo); err != nil {
		return fmt.Errorf("coop: %w", err)
	}
	info = bytes.Clone(info)
	c.changeListing(func(l *signal.Listing) { l.Public, l.Info = public, info })
	return nil
}

// SetAttributes replaces [HostOptions.Attributes]. It is ignored unless the player
// hosts; the error is for attributes past their limits.
func (c *Client[G]) SetAttributes(attributes signal.Attributes) error {
	if err := attributes.Check(); err != nil {
		return fmt.Errorf("coop: %w", err)
	}
	attributes = maps.Clone(attributes)
	c.changeListing(func(l *signal.Listing) { l.Attributes = attributes })
	return nil
}

func (c *client) changeListing(change func(*signal.Listing)) {
	c.order(func(s *seat) {
		if s.server.Hosting() || s.aboutToHost() {
			listing := s.server.Listing()
			change(&listing)
			s.server.SetListing(listing)
		}
	})
}

// SetPace changes the run's pace on one step for all, from [rules.MinPace] to [rules.MaxPace]. It is
// ignored unless the player hosts a run. Saves and later hosts keep it, and a new run begins at the normal pace.
//
// A [rules.Pacer] overrides it, and replays keep it. Whatever counts steps follows the pace: a
// round's timer, HashInterval and a stated InputDelay, which at 400% covers a quarter of the time.
// The spec's Grace stays a time.
func (c *Client[G]) SetPace(pace rules.Pace) error {
	if err := pace.Check(); err != nil {
		return fmt.Errorf("coop: %w", err)
	}
	c.orderInRun(asHost(func(h *member.Host) { h.SetPace(pace) }))
	return nil
}

// Kick puts a guest out of the room, and out of any run, for good: its token
// does not bring it back. It is ignored unless the player hosts.
func (c *Client[G]) Kick(id MemberID) {
	c.order(asHost(func(h *member.Host) { h.Kick(id) }))
}

// FreeSlot has a player who is away leave for good, so that a newcomer can have the slot. It is
// for those that [HostOptions.KeepSlots] keeps, and is ignored unless the player hosts a run.
func (c *Client[G]) FreeSlot(slot rules.Slot) {
	c.order(asHost(func(h *member.Host) { h.FreeSlot(slot) }))
}

func asHost(order func(*member.Host)) func(*seat) {
	return func(s *seat) {
		if h := s.member.Host(); h != nil {
			order(h)
		}
	}
}

// aboutToHost reports whether the seat has yet to open the room that it will host.
func (s *seat) aboutToHost() bool { return s.entry.host != nil && s.phase() == PhaseOpening }

// offline reports whether the seat's room has no server, or will have none.
func (s *seat) offline() bool {
	return s.entry.host != nil && (s.entry.host.Offline || s.client.options.Rooms == nil)
}

// arrange makes a change that is the host's to make until it starts.
func (s *seat) arrange(change func(*lobby.Setup)) {
	setup := s.member.Player.Setup
	change(&setup)
	if h := s.member.Host(); h != nil {
		h.SetSetup(setup)
	} else if s.aboutToHost() && s.entry.host.Resume == nil {
		s.member.Player.Setup = setup
	}
}
