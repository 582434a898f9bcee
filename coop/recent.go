package coop

import (
	"encoding/binary"
	"slices"

	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
)

const (
	// These bound the states that are kept for a peer that lags. The size of a copy is
	// not known.
	maxMarks     = 2048
	maxCopies    = 64
	maxMarkBytes = 64 << 20
	// maxDisputedMarks bounds those with no state, which follow once there is no room.
	maxDisputedMarks = 4 * maxMarks
	// spareMarks are kept from before the first that is needed, to simulate again from.
	spareMarks = 2
)

// recent is a run's last few hashed states, and the steps since the oldest.
type recent struct {
	marks []*mark
}

// mark is a state, saved or copied, and the steps from it to the next mark.
type mark struct {
	*lockstep.Snapshot
	saved     []byte
	copied    *box
	stateless bool
	// prior is the checkpoint that this mark's was folded into, if that is known.
	prior lockstep.Checkpoint
	steps records
}

// add returns a mark for the caller to put the state in, with any memory that an
// old one leaves. In a dispute the old states are the ones that count, so once there
// is no room it is the new marks that have none, and add returns nil.
func (t *recent) add(s *lockstep.Snapshot, needed rules.Step, disputed bool) *mark {
	m := &mark{Snapshot: s}
	if len(t.marks) > 0 {
		m.prior = t.marks[len(t.marks)-1].Checkpoint
	}
	if disputed && len(t.marks) < maxDisputedMarks {
		m.stateless = t.full()
	} else {
		for len(t.marks) > 0 && (t.marks[0].stateless || t.full() || len(t.marks) > spareMarks && t.marks[spareMarks].Step < needed) {
			old := t.marks[0]
			m.saved, m.copied, m.steps = old.saved[:0], old.copied, old.steps[:0]
			t.marks = slices.Delete(t.marks, 0, 1)
		}
	}
	if t.marks = append(t.marks, m); m.stateless {
		return nil
	}
	return m
}

func (t *recent) full() bool {
	n := len(t.marks)
	return n >= spareMarks && (n >= maxMarks || n >= maxCopies && t.marks[0].copied != nil || n*len(t.marks[0].saved) > maxMarkBytes)
}

func (t *recent) addStep(record []byte) {
	if n := len(t.marks); n > 0 {
		t.marks[n-1].steps.add(record)
	}
}

// from returns the marks from the last that is before a step, or else all.
func (t *recent) from(step rules.Step) []*mark {
	first := 0
	for i, m := range t.marks {
		if m.Step < step && !m.stateless {
			first = i
		}
	}
	return t.marks[first:]
}

// records are confirmed steps, each after its size.
type records []byte

func (r *records) add(record []byte) {
	*r = append(binary.AppendUvarint(*r, uint64(len(record))), record...)
}

// take removes the first.
func (r *records) take() []byte {
	size, n := binary.Uvarint(*r)
	record := (*r)[n:][:size:size]
	*r = (*r)[n+len(record):]
	return record
}
