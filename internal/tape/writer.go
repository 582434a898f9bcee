package tape

import (
	"encoding"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/internal/pack"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// Snapshots to seek by are spaced to take about seekBudget bytes a second, and are from
// closestSeek to farthestSeek seconds apart.
const (
	seekBudget                = 150
	closestSeek, farthestSeek = 20, 600
)

// Writer writes a replay as its run goes, a second at a time. It starts with
// [Writer.Setup] or [Writer.Jump].
//
// After the first error it writes nothing more, and [Writer.Err] says why.
type Writer struct {
	// Hurried leaves what is over 64 KiB uncompressed, so as not to hold up the caller.
	Hurried bool

	out      io.Writer
	stepRate rules.Step
	chunks   chunkWriter
	// start is the beginning of the file, until the first state goes with it.
	start []byte
	err   error

	step, seekAt rules.Step
	// entries holds the last count steps, which are yet to be written.
	entries []byte
	count   rules.Step
}

// NewWriter returns a writer that gives out whole chunks.
func NewWriter[Header any](out io.Writer, stepRate int, h Header) *Writer {
	w := &Writer{out: out, stepRate: rules.Step(stepRate)}
	w.start = w.chunks.append(append([]byte(Magic), Format), KindHeader, Encode(h))
	return w
}

// Setup begins the replay with what the game's New was given, and the snapshot of
// step 0, which needs its StateHash and no State.
func (w *Writer) Setup(seed uint64, settings []byte, s *lockstep.Snapshot) {
	body, _ := s.AppendBinary(nil) // it never fails
	w.writePacked(KindSetup, 0, Encode(Setup{seed, settings, body}))
	w.seekAt = closestSeek * w.stepRate
}

// Jump adds a snapshot that the run begins on, or goes on from.
func (w *Writer) Jump(s *lockstep.Snapshot) { w.snapshot(KindJump, s) }

// WantsSeek reports whether it is time for [Writer.Seek].
func (w *Writer) WantsSeek() bool { return w.step >= w.seekAt && w.err == nil }

// Seek adds a snapshot of the present step, to seek by.
func (w *Writer) Seek(s *lockstep.Snapshot) { w.snapshot(KindSeek, s) }

func (w *Writer) snapshot(k Kind, s *lockstep.Snapshot) {
	w.Flush()
	body, _ := s.AppendBinary(nil) // it never fails
	if len(body) > MaxSnapshot && w.err == nil {
		w.err = fmt.Errorf("a snapshot for a replay is larger than %d MiB", MaxSnapshot>>20)
	}
	size := w.writePacked(k, s.Step, body)
	w.step = s.Step
	w.seekAt = s.Step + rules.Step(min(farthestSeek, max(closestSeek, size/seekBudget)))*w.stepRate
}

// Step adds the record of a confirmed step.
func (w *Writer) Step(record []byte) {
	// A step's hash follows it, and belongs in the same chunk.
	if w.count >= w.stepRate || len(w.entries) >= MaxSteps/2 {
		w.Flush()
	}
	w.entries = append(binary.AppendUvarint(w.entries, uint64(len(record))+1), record...)
	w.count++
	w.step++
}

// Hash adds the run's hash after the last step.
func (w *Writer) Hash(hash rules.Hash) {
	w.entries = binary.LittleEndian.AppendUint64(append(w.entries, 0), uint64(hash))
}

// Report adds a desync report.
func (w *Writer) Report(r encoding.BinaryMarshaler) {
	w.Flush()
	payload, _ := r.MarshalBinary() // it never fails
	w.write(KindReport, payload)
}

// End writes the rest, and says whether the game ended the run.
func (w *Writer) End(ended bool) {
	w.Flush()
	var flags byte
	if ended {
		flags = EndedByGame
	}
	w.write(KindEnd, []byte{flags})
}

// Err returns the first error.
func (w *Writer) Err() error { return w.err }

// Flush writes the steps that wait. Do not call it between a step and its hash.
func (w *Writer) Flush() {
	if w.count > 0 {
		w.writePacked(KindSteps, w.count, w.entries)
	}
	w.entries, w.count = w.entries[:0], 0
}

func (w *Writer) writePacked(k Kind, number rules.Step, plain []byte) (size int) {
	payload := binary.AppendUvarint(nil, uint64(number))
	if w.Hurried && len(plain) > 64<<10 {
		payload = append(append(payload, pack.Plain), plain...)
	} else {
		payload = pack.Append(payload, plain)
	}
	w.write(k, payload)
	return len(payload)
}

func (w *Writer) write(k Kind, payload []byte) {
	if w.err == nil {
		_, w.err = w.out.Write(w.chunks.append(w.start, k, payload))
		w.start = nil
	}
}

// Encode returns the CBOR of a header, a setup or a report.
func Encode[T any](plainData T) []byte {
	data, err := cbor.Marshal(plainData)
	if err != nil {
		panic(err) // every field has a CBOR form
	}
	return data
}
