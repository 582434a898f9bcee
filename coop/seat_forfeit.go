package coop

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

// forfeitStoredSeat is for a seat that has got into another room than its token's. Until
// then the token was worth keeping, since the code might have been mistyped. It is not
// sent, since it may be of another server.
func (s *seat) forfeitStoredSeat() {
	stored := s.player.Token.parse()
	if stored.code == "" || stored.code == s.code {
		return
	}
	s.forfeit = forfeit{conn: s.client.options.Rooms.Dial(), deadline: s.now + openLimit}
	// With a claim, a server that does not know Forfeit gives no new seat.
	s.forfeit.conn.Send(signal.Join{Version: signal.Version, Game: s.client.spec.Name, Code: stored.code, Claim: 1, Forfeit: stored.secret.Forfeit()})
}

// tendForfeit closes that connection once the server has, or it is too late.
func (s *seat) tendForfeit() {
	conn := s.forfeit.conn
	if conn == nil {
		return
	}
	_, err := conn.Poll()
	if err != nil || s.released || s.now >= s.forfeit.deadline {
		s.forfeit = forfeit{}
		s.client.mail.beginClosing()
		conn.Close(s.client.mail.endClosing)
	}
}
