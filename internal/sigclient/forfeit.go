package sigclient

import (
	"time"

	"github.com/coopkit/coopkit/signal"
)

// forfeit is the connection on which a seat gives up another, whose token it came with.
type forfeit struct {
	// conn is nil unless that is under way.
	conn     Conn
	deadline time.Duration
}

// beginForfeit is for a seat that has got into another room than its token's. Until
// then the token was worth keeping, since the code might have been mistyped. It is not
// sent, since it may be of another server.
func (c *Client) beginForfeit() {
	other := c.entry.other
	if other.Code == "" {
		return
	}
	c.forfeit = forfeit{conn: c.owner.Dial(), deadline: c.clock.Now + OpenLimit}
	// With a claim, a server that does not know Forfeit gives no new seat.
	c.forfeit.conn.Send(signal.Join{Version: signal.Version, Game: c.spec.Name, Code: other.Code, Claim: 1, Forfeit: other.Secret.Forfeit()})
}

// tendForfeit closes that connection once the server has, or it is too late.
func (c *Client) tendForfeit() {
	conn := c.forfeit.conn
	if conn == nil {
		return
	}
	_, err := conn.Poll()
	if err != nil || c.closed || c.clock.Now >= c.forfeit.deadline {
		c.forfeit = forfeit{}
		conn.Close()
	}
}
