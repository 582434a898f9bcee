package replay

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/coopkit/coopkit/internal/tape"
)

// reportAllowance is the memory that a file's reports may take beyond the file's own size,
// their texts apart. It is enough for 7,000 of the longest that the kit writes.
const reportAllowance = 16 << 20

var (
	errPlace   = errors.New("a chunk is out of place")
	errReports = errors.New("its desync reports would take more memory than a file of its size may")
)

// parser fills in a replay, a chunk at a time.
type parser struct {
	*Replay

	// reportBudget is the memory that is left for reports. An empty field is one byte in
	// the file, and 48 in memory.
	reportBudget int
}

func damagedAt(offset int, err error) error {
	return fmt.Errorf("%w at byte %d: %w", ErrDamaged, startSize+offset, err)
}

func parse(format byte, data []byte) (*Replay, error) {
	found, err := scan(data)
	if err != nil {
		return nil, err
	}
	p := parser{reportBudget: len(data) + reportAllowance}
	if found.reports > p.reportBudget/reportSize {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, errReports)
	}
	p.reportBudget -= found.reports * reportSize
	p.Replay = &Replay{
		CutOff:    true,
		format:    format,
		Reports:   slices.Grow([]Report(nil), found.reports),
		chunks:    data[:found.size:found.size],
		snapshots: make([]snapshotAt, 0, found.snapshots),
	}
	for offset := 0; offset < found.size; {
		k, payload, size := tape.Split(data[offset:])
		if err := p.add(offset, k, payload); err != nil {
			return nil, damagedAt(offset, err)
		}
		offset += size
	}
	switch {
	case len(p.snapshots) == 0:
		return nil, fmt.Errorf("%w before its first state", ErrCutOff)
	case !p.CutOff && found.size < len(data):
		return nil, damagedAt(found.size, errors.New("something follows its end"))
	}
	return p.Replay, nil
}

// contents are the size of a file's whole chunks and their counts, so that each list is
// allocated only once.
type contents struct{ size, snapshots, reports int }

// scan checks the sums, up to the end or to where the file is cut off.
func scan(data []byte) (found contents, err error) {
	chunks := tape.Reader{Rest: data}
	for {
		k, err := chunks.Next()
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return found, nil
		}
		if err != nil {
			return found, damagedAt(found.size, err)
		}
		found.size = len(data) - len(chunks.Rest)
		switch {
		case isSnapshot(k):
			found.snapshots++
		case k == tape.KindReport:
			found.reports++
		case k == tape.KindEnd:
			return found, nil
		}
	}
}

func (p *parser) add(offset int, k tape.Kind, payload []byte) error {
	if first := offset == 0; first != (k == tape.KindHeader) {
		return errPlace
	}
	switch k {
	case tape.KindHeader:
		return p.Header.decode(payload)
	case tape.KindSetup, tape.KindJump, tape.KindSeek, tape.KindSteps:
		c, err := decodeChunk(k, payload)
		if err != nil {
			return err
		}
		if k == tape.KindSteps {
			return p.addSteps(c)
		}
		return p.addSnapshot(offset, c)
	case tape.KindReport:
		return p.addReport(payload)
	case tape.KindEnd:
		p.CutOff, p.Ended = false, len(payload) > 0 && payload[0]&tape.EndedByGame != 0
	}
	return nil // a later release may add kinds that an earlier one can do without
}

func (p *parser) addSteps(steps chunk) error {
	if len(p.snapshots) == 0 {
		return errPlace
	}
	p.Last += steps.number
	if p.Last > math.MaxInt32 {
		return errUnreadable
	}
	return nil
}

func (p *parser) addSnapshot(offset int, snapshot chunk) error {
	step, first := snapshot.number, len(p.snapshots) == 0
	lateSetup := snapshot.kind == tape.KindSetup && (!first || step != 0)
	straySeek := snapshot.kind == tape.KindSeek && (first || step != p.Last)
	if lateSetup || straySeek {
		return errPlace
	}
	if first {
		p.First, p.start = step, offset
	}
	p.Last = step
	// After a jump back, no seek starts from the snapshots that it has undone.
	for len(p.snapshots) > 0 && p.snapshots[len(p.snapshots)-1].step >= step {
		p.snapshots = p.snapshots[:len(p.snapshots)-1]
	}
	p.snapshots = append(p.snapshots, snapshotAt{step, uint32(offset)})
	return nil
}

// The sizes in memory of a report's parts.
const (
	reportSize     = int(unsafe.Sizeof(Report{}))
	claimSize      = int(unsafe.Sizeof(Claim{}))
	comparisonSize = int(unsafe.Sizeof(Comparison{}))
	fieldSize      = int(unsafe.Sizeof(Field{}))
)

func (p *parser) addReport(payload []byte) error {
	p.Reports = append(p.Reports, Report{})
	report := &p.Reports[len(p.Reports)-1]
	if err := report.UnmarshalBinary(payload); err != nil {
		return err
	}
	p.reportBudget -= len(report.Claims) * claimSize
	if c := report.Comparison; c != nil {
		p.reportBudget -= comparisonSize + len(c.Fields)*fieldSize
	}
	if p.reportBudget < 0 {
		return errReports
	}
	return nil
}
