package lockstep

import (
	"slices"

	"github.com/coopkit/coopkit/rules"
)

// Detach parts this peer from its host or its guests. It plays the steps that it
// has, and its position stands still until [Session.Apply].
func (s *Session) Detach() {
	switch role := s.role.(type) {
	case *guest:
		role.following = false
	case *Host:
		if role.vote.open && s.phase != Over {
			role.vote.close()
		}
		s.role, s.opening = newGuest(&s.core, false), nil
	}
}

// Follow makes a detached peer a guest of the host whose transfer it has just applied.
func (s *Session) Follow(host Peer) {
	s.Detach()
	was := s.role.(*guest)
	s.enterTerm(s.lineage.term, host)
	g := newGuest(&s.core, !was.finished)
	g.finished = was.finished
	if !s.timing.healing {
		g.hashes.mismatch, g.hashes.reportDeadline = was.hashes.mismatch, was.hashes.reportDeadline
	}
	s.role = g
	s.local.resample(s.log.next)
	g.announce(s.checks.chain.last())
}

// Lead makes this peer the host of a new term. It returns nil until the peer has simulated
// every step that it has. Guests come by [Host.Admit], and steps go on after [Host.Begin].
// Seat is this peer's, in case the run that it continues has yet to let it in.
func (s *Session) Lead(term Term, seat Seat) *Host {
	if s.opening != nil && s.simulated < s.log.next {
		s.simulate(0)
	}
	behind := s.phase == Running && s.simulated < s.log.next
	disputed := s.phase == Comparing && !s.ended
	if behind || disputed {
		return nil
	}
	s.enterTerm(term, s.config.Self)
	s.setLineage(lineage{term, s.simulated})
	s.local.resample(s.simulated)
	h := newHost(&s.core, false)
	h.self.seat, h.heldAt = seat, s.clock.now
	if s.opening == nil {
		h.succeeds, h.stranded = true, s.strandedSlots().without(h.self.slot)
	}
	h.vote.awaitEnd()
	s.role = h
	return h
}

// strandedSlots returns those that a change of host leaves behind: the last host's, all
// that play, and those that have been away since an earlier term's first step.
func (s *core) strandedSlots() Slots {
	stranded := s.decoder.roster().Playing().with(s.decoder.host)
	for i := range s.decoder.occupants {
		o := &s.decoder.occupants[i]
		if o.Standing == Away && slices.Contains(s.termStarts, o.LeftAt) {
			stranded = stranded.with(rules.Slot(i))
		}
	}
	return stranded
}

// keptTermStarts bounds the memory of past terms.
const keptTermStarts = 32

func (s *core) setLineage(l lineage) {
	if l == s.lineage {
		return
	}
	s.lineage = l
	if len(s.termStarts) == keptTermStarts {
		s.termStarts = s.termStarts[1:]
	}
	s.termStarts = append(s.termStarts, l.start)
}

func (s *core) enterTerm(term Term, host Peer) {
	s.config.Term, s.config.Host = term, host
	s.out.term = term
}
