package indexeddb

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"syscall/js"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
)

const (
	// objectStore is the only one. Its keys and values are bytes.
	objectStore = "rows"
	// attempts bounds how often a transaction is begun, if the browser ends it or its connection.
	attempts = 3
)

var errDeleted = errors.New("the database has been deleted, as by clearing the site's data")

// db is a [kv.DB].
type db struct {
	name string
	// giveWay closes a connection that stands in the way of an upgrade or a deletion.
	giveWay js.Func

	mu     sync.Mutex
	conn   js.Value
	closed bool
}

func openDB(ctx context.Context, name string) (*db, error) {
	d := &db{name: name}
	d.giveWay = js.FuncOf(func(conn js.Value, _ []js.Value) any { return conn.Call("close") })
	err := d.connect(ctx, func(conn js.Value) error {
		return try(func() { conn.Call("createObjectStore", objectStore) })
	})
	if err != nil {
		d.giveWay.Release()
		return nil, err
	}
	return d, nil
}

func (d *db) connect(ctx context.Context, create func(js.Value) error) error {
	o := connect(ctx, d.name, create)
	if o.err != nil {
		return o.err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.closed:
		o.err = errClosed
	case o.wiped:
		o.err = fmt.Errorf("%w: the browser has thrown it away, and the next opening starts a new one", profile.ErrDamaged)
	case !o.conn.Get("objectStoreNames").Call("contains", objectStore).Bool():
		o.err = fmt.Errorf("%w: it has no object store %q", profile.ErrDamaged, objectStore)
	}
	if o.err != nil {
		o.conn.Call("close")
		return o.err
	}
	d.disconnect()
	d.conn = o.conn
	d.conn.Set("onversionchange", d.giveWay)
	return nil
}

func (d *db) disconnect() {
	if d.conn.Truthy() {
		d.conn.Set("onversionchange", js.Null())
		d.conn.Call("close")
	}
}

func (d *db) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.closed {
		d.closed = true
		d.disconnect()
		d.giveWay.Release()
	}
	return nil
}

func (d *db) Transact(ctx context.Context, writable bool, fn func(kv.Tx) error) (err error) {
	for range attempts {
		d.mu.Lock()
		conn, closed := d.conn, d.closed
		d.mu.Unlock()
		if closed {
			return errClosed
		}
		switch err = transact(ctx, conn, writable, fn); {
		case errors.Is(err, errClosed):
			// An empty database in its place would pass for a profile that has nothing.
			if err := d.connect(ctx, func(js.Value) error { return errDeleted }); err != nil {
				return err
			}
		case !errors.Is(err, errInactive):
			return err
		}
	}
	return err
}

func (d *db) TryLock(ctx context.Context, name string) (unlock func(), err error) {
	return tryLock(ctx, "coopkit-lock/"+name+"/"+d.name)
}
