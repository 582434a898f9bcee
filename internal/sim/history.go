package sim

import (
	"encoding/binary"
	"slices"

	"github.com/coopkit/coopkit/lockstep"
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
	// leastMarks are kept however large, so that the disputed one outlasts a slow verdict.
	leastMarks = 4
)

// History is a run's last few hashed states, and the steps since the oldest.
type History struct {
	marks []*Mark
}

// Mark is a hashed state, saved or copied, and the steps from it to the next mark.
type Mark struct {
	// Snapshot lacks the state. [Game.Restorable] adds it.
	*lockstep.Snapshot
	// Stateless marks keep only their hash and their steps.
	Stateless bool
	// Prior is the checkpoint that this mark's was folded into, if that is known.
	Prior lockstep.Checkpoint
	Steps Records

	saved  []byte
	copied *State
}

// add returns a mark for the caller to put the state in, with any memory that an
// old one leaves. In a dispute the old states are the ones that count, so once there
// is no room it is the new marks that have none.
func (h *History) add(s *lockstep.Snapshot, needed rules.Step, disputed bool) *Mark {
	m := &Mark{Snapshot: s}
	if len(h.marks) > 0 {
		m.Prior = h.marks[len(h.marks)-1].Checkpoint
	}
	if disputed && len(h.marks) < maxDisputedMarks {
		m.Stateless = h.full()
	} else {
		for h.canSpareOldest(needed) {
			old := h.marks[0]
			m.saved, m.copied = old.saved[:0], old.copied
			m.Steps = old.Steps[:0]
			h.marks = slices.Delete(h.marks, 0, 1)
		}
	}
	h.marks = append(h.marks, m)
	return m
}

func (h *History) canSpareOldest(needed rules.Step) bool {
	if len(h.marks) == 0 {
		return false
	}
	superseded := len(h.marks) > spareMarks && h.marks[spareMarks].Step < needed
	return superseded || h.marks[0].Stateless || h.full()
}

func (h *History) full() bool {
	n := len(h.marks)
	if n < leastMarks {
		return false
	}
	tooManyCopies := n >= maxCopies && h.marks[0].copied != nil
	return n >= maxMarks || tooManyCopies || n*len(h.marks[0].saved) > maxMarkBytes
}

// AddStep keeps a confirmed step's record.
func (h *History) AddStep(record []byte) {
	if n := len(h.marks); n > 0 {
		h.marks[n-1].Steps.Add(record)
	}
}

// From returns the marks from the last that is before a step, or else all.
func (h *History) From(step rules.Step) []*Mark {
	first := 0
	for i, m := range h.marks {
		if m.Step < step && !m.Stateless {
			first = i
		}
	}
	return h.marks[first:]
}

// Records are confirmed steps, each after its size.
type Records []byte

// Add appends one.
func (r *Records) Add(record []byte) {
	*r = append(binary.AppendUvarint(*r, uint64(len(record))), record...)
}

// Take removes the first.
func (r *Records) Take() []byte {
	size, n := binary.Uvarint(*r)
	record := (*r)[n:][:size:size]
	*r = (*r)[n+len(record):]
	return record
}
