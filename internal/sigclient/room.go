package sigclient

import (
	"bytes"
	"slices"

	"github.com/coopkit/coopkit/signal"
)

// Change is what a roster has brought.
type Change struct {
	// First says that the client has just got into the room, and Back that the roster is the
	// first on its connection.
	First, Back bool
	// NewTerm says that the room has another host or term. Former was the host before.
	NewTerm bool
	Former  signal.MemberID
	// NewSetup and NewEnding say that those fields of the roster differ from the last.
	NewSetup, NewEnding bool
	// Playing says that the server has this member out in a match.
	Playing bool
}

// ErrStaleRoom is a roster that would take back a migration. The next connection
// shows the server the record that knows of it.
var ErrStaleRoom = &signal.Error{Cause: signal.Unavailable, Text: "the server named the host of an earlier term"}

var errNoDedicated = &signal.Error{Cause: signal.BadMessage, Text: "the server is too old to take a dedicated host"}

// Member returns a line of the roster, or nil.
func (c *Client) Member(id signal.MemberID) *signal.Member {
	if i := slices.IndexFunc(c.Room.Members, func(m signal.Member) bool { return m.ID == id }); i >= 0 {
		return &c.Room.Members[i]
	}
	return nil
}

// Hosting reports whether the room has this member as its host.
func (c *Client) Hosting() bool { return c.state != Entering && c.Room.Host == c.Seat.Self }

func (c *Client) isStale(r signal.Roster) bool {
	last := &c.Room
	usurped := r.Term == last.Term && r.Host != last.Host && r.Host != 0
	return c.state != Entering && (r.Term < last.Term || usurped)
}

func (c *Client) hearRoster(r signal.Roster) {
	if c.isStale(r) {
		c.drop(ErrStaleRoom)
		return
	}
	i := slices.IndexFunc(r.Members, func(m signal.Member) bool { return m.ID == c.Seat.Self })
	if i < 0 {
		return
	}
	if c.Dedicated() && !r.Members[i].Dedicated {
		c.emit(Event{Kind: Refused, Err: errNoDedicated})
		return
	}
	c.renewToken(r)
	last, self := c.Room, &r.Members[i]
	change := Change{
		First: c.state == Entering, Back: !c.Connected(), Former: last.Host, Playing: self.Playing,
		NewSetup: !bytes.Equal(r.Setup.Data, last.Setup.Data), NewEnding: r.Ending != last.Ending,
	}
	change.NewTerm = change.First || r.Term != last.Term || r.Host != last.Host
	c.Room = r
	self.Playing = self.Playing && c.party.parked
	if change.First {
		c.adopt(*self)
	}
	if change.NewTerm {
		c.beginTerm()
	}
	if change.Back {
		c.reconnected()
	}
	c.emit(Event{Kind: RosterChanged, Change: change})
}

func (c *Client) adopt(self signal.Member) {
	c.Player.Spectate = self.Spectator
	if c.Seat.Claim > 1 { // a seat that was taken back is as it was left
		c.Player.Pick, c.Player.Ready = self.Pick, self.Ready
	}
}

func (c *Client) beginTerm() {
	c.Outage.removal = nil
	if c.Dedicated() {
		return // it will host again, by its own orders
	}
	c.orders.locked = nil
	if c.Room.Host != c.Seat.Self {
		c.orders.listing = nil
	}
}

// Secede quits the room, and makes the member the host of a closed one of its own, in a new term.
func (c *Client) Secede() {
	c.Quit()
	r := &c.Room
	r.Members = []signal.Member{*c.Member(c.Seat.Self)}
	r.Host, r.Term = c.Seat.Self, r.Term+1
	r.Started, r.Ending = true, signal.Ending{}
	c.beginTerm()
}
