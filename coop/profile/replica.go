package profile

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// standing says how far a view can be believed. Coins are spent only from one that is current.
type standing uint8

const (
	current standing = iota
	// contradicted says that the store has refused, or had already, a write that the view allowed.
	contradicted
	// superseded says that another writer has the lease.
	superseded
)

// replica is the profile in memory: the store's last snapshot, with the writes that the store
// has yet to take. The game calls it through [Profile], and the [drainer] from its goroutine.
type replica struct {
	writer WriterID
	// stopped is closed when the drainer has ended, so that no wait can be over any more.
	stopped chan struct{}

	// mu is never held during a call of the store or of the game. Methods take it themselves,
	// unless their names end in Locked.
	mu sync.Mutex
	// view is empty until warm, but for the keys that were posted meanwhile.
	view     *view
	standing standing
	// asked counts the requests for a warming, and warmed those that are met.
	asked, warmed uint64
	outbox        outbox
	unsaved       unsaved
	setAside      setAside
	events        events
	// counts are those of [Stats] that no other field keeps.
	counts Stats
	// failure is how the drainer's last round failed, if it did.
	failure error
	// moved is closed and replaced when a wait may be over.
	moved chan struct{}
}

func newReplica(options Options) *replica {
	empty, _ := newView(&Snapshot{}) // it has nothing that could be damaged
	writer := newWriter()
	return &replica{
		writer: writer, view: empty, asked: 1,
		stopped: make(chan struct{}), moved: make(chan struct{}),
		outbox:  outbox{writer: writer, limit: options.Outbox, wake: make(chan struct{}, 1), changed: make(chan struct{}, 1)},
		unsaved: unsaved{interval: options.Checkpoint},
	}
}

func (r *replica) warmLocked() bool { return r.warmed > 0 }

// read calls look under the lock. It reports whether the view is warm, and raises [ColdRead] if not.
func (r *replica) read(what string, look func(*view)) (warm bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	look(r.view)
	return r.noteReadLocked(what)
}

func (r *replica) noteReadLocked(what string) (warm bool) {
	if !r.warmLocked() {
		r.events.coldRead(what)
	}
	return r.warmLocked()
}

// refresh asks for a warming, and returns what warmed will be once it is done.
func (r *replica) refresh() uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.asked++
	r.outbox.wakeDrainer()
	return r.asked
}

func (r *replica) warm(ctx context.Context) error {
	asked := r.refresh()
	return r.await(ctx, func() bool { return r.warmed >= asked })
}

// flush waits until the store has judged all that was written so far.
func (r *replica) flush(ctx context.Context) error {
	r.mu.Lock()
	// The drainer takes the checkpoint, so that many calls on a stalled store queue only one.
	if len(r.unsaved.edits) > 0 {
		r.unsaved.due = time.Now()
		r.outbox.wakeDrainer()
	}
	last, saves := r.outbox.last, r.unsaved.saves
	r.mu.Unlock()
	err := r.await(ctx, func() bool {
		return r.outbox.settled >= max(last, r.outbox.lastUpkeep) && r.unsaved.savedThrough(saves, &r.outbox)
	})
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnsaved, err)
	}
	return nil
}

// close refuses further writes, and takes the last checkpoint.
func (r *replica) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outbox.closed = true
	r.unsaved.checkpoint(&r.outbox)
}

// await waits until done, which is called under the lock.
func (r *replica) await(ctx context.Context, done func() bool) error {
	var ended error
	for {
		r.mu.Lock()
		over, moved, failure := done(), r.moved, r.failure
		r.mu.Unlock()
		switch {
		case over:
			return nil
		case ended != nil && failure != nil:
			return fmt.Errorf("%w, after: %w", ended, failure)
		case ended != nil:
			return ended
		}
		select {
		case <-moved:
		case <-ctx.Done():
			ended = ctx.Err()
		case <-r.stopped:
			ended = ErrClosed
		}
	}
}

func (r *replica) wakeWaitersLocked() {
	close(r.moved)
	r.moved = make(chan struct{})
}

