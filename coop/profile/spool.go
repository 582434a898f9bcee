package profile

import (
	"context"
	"encoding/binary"
	"fmt"
	"sync"
	"time"

	"github.com/coopkit/coopkit/coop/profile/internal/wire"
)

// Spool keeps a profile's outbox on the player's machine while the store is elsewhere. One
// open profile uses it at a time. Package kv has one.
type Spool interface {
	// Read returns the records, in the order of their tickets.
	Read(ctx context.Context) ([][]byte, error)
	// Update writes records, and removes those that are nil: all or none, and durably.
	Update(ctx context.Context, records map[Ticket][]byte) error
}

const (
	spoolFormat = 1
	// spoolInterval is the longest that a change of Save waits for the spool.
	spoolInterval = time.Second
)

// The kinds of a spool's record.
const (
	plainRecord = iota
	upkeepRecord
	tieRecord
)

func (w *waiting) record() []byte {
	b := append(binary.AppendUvarint(nil, spoolFormat), w.writer[:]...)
	switch {
	case w.upkeep:
		b = append(b, upkeepRecord)
	case w.tie != nil:
		b = append(b, tieRecord, byte(w.tie.Kind))
		b = wire.Text(append(b, w.tie.Player[:]...), w.tie.Name)
	default:
		b = append(b, plainRecord)
	}
	return AppendWrite(b, &w.Write)
}

func parseRecord(record []byte) (w *waiting, err error) {
	r := &wire.Reader{Rest: record}
	format := r.Uint()
	if format > spoolFormat {
		return nil, fmt.Errorf("%w: an unsent write has format %d, and this build reads %d", ErrNewer, format, spoolFormat)
	}
	w = &waiting{}
	r.Fill(w.writer[:])
	switch r.Byte() {
	case plainRecord:
	case upkeepRecord:
		w.upkeep = true
	case tieRecord:
		w.tie = &Tie{Kind: TieKind(r.Byte())}
		r.Fill(w.tie.Player[:])
		w.tie.Name = r.Text()
	default:
		r.Fail()
	}
	w.Write, err = ParseWrite(r.Rest)
	if err != nil || format == 0 || w.Check() != nil {
		return nil, fmt.Errorf("%w: an unsent write cannot be read", ErrDamaged)
	}
	return w, nil
}

// spooler keeps a spool in step with the outbox. A write is sent only once the spool has it,
// and always under the writer that made it. The store knows a write by its writer and ticket,
// so one that a later opening sends again lands once.
//
// A nil spooler keeps nothing.
type spooler struct {
	spool   Spool
	replica *replica

	// mu is held through a call of the spool, and taken before the replica's.
	mu sync.Mutex
	// The spool has no ticket up to removed, and none above highest.
	removed, highest Ticket
	// saves is the count of the changes of Save that the spool has.
	saves uint64
	// holder is the writer that has asked for the lease and is not released, or zero. It is
	// kept as an empty write of ticket 0, so that the next opening can release one that died.
	holder WriterID
}

// newSpooler puts what earlier openings left into the outbox of a new replica.
func newSpooler(ctx context.Context, spool Spool, r *replica) (*spooler, error) {
	if spool == nil {
		return nil, nil
	}
	records, err := spool.Read(ctx)
	if err != nil {
		return nil, err
	}
	s := &spooler{spool: spool, replica: r}
	r.counts.HasSpool = true
	o := &r.outbox
	for _, record := range records {
		w, err := parseRecord(record)
		if err != nil {
			return nil, err
		}
		if w.Ticket == 0 {
			s.holder = w.writer
			continue
		}
		if len(o.writes) == 0 {
			o.settled, o.last = w.Ticket-1, w.Ticket-1
		}
		if w.Ticket != o.last+1 {
			return nil, fmt.Errorf("%w: the unsent write %d is missing", ErrDamaged, o.last+1)
		}
		o.writes, o.last = append(o.writes, w), w.Ticket
		if w.Row.Key != "" {
			r.view.digests.add(w.Row.Key.Digest())
		}
	}
	o.spooled = o.last
	s.removed, s.highest = o.settled, o.last
	return s, nil
}

// noteHolder is called by the drainer alone.
func (s *spooler) noteHolder(ctx context.Context, writer WriterID) error {
	if s == nil || s.holder == writer {
		return nil
	}
	var record []byte
	if writer != (WriterID{}) {
		record = (&waiting{writer: writer}).record()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.spool.Update(ctx, map[Ticket][]byte{0: record}); err != nil {
		return fmt.Errorf("keeping unsent writes: %w", err)
	}
	s.holder = writer
	return nil
}

// run spools until ctx ends. It is apart from the drainer, which a dead network holds up.
func (s *spooler) run(ctx context.Context, interval time.Duration) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	failing := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.replica.outbox.changed:
		case <-ticker.C:
		}
		err := s.sync(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.replica.spoolFailed(err)
		}
		failing = err != nil
	}
}

// sync returns once the spool has all that waits, and nothing that is settled.
func (s *spooler) sync(ctx context.Context) error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.replica.toSpool()
	if next.settled == s.removed && next.last == next.spooled && next.saves == s.saves {
		return nil
	}
	records := map[Ticket][]byte{}
	for ticket := s.removed + 1; ticket <= next.settled; ticket++ {
		records[ticket] = nil
	}
	if s.highest > next.last {
		records[s.highest] = nil
	}
	for _, w := range next.writes {
		records[w.Ticket] = w.record()
		s.highest = max(s.highest, w.Ticket) // also if the call fails, since it may take effect
	}
	if err := s.spool.Update(ctx, records); err != nil {
		return fmt.Errorf("keeping unsent writes: %w", err)
	}
	s.removed, s.saves = next.settled, next.saves
	s.replica.noteSpooled(next.last)
	return nil
}

// spoolState is the outbox at one instant, with copies of the writes that the spool lacks.
type spoolState struct {
	settled, spooled, last Ticket
	saves                  uint64
	writes                 []waiting
}

// toSpool gives the unsaved edits the next ticket, until a real write takes it. A checkpoint
// for each interval would fill the outbox while the store is away.
func (r *replica) toSpool() spoolState {
	r.mu.Lock()
	defer r.mu.Unlock()
	o := &r.outbox
	state := spoolState{settled: o.settled, spooled: o.spooled, last: o.last, saves: r.unsaved.saves}
	for _, w := range o.writes[o.spooled-o.settled:] {
		state.writes = append(state.writes, *w)
	}
	if len(r.unsaved.edits) > 0 {
		draft := Write{Ticket: o.last + 1, Edits: r.unsaved.folded()}
		state.writes = append(state.writes, waiting{Write: draft, writer: r.writer})
	}
	return state
}

func (r *replica) noteSpooled(last Ticket) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outbox.spooled = last
}

func (r *replica) spoolFailed(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.counts.Failures++
	r.counts.Failing = true
	r.events.raise(Event{Kind: StoreFailing, Err: err})
}
