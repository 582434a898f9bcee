package coop

import (
	"cmp"
	"errors"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const (
	// These bound the wait between attempts to reconnect.
	firstBackOff, longestBackOff = 200 * time.Millisecond, 3 * time.Second
	// urgentBackOff is the longest while a run stands still for the server.
	urgentBackOff = time.Second
	// crowdSpread is the time over which a server's clients come back, when it may
	// have lost them all at once.
	crowdSpread = 2 * time.Second
	// lobbyOutage is how long a lobby waits for the server to come back.
	lobbyOutage = 30 * time.Second
	// restoreLimit is how long a program with no record waits for the members to
	// bring their room back to a restarted server.
	restoreLimit = 15 * time.Second
)

// passing lists the causes after which the seat may still be there.
var passing = []signal.Cause{
	signal.Lost, signal.Unreachable, signal.TooSlow, signal.ShuttingDown, signal.Unavailable, signal.Restoring,
	signal.ServerFull, signal.AddressFull, signal.TooManyGuesses,
}

// errStaleRoom is a roster that would take back a migration. The next connection
// shows the server the record that knows of it.
var errStaleRoom = &signal.Error{Cause: signal.Unavailable, Text: "the server named the host of an earlier term"}

func (s *seat) isStale(r signal.Roster) bool {
	return s.side != nil && (r.Term < s.term || r.Term == s.term && r.Host != s.hostID && r.Host != 0)
}

func (s *seat) onRoomError(err error) {
	s.client.lastErr = err
	dropped := s.connected
	if dropped {
		s.downAt, s.droppedAt, s.droppedBy = s.now, s.now, err
	}
	s.retireConn()
	var cause signal.Cause
	if e, ok := errors.AsType[*signal.Error](err); ok {
		cause = e.Cause
	}
	if s.side == nil {
		s.noteFailedEntry(cause)
	}
	switch down := s.now - s.downAt; {
	case s.side == nil && s.retriesEntry(cause) && down < restoreLimit:
		s.redialIn(s.backOff())
	case s.side == nil || cause == signal.Replaced:
		s.fail(roomFailure(err))
	case !slices.Contains(passing, cause) || s.run == nil && !s.parked && down >= s.lobbyLimit():
		s.loseRoom(cause, err)
	case dropped && (cause == signal.ShuttingDown || cause == signal.Lost && s.hearsEveryPeer()):
		s.redialIn(s.draw(crowdSpread))
	default:
		s.redialIn(s.backOff())
	}
}

func (s *seat) loseRoom(cause signal.Cause, err error) {
	// The last connection may have been given up, and an earlier one's end says nothing now.
	broke := s.droppedBy != nil && s.droppedAt >= s.backAt
	switch dismissal := cmp.Or(s.dismissal, dismissalIn(err)); {
	case cause == signal.UnknownSeat && dismissal != nil:
		err = dismissal
	case broke && !s.has(rules.Rejoin) && (cause == signal.UnknownSeat || cause == signal.UnknownCode):
		// Only a restart keeps such a seat, so it ended with its connection.
		err = s.droppedBy
	}
	s.client.lastErr = err
	s.lost, s.lostBy = true, err
	s.side.roomLost(err)
}

// hearsEveryPeer says that no link waits for the server, so there is no hurry.
func (s *seat) hearsEveryPeer() bool {
	return !slices.ContainsFunc(s.peers, func(p *peer) bool { return !p.linked || p.needsServer() || s.now-p.heardAt >= deafAfter })
}

func (s *seat) redialIn(wait time.Duration) {
	s.redialAt = s.now + wait
	s.failures++
}

func (s *seat) backOff() time.Duration {
	longest := longestBackOff
	if s.run != nil && slices.ContainsFunc(s.peers, (*peer).needsServer) {
		longest = urgentBackOff
	}
	half := min(longest, firstBackOff<<min(s.failures, 8)) / 2
	return half + s.draw(half)
}

// draw returns a time below a limit. Its seed is the token, which is as random as
// the server is: so real seats differ, and those of a test repeat.
func (s *seat) draw(limit time.Duration) time.Duration {
	if s.jitter == nil {
		seed := fnv.New64a()
		seed.Write([]byte(s.token))
		s.jitter = rand.New(rand.NewPCG(seed.Sum64(), 0))
	}
	return time.Duration(s.jitter.Int64N(int64(limit)))
}
