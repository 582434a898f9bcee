package lockstep

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// Position is how far a peer's confirmed steps reach. The zero value has none.
type Position struct {
	Run  RunID
	Term Term
	Step rules.Step
	// Digest tells whether two peers had the same steps.
	Digest uint64
}

// Before reports whether a new host should rather continue from another position.
func (p Position) Before(other Position) bool {
	switch {
	case p.Term != other.Term:
		return p.Term < other.Term
	case p.Run != other.Run:
		return p.Run < other.Run
	}
	return p.Step < other.Step
}

// Position returns this peer's.
func (s *Session) Position() Position {
	return Position{s.config.Run, s.lineage, s.log.next, s.log.digest}
}

// Transfer brings a peer to another's position. It is the one path of a new
// link, a rejoin, a late join and a migration: a snapshot, unless the peer has
// all that came before, and then the steps since.
type Transfer struct {
	Run RunID
	// Term is the sender's lineage, which began on step TermStart.
	Term      Term
	TermStart rules.Step
	// From is the first step of Records, and Digest covers those before.
	From     rules.Step
	Digest   uint64
	Snapshot *Snapshot
	Records  [][]byte
	// Done says that the run is over, and no host will say so again.
	Done bool
}

// ErrRunOver says that a peer would need a snapshot of a run that has ended.
var ErrRunOver = errors.New("the run has ended")

// TransferTo returns what a peer at a position lacks. It calls save for the game's
// present state only if that takes a snapshot.
func (s *Session) TransferTo(from Position, save func() ([]byte, error)) (Transfer, error) {
	t := Transfer{Run: s.config.Run, Term: s.lineage, TermStart: s.lineageStart, From: from.Step, Digest: from.Digest}
	if digest, known := s.log.digestAt(from.Step); !known || digest != from.Digest || from.Run != s.config.Run {
		if s.status != Running {
			return Transfer{}, ErrRunOver
		}
		state, err := save()
		if err != nil {
			return Transfer{}, fmt.Errorf("saving the state: %w", err)
		}
		t.Snapshot = s.Snapshot()
		t.From, t.Digest = t.Snapshot.Step, t.Snapshot.digest
		t.Snapshot.State, t.Snapshot.StateHash = state, s.game.Hash()
	}
	for step := t.From; step < s.log.next; step++ {
		t.Records = append(t.Records, owned(s.log.at(step).record))
	}
	t.Done = s.status == Over
	return t, nil
}

// Finale returns a transfer of a run that has ended, from an earlier snapshot and all the
// records since. The receiver plays those, since only the last step tells how the run ended.
func (s *Session) Finale(from *Snapshot, records [][]byte) Transfer {
	return Transfer{
		Run: s.config.Run, Term: s.lineage, TermStart: s.lineageStart,
		From: from.Step, Digest: from.digest, Snapshot: from, Records: records, Done: true,
	}
}

// Resume starts a session from a transfer that has a snapshot, on a game that
// has loaded its state. Of the config, only the spec and who this peer is count.
// The session has no host until [Session.Follow] or [Session.Lead].
func Resume(config Config, t Transfer, game Game, now time.Duration) (*Session, error) {
	if t.Snapshot == nil {
		return nil, errTransfer
	}
	config.Run, config.Term, config.Seats = t.Run, t.Term, nil
	s, err := newSession(config, game, now)
	if err != nil {
		return nil, err
	}
	s.role = newGuest(s, false)
	return s, s.Apply(t)
}

var (
	errTransfer = errors.New("lockstep: a transfer that does not fit this run")
	// ErrSnapshotHash says that a state did not load as it was saved.
	ErrSnapshotHash = errors.New("the snapshot does not have its hash once loaded: the game's Save and Load lose something")
)

// Apply takes a transfer into a session that is adrift. If it has a snapshot,
// the game must have loaded that state first. An error leaves the session as it
// was.
func (s *Session) Apply(t Transfer) error {
	if err := s.checkTransfer(t); err != nil {
		return err
	}
	if t.Snapshot != nil {
		s.restore(t)
	}
	for _, record := range t.Records {
		s.log.add(record)
	}
	s.lineage, s.lineageStart = t.Term, t.TermStart
	if g, ok := s.role.(*guest); ok {
		g.dismissed = t.Done
	}
	return nil
}

