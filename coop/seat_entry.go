package coop

import (
	"cmp"
	"crypto/rand"
	"slices"
	"time"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// welcomeLimit is how long a Join first waits for its answer. A change of address can
// swallow that without a sign, and to ask again costs nothing.
const welcomeLimit = 5 * time.Second

// entry is how a seat gets into its room, and what it leaves for a later program to do so.
type entry struct {
	// nonce tells the server that two attempts are of one program.
	nonce signal.Nonce
	// unanswered says that an attempt may have taken a seat and not heard so, and slow that
	// one has outlasted welcomeLimit.
	unanswered, slow bool

	// storedRecord is the one in the app's token, and lastKick the kick that it knows of.
	storedRecord []byte
	lastKick     uint64
}

func (s *seat) readCode() (err error) {
	stored := s.player.Token.parse()
	if s.code, err = signal.ParseCode(cmp.Or(s.typed, string(stored.code))); err != nil {
		return err
	}
	if s.code == stored.code {
		s.token, s.entry.storedRecord = stored.secret, stored.record
	}
	if s.client.options.Rooms == nil {
		return &signal.Error{Cause: signal.Unreachable, Text: "this client has no Rooms to join through: " + roomsAdvice}
	}
	// Not Options.Random: two tests' clients with one seed would pass for one program.
	_, _ = rand.Read(s.entry.nonce[:]) // it never fails
	return nil
}

func (s *seat) join() {
	join := signal.Join{
		Version: signal.Version, Game: s.client.spec.Name, Code: s.code, Name: s.player.Name, Pick: s.player.Pick,
		Token: s.token, Claim: s.claim, Record: s.record, Spectate: s.player.Spectate, Password: s.player.Password,
		Vouches: true, WantsNames: true,
	}
	if s.self == 0 {
		join.Nonce, join.Attempt = s.entry.nonce, uint32(s.failures)+1
	}
	if s.record == nil && s.entry.storedRecord != nil {
		join.Record, join.Stored = s.entry.storedRecord, true
	}
	s.dial(join)
}

// entryLimit is how long an attempt has while the seat is not yet in its room.
func (s *seat) entryLimit() time.Duration {
	if s.creating || s.entry.slow {
		return openLimit
	}
	return welcomeLimit
}

// noteFailedEntry learns what it can from an attempt to get into the room.
func (s *seat) noteFailedEntry(cause signal.Cause) {
	timedOut := s.now-s.dialedAt >= welcomeLimit
	s.entry.slow = s.entry.slow || timedOut
	s.entry.unanswered = s.entry.unanswered || timedOut && cause == signal.Unreachable || cause == signal.Lost
}

// retriesEntry reports whether another attempt to get into the room may do better.
func (s *seat) retriesEntry(cause signal.Cause) bool {
	switch {
	case cause == signal.Restoring:
		return true
	case s.token != "":
		return slices.Contains(passing, cause)
	case s.creating || !s.entry.unanswered:
		return false
	}
	// If a restart took the answer, the code is unknown until a member is back.
	return slices.Contains(passing, cause) || cause == signal.UnknownCode
}

func (s *seat) hearWelcome(m signal.Welcome) {
	first := s.self == 0
	s.code, s.self = m.Code, m.Self
	s.token, s.claim = m.Token, m.Claim
	s.relaying = m.Relaying
	s.player.Password = ""     // the token will do from now on
	s.tellRoom(signal.Alive{}) // or a hang-up could be that of an attempt given up
	if first {
		// Packets for the seat's last program may still be on their way.
		s.attempts = uint8(m.Claim * 67)
		s.forfeitStoredSeat()
		s.giveToken()
	}
}

// renewToken gives the app a token that knows of the latest kick.
func (s *seat) renewToken(r signal.Roster) {
	if r.LastKick > s.entry.lastKick && !s.parked {
		s.entry.lastKick, s.entry.storedRecord = r.LastKick, r.Record
		s.giveToken()
	}
}

func (s *seat) giveToken() {
	if s.party == nil && s.has(rules.Rejoin) && s.token != "" {
		s.emit(Seated{storedSeat{code: s.code, secret: s.token, record: s.entry.storedRecord}.token()})
	}
}

// takesOver reports whether a seat that is about to open will take an older one back.
func (s *seat) takesOver(older *seat) bool {
	stored := s.player.Token.parse()
	code, err := signal.ParseCode(cmp.Or(s.typed, string(stored.code)))
	return err == nil && code == stored.code && stored.secret == cmp.Or(older.party, older).token
}
