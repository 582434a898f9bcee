package room

import (
	"crypto/hmac"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// Gate is the caller's say in who enters, since only it knows where a connection
// comes from. Its methods must not call the hub, and their errors are a
// [*signal.Error] to send back.
type Gate interface {
	// Admit sees each message from a connection with no seat, before the rooms do.
	// validToken is as [Hub.HasValidToken] says.
	Admit(conn ConnID, m signal.Message, validToken bool) error
	// TryPassword sees each password that a newcomer gives for a room that has one. An error
	// takes the place of the answer, whether it was right or not.
	TryPassword(conn ConnID, code signal.Code, right bool) error
	// Open is asked before a connection opens a room, or restores one that was
	// open before. The hub calls ended once when that room ends, but not in
	// [Hub.Reset].
	Open(conn ConnID, restored bool) (ended func(), err error)
	// Search is asked before a host's room first joins the queue in a search, and
	// ended is as for Open. An error ends the search, and not the connection.
	Search(conn ConnID) (ended func(), err error)
	// Searched is told how each search ended.
	Searched(outcome signal.Outcome, waited time.Duration)
}

type openGate struct{}

func (openGate) Admit(ConnID, signal.Message, bool) error    { return nil }
func (openGate) TryPassword(ConnID, signal.Code, bool) error { return nil }
func (openGate) Open(ConnID, bool) (func(), error)           { return func() {}, nil }

func (openGate) Search(ConnID) (func(), error)          { return func() {}, nil }
func (openGate) Searched(signal.Outcome, time.Duration) {}

// HasValidToken reports whether a message is a Join with a token that was given for its code.
// The seat may have ended since.
func (h *Hub) HasValidToken(m signal.Message) bool {
	join, _ := m.(signal.Join)
	if join.Token == "" {
		return false
	}
	code, err := signal.ParseCode(string(join.Code))
	_, valid := h.signer.readToken(key{join.Game, code}, join.Token)
	return err == nil && valid
}

// checkPassword does not count a missing password as a guess: that is how a game learns to ask for one.
func (t turn) checkPassword(r *room, from ConnID, password string) error {
	if r.Password == nil {
		return nil
	}
	right := hmac.Equal(r.Password, t.signer.password(r.id, password))
	if password != "" {
		if err := t.config.Gate.TryPassword(from, r.key.code, right); err != nil {
			return err
		}
	}
	if !right {
		return &signal.Error{Cause: signal.WrongPassword}
	}
	return nil
}

// HasGuests reports whether a connection hosts others, who can make it talk.
func (h *Hub) HasGuests(conn ConnID) bool {
	r := h.seats[conn]
	return r != nil && r.byConn(conn) == r.host && r.guest((*member).connected) != nil
}