// checkTransfer reads the whole of a transfer on trial, so that a bad one costs
// its receiver nothing.
func (s *Session) checkTransfer(t Transfer) error {
	spec, snapshot := s.config.Spec, t.Snapshot
	trial, first := stepDecoder{spec: spec}, t.From
	var records [][]byte
	switch {
	case t.Run != s.config.Run || uint64(t.From)+uint64(len(t.Records)) > math.MaxInt32:
		return errTransfer
	case snapshot == nil && (t.From != s.log.next || t.Digest != s.log.digest):
		return errTransfer
	case snapshot == nil:
		trial.occupants, trial.seat, first = cloneOccupants(s.decoder.occupants), owned(s.decoder.seat), s.simulated
		for step := first; step < s.log.next; step++ {
			records = append(records, s.log.at(step).record)
		}
	case snapshot.Step != t.From:
		return errTransfer
	case s.game.Hash() != snapshot.StateHash:
		return ErrSnapshotHash
	default:
		var err error
		if trial, err = snapshot.decoder(spec); err != nil {
			return err
		}
	}
	for i, record := range append(records, t.Records...) {
		if _, err := trial.decode(first+rules.Step(i), record); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) restore(t Transfer) {
	snapshot := t.Snapshot
	s.decoder.occupants, s.decoder.seat = snapshot.occupants, snapshot.seat
	s.log.first, s.log.next, s.log.digest, s.simulated = t.From, t.From, t.Digest, t.From
	s.hashes = newChain(s.config.Spec)
	s.hashes.add(snapshot.Checkpoint)
	s.status, s.ended, s.err, s.steppedAt = Running, false, nil, 0
	s.role, s.odd = newGuest(s, false), oddSlots{}
	var own occupant
	if o := s.own(); o != nil {
		own = *o
	}
	s.local.rebase(t.From, own.Presses, own.Commands)
}

// Drift parts this peer from its host or its guests. It plays the steps that it
// has, and its position stands still until [Session.Apply].
func (s *Session) Drift() {
	if g, ok := s.role.(*guest); ok {
		g.following = false
		return
	}
	if h := s.role.(*host); h.trial.disputed && s.status != Over {
		h.giveVerdict()
	}
	s.role = newGuest(s, false)
}

// Follow makes this peer a guest of the host whose transfer it has just applied.
func (s *Session) Follow(host Peer) {
	was, _ := s.role.(*guest)
	s.config.Host, s.config.Term, s.out.term = host, s.lineage, s.lineage
	g := newGuest(s, !was.dismissed)
	if g.dismissed = was.dismissed; !s.timing.healing {
		g.mismatch, g.reportDeadline = was.mismatch, was.reportDeadline
	}
	s.role = g
	s.local.resample(s.log.next)
	g.announce(s.hashes.last())
}

// Following reports whether this peer is a guest that expects steps.
func (s *Session) Following() bool {
	g, ok := s.role.(*guest)
	return ok && g.following
}

// Lead makes this peer the host of a new term, and reports whether it could: it
// must first have simulated every step that it has. Guests come by
// [Session.Admit], and steps go on after [Session.Begin]. Seat is this peer's, in
// case the run it continues has yet to let it in.
func (s *Session) Lead(term Term, seat Seat) bool {
	if s.status == Running && s.simulated < s.log.next || s.status == Comparing && !s.ended {
		return false
	}
	s.config.Host, s.config.Term, s.out.term = s.config.Self, term, term
	s.lineage, s.lineageStart = term, s.simulated
	s.local.resample(s.simulated)
	h := newHost(s, false)
	h.self.seat, h.heldAt = seat, s.clock.now
	h.trial.awaitEnd(s.clock.now)
	s.role = h
	return true
}

// Lineage returns the term whose steps this peer has, and that term's first step.
func (s *Session) Lineage() (Term, rules.Step) { return s.lineage, s.lineageStart }
