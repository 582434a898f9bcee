package replay

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"sort"

	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/rules"
)

// Replay is a file that has been read and found whole, as far as it goes.
type Replay struct {
	Header Header
	// First and Last are the steps simulated where the recording begins and ends.
	First, Last rules.Step
	// Ended says that the game ended the run on the last step.
	Ended bool
	// CutOff says that the recording was never closed, as after a crash.
	CutOff bool
	// Reports are the run's desyncs. Only a run with healing has more than one.
	Reports []Report

	format byte
	// chunks are the file's whole ones. A player walks them, since a list of them could be
	// many times larger than the file.
	chunks []byte
	// start is the offset of the first state.
	start int
	// snapshots are those that a seek can start from, in the order of both step and offset.
	snapshots []snapshotAt
}

type snapshotAt struct {
	step   rules.Step
	offset uint32
}

// chunk is a snapshot or some steps. It stays packed until a player needs it.
type chunk struct {
	kind tape.Kind
	// number is a snapshot's step, or a count of steps.
	number rules.Step
	packed []byte
}

func isSnapshot(k tape.Kind) bool {
	return k == tape.KindSetup || k == tape.KindJump || k == tape.KindSeek
}

func decodeChunk(k tape.Kind, payload []byte) (chunk, error) {
	number, size := binary.Uvarint(payload)
	if size <= 0 || number > math.MaxInt32 {
		return chunk{}, errUnreadable
	}
	return chunk{kind: k, number: rules.Step(number), packed: payload[size:]}, nil
}

// chunkAt returns the chunk at an offset, and the offset of the next. For a kind that a
// player skips, it returns the zero chunk.
func (r *Replay) chunkAt(offset int) (c chunk, next int) {
	k, payload, size := tape.Split(r.chunks[offset:])
	if k == tape.KindSteps || isSnapshot(k) {
		c, _ = decodeChunk(k, payload) // Read has checked it
	}
	return c, offset + size
}

// snapshotBefore returns the offset of the file's last snapshot up to a step, or else of its first.
func (r *Replay) snapshotBefore(step rules.Step) int {
	after := sort.Search(len(r.snapshots), func(i int) bool { return r.snapshots[i].step > step })
	if after == 0 {
		return r.start
	}
	return int(r.snapshots[after-1].offset)
}

// fingerprint stands in for the run id of a file that has none. It is never zero.
func (r *Replay) fingerprint() uint64 {
	_, next := r.chunkAt(r.start)
	sum := sha256.Sum256(r.chunks[:next])
	return binary.LittleEndian.Uint64(sum[:]) | 1
}
