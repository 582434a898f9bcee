package sigclient

import (
	"bytes"
	"maps"

	"github.com/coopkit/coopkit/signal"
)

// orders are what this member wants of the room as its present host. Each is nil until it has said.
type orders struct {
	locked  *bool
	listing *signal.Listing
	// repeated says that the listing's attributes have been said again on this connection.
	repeated bool
}

// Choose changes the player's pick, and reports whether it is another.
func (c *Client) Choose(pick string) bool {
	changed := pick != c.Player.Pick
	if changed {
		c.Player.Pick = pick
		c.Send(signal.Choose{Pick: pick})
	}
	return changed
}

// SetReady changes the player's ready flag, and reports whether it is another.
func (c *Client) SetReady(ready bool) bool {
	changed := ready != c.Player.Ready
	if changed {
		c.Player.Ready = ready
		c.Send(signal.SetReady{Ready: ready})
	}
	return changed
}

// Rename changes the player's name, which is clean and not empty.
func (c *Client) Rename(name string) {
	c.Player.Name, c.renamed = name, true
	c.Send(signal.Rename{Name: name})
}

// SetCouch changes the count of the further players.
func (c *Client) SetCouch(couch uint8) {
	if couch != c.Player.Couch {
		c.Player.Couch = couch
		c.Send(signal.SetCouch{Couch: couch})
	}
}

// SetTies replaces them. Each later connection brings them along.
func (c *Client) SetTies(ties *signal.Ties) {
	c.Player.Ties = ties
	c.Send(*ties)
}

// ShowChoices puts the player's latest into its line of the roster.
func (c *Client) ShowChoices(self *signal.Member) {
	self.Pick, self.Ready = c.Player.Pick, c.Player.Ready
	if c.renamed {
		self.Name = c.Player.Name
	}
}

// ClearReady follows a run. The server does the same by itself.
func (c *Client) ClearReady() { c.Player.Ready = false }

// repeatChoices says again what a lost connection may have swallowed.
func (c *Client) repeatChoices() {
	self := c.Member(c.Seat.Self)
	if self.Pick != c.Player.Pick {
		c.Send(signal.Choose{Pick: c.Player.Pick})
	}
	if self.Ready != c.Player.Ready {
		c.Send(signal.SetReady{Ready: c.Player.Ready})
	}
	if self.Couch != c.Player.Couch {
		c.Send(signal.SetCouch{Couch: c.Player.Couch})
	}
	if c.renamed && self.Name != c.Player.Name {
		c.Send(signal.Rename{Name: c.Player.Name})
	}
}

// SetLocked closes a host's room to newcomers, or opens it again.
func (c *Client) SetLocked(locked bool) {
	c.orders.locked = &locked
	c.Send(signal.Lock{Locked: locked})
}

// SetListing sets what a host's room shows to those who browse. It may come before Create.
func (c *Client) SetListing(listing signal.Listing) {
	c.orders.listing = &listing
	c.Send(listing)
}

// Listing returns what this host has last asked for, or else what the room has.
func (c *Client) Listing() signal.Listing {
	if c.orders.listing != nil {
		return *c.orders.listing
	}
	return c.Room.Listing
}

// ShareSetup gives the server a host's setup, unless it has that one.
func (c *Client) ShareSetup(data []byte) {
	if !bytes.Equal(data, c.Room.Setup.Data) {
		c.Room.Setup.Data = data // until a roster says otherwise
		c.Send(signal.Setup{Data: data})
	}
}

// RepeatOrders says again whatever the roster disagrees with. A lost connection may have
// swallowed it, or a restarted server may have an older word.
func (c *Client) RepeatOrders() {
	if want := c.orders.locked; want != nil && *want != c.Room.Locked {
		c.Send(signal.Lock{Locked: *want})
	}
	want, listed := c.orders.listing, c.Room.Listing
	if want == nil {
		return
	}
	// A server that knows no attributes never agrees, so those are repeated once a connection.
	lacksAttributes := !c.orders.repeated && !maps.Equal(want.Attributes, listed.Attributes)
	if want.Public != listed.Public || !bytes.Equal(want.Info, listed.Info) || lacksAttributes {
		c.orders.repeated = c.orders.repeated || lacksAttributes
		c.Send(*want)
	}
}
