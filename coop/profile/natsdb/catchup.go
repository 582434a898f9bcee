package natsdb

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/coopkit/coopkit/coop/profile"
)

// readAhead is how many records are asked for at once.
const readAhead = 16

// catchUp brings the replica to the log's end. What it has read stays, also if ctx ends.
func (d *DB) catchUp(ctx context.Context) error {
	last, err := d.log.last(ctx)
	if errors.Is(err, errNoRecord) {
		d.replica = &replica{}
		return nil
	}
	if err != nil || last.sequence == d.replica.end && last.id == d.replica.id {
		return err
	}
	start, err := d.startOf(ctx, last)
	if err != nil {
		return err
	}
	// The log has been compacted past this node, or NATS has lost or replaced its end.
	if d.replica.end+1 < start || last.sequence <= d.replica.end {
		d.replica = &replica{}
	}
	fromStart := d.replica.end == 0
	err = d.replay(ctx, max(d.replica.end+1, start), last)
	switch {
	case errors.Is(err, errForked) && !fromStart:
		d.replica = &replica{}
		return errLogMoved
	case errors.Is(err, errNoRecord):
		return d.explainGap(ctx, last)
	}
	return err
}

// startOf returns where the log begins, by the newest record that counts.
func (d *DB) startOf(ctx context.Context, last record) (start sequence, err error) {
	r := last
	for err == nil && r.isVoid() {
		r, err = d.log.read(ctx, r.sequence-1)
	}
	if errors.Is(err, errNoRecord) {
		return 0, d.explainGap(ctx, last)
	}
	return r.start(), err
}

// replay applies the records from next to last.
func (d *DB) replay(ctx context.Context, next sequence, last record) error {
	for next < last.sequence {
		records := make([]record, min(readAhead, last.sequence-next))
		errs := make([]error, len(records))
		var reads sync.WaitGroup
		for i := range records {
			reads.Go(func() { records[i], errs[i] = d.log.read(ctx, next+sequence(i)) })
		}
		reads.Wait()
		for i, r := range records {
			if errs[i] != nil {
				return errs[i]
			}
			if err := d.replica.apply(r); err != nil {
				return err
			}
		}
		next += sequence(len(records))
	}
	return d.replica.apply(last)
}

// explainGap tells a record that is lost from one that another node may just have compacted.
func (d *DB) explainGap(ctx context.Context, before record) error {
	now, err := d.log.last(ctx)
	switch {
	case err != nil:
		return err
	case now.sequence != before.sequence:
		return errLogMoved
	}
	return fmt.Errorf("%w: the NATS stream %s lacks a message before %d", profile.ErrDamaged, d.log.stream, before.sequence)
}
