// Package replay stores runs, and plays them again.
//
// A replay is a stream: a header, the setup or the snapshot that the recording
// began on, the confirmed steps with their hashes, snapshots to seek by, and any
// desync reports. A client writes one when its options ask. [Read] needs none of
// the game's code, and a [Player] simulates the run and checks every hash.
//
// Files may come from anyone. docs/replays.md has the format and its limits.
package replay

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/rules"
)

// MaxSize is the size in bytes of the largest replay that can be read.
const MaxSize = 512 << 20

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

	parts []part
}

// part is a chunk that a player reads. It stays packed until then.
type part struct {
	kind tape.Kind
	// step is where it begins, and steps how many it holds.
	step, steps rules.Step
	packed      []byte
}

// Read reads a replay. The error is the reader's, or wraps [ErrNotReplay],
// [ErrFormat] or [ErrDamaged], or [ErrCutOff] if not even the first state is there.
func Read(r io.Reader) (*Replay, error) {
	// The first bytes spare a wrong file from being read whole.
	data := make([]byte, len(tape.Magic)+1)
	n, err := io.ReadFull(r, data)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	if err := checkStart(data[:n]); err != nil {
		return nil, err
	}
	rest, err := io.ReadAll(io.LimitReader(r, MaxSize))
	if err != nil {
		return nil, err
	}
	if len(data)+len(rest) > MaxSize {
		return nil, fmt.Errorf("%w: it is larger than %d MiB", ErrDamaged, MaxSize>>20)
	}
	return parse(tape.Reader{Rest: rest, Offset: len(data)})
}

func parse(chunks tape.Reader) (*Replay, error) {
	r := &Replay{CutOff: true}
	for r.CutOff {
		at := chunks.Offset
		k, payload, err := chunks.Next()
		if errors.Is(err, io.ErrUnexpectedEOF) {
			break
		}
		if err == nil {
			err = r.add(k, payload)
		}
		if err != nil {
			return nil, fmt.Errorf("%w at byte %d: %w", ErrDamaged, at, err)
		}
	}
	switch {
	case len(r.parts) == 0:
		return nil, fmt.Errorf("%w before its first state", ErrCutOff)
	case !r.CutOff && len(chunks.Rest) > 0:
		return nil, fmt.Errorf("%w at byte %d: something follows its end", ErrDamaged, chunks.Offset)
	}
	return r, nil
}

var errPlace = errors.New("a chunk is out of place")

func (r *Replay) add(k tape.Kind, payload []byte) error {
	if (k == tape.KindHeader) != (r.Header.StepRate == 0) {
		return errPlace
	}
	switch k {
	case tape.KindHeader:
		return r.Header.decode(payload)
	case tape.KindSetup, tape.KindJump, tape.KindSeek, tape.KindSteps:
		return r.addPart(k, payload)
	case tape.KindReport:
		var report Report
		err := report.UnmarshalBinary(payload)
		r.Reports = append(r.Reports, report)
		return err
	case tape.KindEnd:
		r.CutOff, r.Ended = false, len(payload) > 0 && payload[0]&tape.EndedByGame != 0
	}
	return nil // a later release may add kinds that an earlier one can do without
}

// addPart reads the number that leads a part: its step, or its count of steps.
func (r *Replay) addPart(k tape.Kind, payload []byte) error {
	number, size := binary.Uvarint(payload)
	if size <= 0 || number > math.MaxInt32 {
		return errUnreadable
	}
	p, first := part{kind: k, step: rules.Step(number), packed: payload[size:]}, len(r.parts) == 0
	if k == tape.KindSteps {
		p.step, p.steps = r.Last, p.step
	}
	switch {
	case k == tape.KindSetup && (!first || p.step != 0), k != tape.KindSetup && k != tape.KindJump && (first || p.step != r.Last):
		return errPlace
	case p.step+p.steps > math.MaxInt32:
		return errUnreadable
	case first:
		r.First = p.step
	}
	r.parts, r.Last = append(r.parts, p), p.step+p.steps
	return nil
}

func checkStart(start []byte) error {
	switch {
	case len(start) == 0:
		return fmt.Errorf("%w: the file is empty", ErrNotReplay)
	case len(start) <= len(tape.Magic) && string(start) == tape.Magic[:len(start)]:
		return fmt.Errorf("%w before its first state", ErrCutOff)
	case bytes.HasPrefix(start, []byte(tape.Magic)) && start[len(tape.Magic)] != tape.Format:
		return fmt.Errorf("%w: it has version %d, and this program reads version %d", ErrFormat, start[len(tape.Magic)], tape.Format)
	case bytes.HasPrefix(start, []byte(tape.Magic)):
		return nil
	case bytes.Contains(start, []byte("coopkit")) && start[0] > '~':
		return fmt.Errorf("%w: it has been copied as text", ErrDamaged)
	}
	return ErrNotReplay
}
