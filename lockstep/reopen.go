package lockstep

import (
	"fmt"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// Reopen starts the host's session of a new run, on the snapshot of an old one, which the game
// loads. Seats[i] takes slot i, and one of [NoPeer] leaves that slot to its bot or its absent player.
//
// [Session.Lead] follows. The guests come by [Host.Admit], as after a migration, and all begin
// with one step that tells the game who has left and who has joined.
func Reopen(config Config, saved *Snapshot, game Game, now time.Duration) (*Session, error) {
	s, err := newSession(config, game, now)
	if err != nil {
		return nil, err
	}
	if len(config.Seats) < len(saved.occupants) {
		return nil, fmt.Errorf("lockstep: %d seats for a snapshot of %d", len(config.Seats), len(saved.occupants))
	}
	from := &Snapshot{Step: saved.Step, State: saved.State, StateHash: saved.StateHash, host: saved.host, pace: saved.pace}
	from.Checkpoint = Checkpoint{}.Fold(from.Step, from.StateHash, false)
	from.Digest = uint64(from.Checkpoint.Hash)
	s.opening = &Transfer{Run: config.Run, Term: config.Term, TermStart: from.Step, From: from.Step, Digest: from.Digest, Snapshot: from}
	if record := from.reseat(saved.occupants, config); len(record) > 0 {
		s.opening.Records = [][]byte{record}
	}
	s.role = newGuest(&s.core, false)
	own := *s.opening
	own.Snapshot = new(*from)
	own.Snapshot.occupants = cloneOccupants(from.occupants) // the steps change these
	return s, s.Apply(own)
}

// reseat gives a snapshot the occupants of an old run, without their peers and their input. It
// returns the record that seats the new run's players, where the game could tell the difference.
func (s *Snapshot) reseat(old []occupant, config Config) (record []byte) {
	host := rules.NoSlot
	for i, seat := range config.Seats {
		slot, o := rules.Slot(i), &occupant{Occupant: Occupant{Standing: Gone}}
		if i < len(old) {
			s.occupants = append(s.occupants, occupant{Occupant: Occupant{Seat: old[i].Seat, Standing: old[i].Standing}, LeftAt: s.Step})
			o = &s.occupants[i]
			o.Peer, o.Claim, o.Pick = NoPeer, 0, seat.Pick
		}
		if seat.Peer == config.Host && seat.LocalIndex == 0 {
			host = slot
		}
		if seat.Peer != NoPeer && o.hasInput() && o.Key == seat.Key && o.LocalIndex == seat.LocalIndex {
			o.handTo(seat)
			continue
		}
		if o.hasInput() {
			record = append(appendEntry(record, entryAway, slot), byte(rules.Quit))
		}
		if seat.Peer != NoPeer {
			record = appendDataEntry(record, entrySeatPart, 0, appendSeat(nil, seat))
			record = appendEntry(record, entryJoin, slot)
		}
	}
	if host != s.host {
		record = appendSlot(appendEntry(record, entryRun, runHost), host)
	}
	return record
}
