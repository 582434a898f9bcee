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
	Run  Serial     `cbor:"1,keyasint"`
	Term Term       `cbor:"2,keyasint"`
	Step rules.Step `cbor:"3,keyasint"`
	// Digest tells whether two peers had the same steps.
	Digest uint64 `cbor:"4,keyasint"`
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
	return Position{s.config.Run, s.lineage.term, s.log.next, s.log.digest}
}

// Transfer brings a peer to another's position. It is the one path of a new
// link, a rejoin, a late join and a migration: a snapshot, unless the peer has
// all that came before, and then the steps since.
type Transfer struct {
	Run Serial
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

	// absences say how long each of the snapshot's slots has been away. They are nil if its steps tell.
	absences []time.Duration
}

// ErrRunOver says that a peer would need a snapshot of a run that has ended.
var ErrRunOver = errors.New("the run has ended")

// Transfer returns what a peer at a position lacks. It saves the game's state only if that takes a snapshot.
func (s *Session) Transfer(from Position) (Transfer, error) { return s.transfer(from) }

func (s *core) transfer(from Position) (Transfer, error) {
	if s.opening != nil && from.Run != s.config.Run {
		return *s.opening, nil
	}
	t := Transfer{Run: s.config.Run, Term: s.lineage.term, TermStart: s.lineage.start, From: from.Step, Digest: from.Digest}
	digest, known := s.log.digestAt(from.Step)
	if !known || digest != from.Digest || from.Run != s.config.Run {
		if s.phase != Running {
			return Transfer{}, ErrRunOver
		}
		state, err := s.game.Save()
		if err != nil {
			return Transfer{}, fmt.Errorf("saving the state: %w", err)
		}
		t.Snapshot = s.snapshot()
		t.From, t.Digest = t.Snapshot.Step, t.Snapshot.Digest
		t.Snapshot.State, t.Snapshot.StateHash = state, s.game.Hash()
		t.absences = s.absences.beside(t.Snapshot, s.guessedStep())
	}
	for step := t.From; step < s.log.next; step++ {
		t.Records = append(t.Records, owned(s.log.at(step).record))
	}
	t.Done = s.phase == Over
	return t, nil
}

// Resume starts a session from a transfer that has a snapshot, which the game loads.
// The transfer gives the run, the term and the seats, in place of the config's.
// The session has no host until [Session.Follow] or [Session.Lead].
func Resume(config Config, t Transfer, game Game, now time.Duration) (*Session, error) {
	if t.Snapshot == nil {
		return nil, errTransfer
	}
	config.Run, config.Term = t.Run, t.Term
	config.Seats = nil
	s, err := newSession(config, game, now)
	if err != nil {
		return nil, err
	}
	s.role = newGuest(&s.core, false)
	return s, s.Apply(t)
}

var (
	errTransfer = errors.New("lockstep: a transfer that does not fit this run")
	// ErrSnapshotHash says that a state did not load as it was saved.
	ErrSnapshotHash = errors.New("the snapshot does not have its hash once loaded: the game's Save and Load lose something")
)

// Apply takes a transfer into a session that is detached. An error leaves the session
// and the game as they were.
func (s *Session) Apply(t Transfer) error {
	if err := s.checkTransfer(t); err != nil {
		return err
	}
	if t.Snapshot != nil {
		if err := s.game.Load(t.Snapshot.State, t.Snapshot.StateHash); err != nil {
			return err
		}
		s.restore(t)
	}
	for _, record := range t.Records {
		s.log.add(record)
	}
	s.setLineage(lineage{t.Term, t.TermStart})
	if g, ok := s.role.(*guest); ok {
		g.finished = t.Done
		g.hashes.forgetAfter(t.From)
	}
	return nil
}

// checkTransfer decodes the whole of a transfer on a copy, so that a bad one costs
// its receiver nothing.
func (s *core) checkTransfer(t Transfer) error {
	trial, first := stepDecoder{spec: s.config.Spec}, t.From
	var records [][]byte
	switch {
	case t.Run != s.config.Run || uint64(t.From)+uint64(len(t.Records)) > math.MaxInt32:
		return errTransfer
	case t.Snapshot == nil && (t.From != s.log.next || t.Digest != s.log.digest):
		return errTransfer
	case t.Snapshot == nil:
		trial.occupants, trial.seat = cloneOccupants(s.decoder.occupants), owned(s.decoder.seat)
		first = s.simulated
		for step := first; step < s.log.next; step++ {
			records = append(records, s.log.at(step).record)
		}
	case t.Snapshot.Step != t.From:
		return errTransfer
	default:
		var err error
		if trial, err = t.Snapshot.decoder(s.config.Spec); err != nil {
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

// restore starts afresh from a transfer's snapshot.
func (s *core) restore(t Transfer) {
	s.decoder.occupants, s.decoder.seat = t.Snapshot.occupants, t.Snapshot.seat
	s.decoder.host, s.decoder.pace = t.Snapshot.host, t.Snapshot.pace.Or(rules.NormalPace)
	s.log.first, s.log.next = t.From, t.From
	s.log.digest = t.Digest
	s.simulated = t.From
	s.checks.chain, s.checks.odd = newChain(s.config.Spec), 0
	s.checks.oddSince = 0
	s.checks.chain.add(t.Snapshot.Checkpoint)
	s.phase, s.err = Running, nil
	s.ended = false
	s.meter.steppedAt = 0
	s.role = newGuest(s, false)
	s.followPace()
	s.absences.restore(t, s.guessedStep())
	var own occupant
	if o := s.own(); o != nil {
		own = *o
	}
	s.local.rebase(t.From, own.Presses, own.Commands)
}
