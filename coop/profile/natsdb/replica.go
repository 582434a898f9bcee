package natsdb

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/btree"

	"github.com/coopkit/coopkit/coop/profile"
)

const (
	// recordCost is what a message counts for beside its bytes, since a starting node asks for each.
	recordCost = 4 << 10
	// slack is how far the log may outgrow twice its rows.
	slack = 4 << 20
	// compactionStep is about the most bytes of rows that one step copies.
	compactionStep = 256 << 10
)

var errForked = fmt.Errorf("%w: a message in NATS does not follow the one before it", profile.ErrDamaged)

// replica is the rows that the log has made so far. The zero value has read nothing.
type replica struct {
	rows btree.Map[string, row]
	// end and id are those of the last record.
	end sequence
	id  recordID
	// spans are the transactions from the floor on, finished or not, oldest first.
	spans []span
	// open has the changes of a transaction whose last part has yet to come.
	open []byte
	// openedAt is when open last grew.
	openedAt time.Time
	// rowBytes and logBytes say when compaction is due.
	rowBytes, logBytes int64
}

type row struct {
	value []byte
	// writtenAt is the start of the transaction that last wrote it.
	writtenAt sequence
}

// span is one transaction's stretch of the log.
type span struct {
	start sequence
	bytes int64
	keys  []string
}

// floor is zero while the log is empty.
func (r *replica) floor() sequence {
	if len(r.spans) == 0 {
		return 0
	}
	return r.spans[0].start
}

// apply takes the next record, or changes nothing and fails.
func (r *replica) apply(rec record) error {
	if rec.isVoid() {
		r.end, r.id = rec.sequence, rec.id
		return nil
	}
	if r.end != 0 && rec.previous != r.id || !rec.first && len(r.spans) == 0 {
		return errForked
	}
	changes := rec.changes
	if !rec.first {
		changes = append(r.open, changes...)
	}
	if rec.last && !eachChange(changes, func(_, _ []byte) {}) {
		return damaged(rec.sequence)
	}
	r.end, r.id = rec.sequence, rec.id
	if rec.first {
		r.spans = append(r.spans, span{start: rec.sequence})
	}
	current := &r.spans[len(r.spans)-1]
	cost := int64(recordCost + len(rec.changes))
	current.bytes += cost
	r.logBytes += cost
	if !rec.last {
		r.open, r.openedAt = changes, time.Now()
		if rec.first {
			r.open = bytes.Clone(changes) // the next part is appended to it
		}
		return nil
	}
	r.open = nil
	eachChange(changes, func(key, value []byte) { r.set(current, string(key), value) })
	for r.spans[0].start < rec.floor && len(r.spans) > 1 {
		r.logBytes -= r.spans[0].bytes
		r.spans[0] = span{}
		r.spans = r.spans[1:]
	}
	return nil
}

func (r *replica) set(by *span, key string, value []byte) {
	var old row
	var existed bool
	if len(value) == 0 {
		old, existed = r.rows.Delete(key)
	} else {
		// A copy, or one small row would keep its whole message in memory.
		old, existed = r.rows.Set(key, row{bytes.Clone(value), by.start})
		by.keys = append(by.keys, key)
		r.rowBytes += int64(len(key) + len(value))
	}
	if existed {
		r.rowBytes -= int64(len(key) + len(old.value))
	}
}

func (r *replica) isBloated() bool { return len(r.spans) > 1 && r.logBytes > 2*r.rowBytes+slack }

// oldest returns rows that the oldest transactions still hold, and the floor once those are copied.
func (r *replica) oldest() (changes []byte, floor sequence) {
	for i := range len(r.spans) - 1 {
		s := &r.spans[i]
		// What is dead is not looked at again, since a large transaction takes many steps.
		for len(s.keys) > 0 && r.valueFrom(s, s.keys[0]) == nil {
			s.keys = s.keys[1:]
		}
		for _, key := range s.keys {
			if len(changes) >= compactionStep {
				return changes, s.start
			}
			if value := r.valueFrom(s, key); value != nil {
				changes = appendChange(changes, key, value)
			}
		}
	}
	return changes, r.spans[len(r.spans)-1].start
}

// valueFrom returns nil for a row that a later transaction has replaced or deleted.
func (r *replica) valueFrom(s *span, key string) []byte {
	if row, _ := r.rows.Get(key); row.writtenAt == s.start {
		return row.value
	}
	return nil
}

// tx is a [kv.Tx]. Its reads come before its writes, so they need not see them.
type tx struct {
	replica  *replica
	writable bool
	changes  []byte
}

func (t *tx) Get(key []byte) ([]byte, error) {
	row, _ := t.replica.rows.Get(string(key))
	return row.value, nil
}

func (t *tx) Scan(prefix []byte, each func(key, value []byte) error) (err error) {
	from := string(prefix)
	t.replica.rows.Ascend(from, func(key string, row row) bool {
		if !strings.HasPrefix(key, from) {
			return false
		}
		err = each([]byte(key), row.value)
		return err == nil
	})
	return err
}

func (t *tx) Put(key, value []byte) error {
	if !t.writable {
		return errors.New("the transaction only reads")
	}
	t.changes = appendChange(t.changes, string(key), value)
	return nil
}

func (t *tx) Delete(key []byte) error { return t.Put(key, nil) }
