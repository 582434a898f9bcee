package profile

import (
	"context"
	"fmt"
)

const (
	maxBatch = 256
	// maxBatchBytes keeps a batch within what a server takes. A larger write goes alone.
	maxBatchBytes = 1 << 20
	maxRefused    = 1024
)

// waiting is a write in the outbox. Its slices are never changed, so a batch may share them.
type waiting struct {
	Write
	// writer made the write. It is an earlier opening's if the write came from the spool.
	writer WriterID
	// tie is the change that the edit of the whole of the ties was made for.
	tie *Tie
	// saves is, for a checkpoint, the count of changes at its oldest edit.
	saves uint64
	// upkeep marks a write that only stores or removes what is set aside.
	upkeep bool
}

// outbox holds writes until the store has judged them, which it does in order.
type outbox struct {
	writer WriterID
	limit  int
	// wake is notified of anything that the drainer should act on, and changed likewise for the spooler.
	wake, changed chan struct{}

	closed        bool
	overflows     uint64
	writes        []*waiting
	last, settled Ticket
	// spooled is the last ticket that the spool has had, if there is one.
	spooled    Ticket
	lastTie    Ticket
	lastUpkeep Ticket
	// refused has the newest refusals, in the order of their tickets.
	refused []Refusal
	// forgotten is the newest ticket that refused has had no more room for.
	forgotten Ticket
}

func (o *outbox) noteRefused(r Refusal) {
	if len(o.refused) == maxRefused {
		o.forgotten = o.refused[0].Write.Ticket
		o.refused = o.refused[1:]
	}
	o.refused = append(o.refused, r)
}

// batch returns the oldest writes, if they are a writer's, and leaves them where they are.
func (o *outbox) batch(writer WriterID) []Write {
	count, size := 0, 0
	for _, w := range o.writes[:min(len(o.writes), maxBatch)] {
		size += w.size()
		if w.writer != writer || count > 0 && size > maxBatchBytes {
			break
		}
		count++
	}
	return o.oldest(count)
}

func (o *outbox) oldest(count int) []Write {
	writes := make([]Write, count)
	for i := range writes {
		writes[i] = o.writes[i].Write
	}
	return writes
}

// writable says why the outbox takes no write now.
func (o *outbox) writable() error {
	switch {
	case o.closed:
		return ErrClosed
	case len(o.writes) >= o.limit:
		o.overflows++
		return fmt.Errorf("%w: %d writes wait for the store", ErrFull, len(o.writes))
	}
	return nil
}

func (o *outbox) push(w *waiting) Ticket {
	o.last++
	w.Ticket, w.writer = o.last, o.writer
	o.writes = append(o.writes, w)
	o.wakeDrainer()
	return w.Ticket
}

// pushUpkeep needs no room, since it takes the place of a settled write.
func (o *outbox) pushUpkeep(edits []Edit) {
	if len(edits) > 0 {
		o.lastUpkeep = o.push(&waiting{Write: Write{Edits: edits}, upkeep: true})
	}
}

// pop removes the oldest write, which the store has judged.
func (o *outbox) pop() *waiting {
	w := o.writes[0]
	o.writes[0] = nil
	o.writes, o.settled = o.writes[1:], w.Ticket
	notify(o.changed)
	return w
}

func (o *outbox) wakeDrainer() {
	notify(o.wake)
	notify(o.changed)
}

func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Settled reports whether the store has judged a write. If so it is durable, or the error
// is the [Verdict] that refused it.
func (p *Profile) Settled(ticket Ticket) (bool, error) {
	p.replica.mu.Lock()
	defer p.replica.mu.Unlock()
	o := &p.replica.outbox
	if ticket > o.settled {
		return false, nil
	}
	for i := len(o.refused) - 1; i >= 0 && o.refused[i].Write.Ticket >= ticket; i-- {
		if o.refused[i].Write.Ticket == ticket {
			return true, o.refused[i].Verdict
		}
	}
	if ticket != 0 && ticket <= o.forgotten {
		return true, fmt.Errorf("write %d is older than the last %d refusals, and its verdict is forgotten", ticket, maxRefused)
	}
	return true, nil
}

// Wait returns nil once a write is durable, or the [Verdict] that refused it.
func (p *Profile) Wait(ctx context.Context, ticket Ticket) error {
	if err := p.replica.await(ctx, func() bool { return p.replica.outbox.settled >= ticket }); err != nil {
		return fmt.Errorf("%w: %w", ErrUnsaved, err)
	}
	_, err := p.Settled(ticket)
	return err
}

// Waiting returns the writes in the outbox, oldest first. They must not be changed.
func (p *Profile) Waiting() []Write {
	p.replica.mu.Lock()
	defer p.replica.mu.Unlock()
	return p.replica.outbox.oldest(len(p.replica.outbox.writes))
}
