package coop

import (
	"bytes"
	"fmt"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Start starts the run. It is ignored unless the player hosts, and the lobby
// says CanStart.
func (c *Client[G]) Start() {
	c.mail.postIn(PhaseLobby, asHost((*hostSide).start))
	c.deliver()
}

// Rematch brings everybody from a run that has ended back to the lobby, in the
// same room and on the same links. It is ignored unless the player hosts, in
// [PhaseEnded].
func (c *Client[G]) Rematch() {
	c.mail.postIn(PhaseEnded, asHost((*hostSide).reopen))
	c.deliver()
}

// SetBots sets how many bots take the slots that players leave free. The
// game's Step plays them. It is ignored unless the player hosts a room that
// has not started.
func (c *Client[G]) SetBots(n int) {
	c.order(func(s *seat) { s.arrange(func() { s.setup.Bots = n }) })
}

// SetSettings replaces [HostOptions.Settings]. It is ignored unless the player
// hosts a room that has not started; the error is for too many bytes.
func (c *Client[G]) SetSettings(settings []byte) error {
	if len(settings) > MaxSettings {
		return fmt.Errorf("coop: settings of %d bytes, where the most is %d", len(settings), MaxSettings)
	}
	settings = bytes.Clone(settings)
	c.order(func(s *seat) { s.arrange(func() { s.setup.Settings = settings }) })
	return nil
}

// SetLocked closes the room to newcomers, or opens it again. Those who have a
// token still come back. It is ignored unless the player hosts an open room.
func (c *Client[G]) SetLocked(locked bool) {
	c.order(asHost(func(h *hostSide) {
		h.wantLocked = &locked
		h.tellRoom(signal.Lock{Locked: locked})
	}))
}

// SetListing replaces [HostOptions.Public] and [HostOptions.Info]. It is ignored
// unless the player hosts; the error is for too many bytes.
func (c *Client[G]) SetListing(public bool, info []byte) error {
	if len(info) > signal.MaxInfo {
		return fmt.Errorf("coop: info of %d bytes, where the most is %d", len(info), signal.MaxInfo)
	}
	listing := signal.Listing{Public: public, Info: bytes.Clone(info)}
	c.order(func(s *seat) {
		if _, hosting := s.side.(*hostSide); hosting || s.side == nil && s.creating {
			s.wantListing = &listing
			s.tellRoom(listing)
		}
	})
	return nil
}

// Kick puts a guest out of the room, and out of any run, for good: its token
// does not bring it back. It is ignored unless the player hosts.
func (c *Client[G]) Kick(id MemberID) {
	c.order(asHost(func(h *hostSide) {
		if id != h.self {
			h.expel(id, rules.Kicked, removedFor(rules.Kicked))
		}
	}))
}

func asHost(order func(*hostSide)) func(*seat) {
	return func(s *seat) {
		if h, ok := s.side.(*hostSide); ok {
			order(h)
		}
	}
}

// arrange makes a change that is the host's to make until it starts.
func (s *seat) arrange(change func()) {
	h, hosting := s.side.(*hostSide)
	switch {
	case s.side == nil && s.creating:
		change()
	case hosting && h.lobby != nil && !h.starting && h.matchmade == nil:
		change()
		h.changed = true
		h.tellSetup()
	}
}
