package lockstep

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/coopkit/coopkit/rules"
)

// Snapshot is a run as it stands before a step.
type Snapshot struct {
	Step rules.Step
	// State is what the game saved, and StateHash what it must hash to.
	State     []byte
	StateHash rules.Hash
	// Checkpoint is the run's last.
	Checkpoint Checkpoint
	// Digest covers the steps before. It is not stored.
	Digest uint64

	occupants []occupant
	host      rules.Slot
	// pace is the host's choice. Zero is the normal one too.
	pace rules.Pace
	seat []byte
}

// Snapshot returns the run as it stands between two steps, but for the State and
// its hash.
func (s *Session) Snapshot() *Snapshot { return s.snapshot() }

func (s *core) snapshot() *Snapshot {
	snapshot := s.decoder.snapshot(s.simulated, s.checks.chain.last())
	snapshot.Digest, _ = s.log.digestAt(s.simulated)
	return snapshot
}

func (d *stepDecoder) snapshot(step rules.Step, last Checkpoint) *Snapshot {
	return &Snapshot{Step: step, Checkpoint: last, occupants: cloneOccupants(d.occupants), host: d.host, pace: d.pace, seat: owned(d.seat)}
}

// Roster returns who holds each slot.
func (s *Snapshot) Roster() Roster { return Roster{s.occupants} }

func cloneOccupants(occupants []occupant) []occupant {
	clone := slices.Clone(occupants)
	for i := range clone {
		s := &clone[i].sample
		s.held, s.answer = owned(s.held), owned(s.answer)
	}
	return clone
}

// decoder returns one that goes on from the snapshot, if a game can have made it.
func (s *Snapshot) decoder(spec rules.Spec) (stepDecoder, error) {
	if len(s.occupants) > spec.MaxPlayers {
		return stepDecoder{}, fmt.Errorf("%w: %d players in a game for %d", errTransfer, len(s.occupants), spec.MaxPlayers)
	}
	for i := range s.occupants {
		var checked sample
		if err := checked.check(&s.occupants[i].sample, &spec); err != nil {
			return stepDecoder{}, &BadInputError{s.Step, err}
		}
	}
	return stepDecoder{spec: spec, occupants: cloneOccupants(s.occupants), host: s.host, pace: s.pace.Or(rules.NormalPace), seat: owned(s.seat)}, nil
}

// AppendBinary appends the snapshot in the form that replays store, and that
// therefore never changes. It never fails.
func (s *Snapshot) AppendBinary(dst []byte) ([]byte, error) {
	return s.appendBody(appendNumber(dst, s.Step)), nil
}

// UnmarshalBinary reads a snapshot from an untrusted source. The state stays a
// part of data.
func (s *Snapshot) UnmarshalBinary(data []byte) error {
	r := reader{data: data}
	*s = *r.snapshot(r.step())
	if r.bad || r.more() {
		return errMalformed
	}
	return nil
}

func appendFlag(dst []byte, flag bool) []byte {
	if flag {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// These are set in the count of occupants if the host's slot follows, which is otherwise 0, and
// if a pace does, which is otherwise normal.
const (
	snapshotNamesHost = 0x80
	snapshotNamesPace = 0x40
)

func (s *Snapshot) appendBody(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint64(appendBytes(dst, s.State), uint64(s.StateHash))
	dst = binary.LittleEndian.AppendUint64(appendNumber(dst, s.Checkpoint.Step), uint64(s.Checkpoint.Hash))
	dst = append(appendBytes(dst, s.seat), byte(len(s.occupants)))
	count := len(dst) - 1
	if s.host != 0 {
		dst[count] |= snapshotNamesHost
		dst = appendSlot(dst, s.host)
	}
	if s.pace.Or(rules.NormalPace) != rules.NormalPace {
		dst[count] |= snapshotNamesPace
		dst = binary.LittleEndian.AppendUint16(dst, uint16(s.pace))
	}
	for i := range s.occupants {
		o := &s.occupants[i]
		dst = append(appendFlag(appendSeat(dst, o.Seat), o.Bot), byte(o.Standing), byte(o.sample.presence))
		dst = appendNumber(appendNumber(appendNumber(appendNumber(dst, o.LeftAt), o.Presses), o.Commands), uint32(o.Replaced))
		dst = appendSample(dst, &o.sample, &sample{})
	}
	return dst
}

func (r *reader) snapshot(step rules.Step) *Snapshot {
	s := &Snapshot{Step: step, State: r.bytes(), StateHash: r.hash(), Checkpoint: r.checkpoint(), seat: owned(r.bytes())}
	flags := r.byte()
	count := flags &^ (snapshotNamesHost | snapshotNamesPace)
	strayHost := false
	if flags&snapshotNamesHost != 0 {
		s.host = r.slot()
		strayHost = s.host != rules.NoSlot && s.host >= rules.Slot(count)
	}
	s.pace = rules.NormalPace
	if flags&snapshotNamesPace != 0 {
		s.pace = r.pace()
	}
	if count > rules.MaxSlots || strayHost || len(s.seat) > maxSeats || s.Checkpoint.Step > step {
		r.fail()
		return s
	}
	s.occupants = make([]occupant, count)
	for i := range s.occupants {
		o := &s.occupants[i]
		o.Seat = r.seat()
		o.Bot = r.byte() != 0
		o.Standing, o.sample.presence = Standing(r.byte()), presence(r.byte())
		o.LeftAt = r.step()
		o.Presses, o.Commands = actionID(r.number()), actionID(r.number())
		o.Replaced = int(r.number() & (1<<31 - 1))
		r.sample(&o.sample, false)
		o.sample.held, o.sample.answer = owned(o.sample.held), owned(o.sample.answer)
		if o.Standing > Gone || o.sample.presence > missing || o.sample.players() > 1 || len(o.Name)+len(o.Pick)+len(o.Loadout) > maxSeat {
			r.fail()
		}
	}
	return s
}
