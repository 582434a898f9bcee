package sigclient

import "github.com/coopkit/coopkit/signal"

// party is a seat's absence in a match that its room's search has found.
type party struct {
	// parked says that the player is in the match. This seat keeps its place in the room meanwhile.
	parked bool
	// matchToken is that of the latest match, which the server repeats until it
	// hears that the player is back.
	matchToken signal.Token
}

// Parked reports whether the player is away in a match.
func (c *Client) Parked() bool { return c.party.parked }

// Park reports whether the player should go to a match that was found. If the match is not
// wanted, or is one that the player is back from, it tells the server so.
func (c *Client) Park(found signal.Found, wanted bool) bool {
	known := found.Token == c.party.matchToken
	switch {
	case c.party.parked && known:
	case c.party.parked || known || !wanted:
		c.Send(signal.Return{Token: found.Token})
	default:
		c.party = party{parked: true, matchToken: found.Token}
		return true
	}
	return false
}

// Unpark brings the player back from its match. No deadline counts the time away.
func (c *Client) Unpark() {
	c.party.parked = false
	c.Send(signal.Return{Token: c.party.matchToken})
	c.Outage.DownAt, c.Outage.HeardAt = c.clock.Now, c.clock.Now
	c.Member(c.Seat.Self).Playing = false
	c.beginTerm()
}
