package profile

import (
	"context"
	"fmt"
)

const (
	maxBatch   = 256
	maxRefused = 1024
)

// waiting is a write in the outbox. Its slices are never changed, so a batch may share them.
type waiting struct {
	Write
	// tie is the change that the edit of the whole of the ties was made for.
	tie *Tie
	// saves is, for a checkpoint, the count of changes at its oldest edit.
	saves uint64
	// upkeep marks a write that only stores or removes what is set aside.
	upkeep bool
}

// outbox holds writes until the store has judged them, which it does in order.
type outbox struct {
	writes        []*waiting
	last, settled Ticket
	lastTie       Ticket
	lastUpkeep    Ticket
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

// batch returns the oldest writes, and leaves them where they are.
func (o *outbox) batch() []Write {
	batch := make([]Write, min(len(o.writes), maxBatch))
	for i := range batch {
		batch[i] = o.writes[i].Write
	}
	return batch
}

// writable says why the outbox takes no write now.
func (p *Profile) writable() error {
	switch {
	case p.closed:
		return ErrClosed
	case len(p.outbox.writes) >= p.options.Outbox:
		p.stats.Overflows++
		return fmt.Errorf("%w: %d writes wait for the store", ErrFull, len(p.outbox.writes))
	}
	return nil
}

func (p *Profile) enqueue(w *waiting) Ticket {
	p.outbox.last++
	w.Ticket = p.outbox.last
	p.outbox.writes = append(p.outbox.writes, w)
	p.rouse()
	return w.Ticket
}

// settle removes the writes that the store has judged, and tells the game.
func (p *Profile) settle(verdicts []Verdict) {
	o := &p.outbox
	// Whoever waits for this round must find the store well again. A load alone does not
	// show that while writes are left.
	if len(verdicts) > 0 || len(o.writes) == 0 {
		p.recovered()
	}
	var durable Ticket
	for i, verdict := range verdicts {
		w := o.writes[i]
		o.writes[i], o.settled = nil, w.Ticket
		if verdict.refuses() {
			p.refuse(w, verdict)
			continue
		}
		durable = w.Ticket
		p.stats.Settled++
		p.enqueueUpkeep(p.setAside.remove(w.Row.Key))
	}
	o.writes = o.writes[len(verdicts):]
	if durable != 0 {
		p.raise(Event{Kind: Durable, Ticket: durable})
	}
	p.announce()
}

// Settled reports whether the store has judged a write. If so it is durable, or the error
// is the [Verdict] that refused it.
func (p *Profile) Settled(ticket Ticket) (bool, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	o := &p.outbox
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
	if err := p.await(ctx, func() bool { return p.outbox.settled >= ticket }); err != nil {
		return fmt.Errorf("%w: %w", ErrUnsaved, err)
	}
	_, err := p.Settled(ticket)
	return err
}

// Waiting returns the writes in the outbox, oldest first. They must not be changed.
func (p *Profile) Waiting() []Write {
	p.mu.Lock()
	defer p.mu.Unlock()
	writes := make([]Write, len(p.outbox.writes))
	for i, w := range p.outbox.writes {
		writes[i] = w.Write
	}
	return writes
}
