package indexeddb

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"
)

// schema is the version of a database's layout. That of its rows is in a row.
const schema = 1

// opened is how a request to open a database ended.
type opened struct {
	conn js.Value
	// created says that there was none, and wiped that the browser had thrown one away.
	created, wiped bool
	err            error
}

// connect opens a database. If there is none, create is called within the transaction that
// makes it, and may refuse by an error.
func connect(ctx context.Context, name string, create func(conn js.Value) error) opened {
	request, err := ask("open", name, schema)
	if err != nil {
		return opened{err: err}
	}
	var o opened
	done, abandoned := make(chan struct{}), false
	listen(request, func(kind string, event js.Value) bool {
		switch kind {
		case "upgradeneeded":
			o.created, o.wiped = true, event.Get("dataLoss").String() == "total"
			o.err = create(request.Get("result"))
			if o.err != nil {
				_ = try(func() { request.Get("transaction").Call("abort") }) // it may have failed by itself
			}
			return false
		case "success":
			o.conn = request.Get("result")
			if abandoned {
				o.conn.Call("close")
			}
		default:
			event.Call("preventDefault") // or Firefox reports it as uncaught
			if o.err == nil {
				o.err = refusal(request.Get("error"))
			}
		}
		close(done)
		return true
	}, "upgradeneeded", "success", "error")
	select {
	case <-done:
		return o
	case <-ctx.Done():
		abandoned = true
		if o.conn.Truthy() {
			o.conn.Call("close")
		}
		return opened{err: fmt.Errorf("the browser has not opened the database: %w", ctx.Err())}
	}
}

// refusal explains a database that did not open. Where site data is blocked Chromium gives an
// UnknownError, and some private windows give an InvalidStateError.
func refusal(exception js.Value) error {
	err := explain(exception)
	if cause := errors.Unwrap(err); cause == nil || errors.Is(cause, errClosed) {
		return fmt.Errorf("%w: %s", ErrRefused, js.Global().Call("String", exception).String())
	}
	return err
}
