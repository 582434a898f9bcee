package indexeddb

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"syscall/js"

	"github.com/coopkit/coopkit/coop/profile/kv"
)

// page is the most rows that a scan asks for at once.
const page = 256

// tx is a [kv.Tx]. IndexedDB commits a transaction as soon as the page goes back to its event
// loop with no request waiting. Go runs a goroutine that an event has woken before it goes back,
// so reads follow each other in time. Writes are held back and made within one event, so that
// nothing can commit some of them.
type tx struct {
	ctx      context.Context
	rows     js.Value
	writable bool
	writes   []write
}

// write deletes its row if it has no value.
type write struct{ key, value []byte }

var errReadOnly = errors.New("a write in a transaction that only reads")

func transact(ctx context.Context, conn js.Value, writable bool, fn func(kv.Tx) error) error {
	t, mode := &tx{ctx: ctx, writable: writable}, "readonly"
	if writable {
		mode = "readwrite"
	}
	var transaction js.Value
	if err := try(func() {
		transaction = conn.Call("transaction", objectStore, mode, map[string]any{"durability": "strict"})
		t.rows = transaction.Call("objectStore", objectStore)
	}); err != nil {
		return err
	}
	ended := make(chan error, 1)
	listen(transaction, func(kind string, _ js.Value) bool {
		if kind == "complete" {
			ended <- nil
		} else {
			ended <- explain(transaction.Get("error"))
		}
		return true
	}, "complete", "abort")
	abort := func() { _ = try(func() { transaction.Call("abort") }) } // it may be over already

	err := fn(t)
	if err == nil && len(t.writes) == 0 {
		return nil
	}
	if err == nil {
		_, err = t.request(func() error {
			err := try(t.flush)
			if err != nil {
				abort()
			}
			return err
		}, "count", toJS(t.writes[0].key))
	}
	if err == nil {
		select {
		case err = <-ended:
			return err
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	abort()
	return err
}

// request waits for the result of a request, and calls within, if set, within its event.
func (t *tx) request(within func() error, method string, args ...any) (result js.Value, err error) {
	var request js.Value
	if err := try(func() { request = t.rows.Call(method, args...) }); err != nil {
		return result, err
	}
	done := make(chan error, 1)
	listen(request, func(kind string, _ js.Value) bool {
		switch {
		case kind == "error":
			done <- explain(request.Get("error"))
		case within != nil:
			done <- within()
		default:
			done <- nil
		}
		return true
	}, "success", "error")
	select {
	case err = <-done:
		return request.Get("result"), err
	case <-t.ctx.Done():
		return result, t.ctx.Err()
	}
}

func (t *tx) flush() {
	for _, w := range t.writes {
		if w.value == nil {
			t.rows.Call("delete", toJS(w.key))
		} else {
			t.rows.Call("put", toJS(w.value), toJS(w.key))
		}
	}
}

func (t *tx) Get(key []byte) ([]byte, error) {
	// Unlike get, getAll tells a row that holds undefined from none.
	values, err := t.request(nil, "getAll", toJS(key))
	if err != nil || values.Length() == 0 {
		return nil, err
	}
	return toGo(values.Index(0))
}

func (t *tx) Scan(prefix []byte, each func(key, value []byte) error) error {
	for from := prefix; ; {
		rows := keyRange(from, prefix)
		keys, err := t.request(nil, "getAllKeys", rows, page)
		if err != nil || keys.Length() == 0 {
			return err
		}
		values, err := t.request(nil, "getAll", rows, page)
		if err != nil {
			return err
		}
		for i := range keys.Length() {
			key, keyErr := toGo(keys.Index(i))
			value, valueErr := toGo(values.Index(i))
			if err := cmp.Or(keyErr, valueErr); err != nil {
				return err
			}
			if err := each(key, value); err != nil {
				return err
			}
			from = append(slices.Clip(key), 0)
		}
		if keys.Length() < page {
			return nil
		}
	}
}

// keyRange returns the keys from one on that begin with a prefix. With neither it has no
// bounds, and so finds the rows of a database that is not ours.
func keyRange(from, prefix []byte) js.Value {
	if len(from) == 0 {
		return js.Undefined()
	}
	ranges, past := js.Global().Get("IDBKeyRange"), bytes.Clone(prefix)
	for last := len(past) - 1; last >= 0; last-- {
		past[last]++
		if past[last] != 0 {
			return ranges.Call("bound", toJS(from), toJS(past[:last+1]), false, true)
		}
	}
	return ranges.Call("lowerBound", toJS(from))
}

func (t *tx) Put(key, value []byte) error {
	if !t.writable {
		return errReadOnly
	}
	t.writes = append(t.writes, write{key, value})
	return nil
}

func (t *tx) Delete(key []byte) error { return t.Put(key, nil) }