// stale reports whether a warming is wanted, and returns the count to give to reload.
func (r *replica) stale() (asked uint64, stale bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.asked, r.asked > r.warmed
}

// sender returns the writer that needs the lease: that of the oldest write, or else this opening's.
func (r *replica) sender() (writer WriterID, hasWrites bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.outbox.writes) == 0 {
		return r.writer, false
	}
	return r.outbox.writes[0].writer, true
}

// nextBatch takes a checkpoint if one is due, and returns the writes to send.
func (r *replica) nextBatch(writer WriterID, now time.Time) []Write {
	r.mu.Lock()
	defer r.mu.Unlock()
	// While the last checkpoint waits no other is taken, or a failing store would fill the outbox.
	if r.unsaved.isDue(now) && r.unsaved.ticket <= r.outbox.settled {
		r.unsaved.checkpoint(&r.outbox)
	}
	return r.outbox.batch(writer)
}

// accept settles a batch, unless the verdicts contradict the view. Then the caller owes a
// reload with them, so that the game hears of it only with the view put right.
func (r *replica) accept(batch []Write, verdicts []Verdict) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, verdict := range verdicts {
		if verdict != Applied && batch[i].Crew == nil {
			r.standing = contradicted
			return false
		}
	}
	r.settleLocked(verdicts)
	return true
}

// reload replaces the view with the store's and what still waits, and in the same instant
// settles the verdicts. The snapshot was loaded under the writer's lease.
func (r *replica) reload(snapshot *Snapshot, writer WriterID, asked uint64, verdicts []Verdict) error {
	v, err := newView(snapshot)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.settleLocked(verdicts)
	for _, w := range r.outbox.writes {
		if w.writer != writer || w.Ticket > snapshot.Judged {
			v.replay(w)
		}
	}
	r.unsaved.replay(v)
	r.setAside.load(v)
	if r.standing == superseded {
		r.events.raise(Event{Kind: LeaseRegained})
	}
	r.view, r.warmed = v, asked
	r.standing = current
	r.events.raise(Event{Kind: Warmed})
	return nil
}

// settleLocked removes the writes that the store has judged, and tells the game.
func (r *replica) settleLocked(verdicts []Verdict) {
	// Whoever waits for this round must find the store well again. A load alone does not
	// show that while writes are left.
	if len(verdicts) > 0 || len(r.outbox.writes) == 0 {
		r.recoverLocked()
	}
	var durable Ticket
	for _, verdict := range verdicts {
		w := r.outbox.pop()
		if verdict.refuses() {
			r.refuseLocked(w, verdict)
			continue
		}
		durable = w.Ticket
		r.counts.Settled++
		r.outbox.pushUpkeep(r.setAside.remove(w.Row.Key))
	}
	if durable != 0 {
		r.events.raise(Event{Kind: Durable, Ticket: durable})
	}
	r.wakeWaitersLocked()
}

func (r *replica) recoverLocked() {
	if r.counts.Failing {
		r.counts.Failing, r.failure = false, nil
		r.events.raise(Event{Kind: StoreRecovered})
	}
}

func isLeaseLost(err error) bool { return errors.Is(err, ErrSuperseded) || errors.Is(err, ErrInUse) }

// report tells the game how a round went, and returns when the next is due, if ever.
func (r *replica) report(err error, now time.Time) time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case err == nil:
		r.recoverLocked()
	case isLeaseLost(err):
		r.recoverLocked()
		if r.standing != superseded {
			r.standing = superseded
			r.asked++
			r.counts.LeasesLost++
			r.events.raise(Event{Kind: LeaseLost, Err: err})
		}
	default:
		r.counts.Failures++
		if !r.counts.Failing {
			r.counts.Failing = true
			r.events.raise(Event{Kind: StoreFailing, Err: err})
		}
	}
	r.failure = err
	if err != nil {
		r.wakeWaitersLocked()
	}
	if len(r.outbox.writes) > 0 {
		return now
	}
	return r.unsaved.due
}
