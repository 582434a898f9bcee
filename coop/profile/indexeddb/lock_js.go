package indexeddb

import (
	"context"
	"errors"
	"sync"
	"syscall/js"
	"time"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
)

const (
	// linger is how long a lock may outlast a page that has just gone.
	linger = 100 * time.Millisecond
	// queueLimit is how long a request may wait behind another tab's, before the lock counts as held.
	queueLimit = 3 * time.Second
)

// held are the locks that this page has or is taking, and clearing those whose databases it
// is waiting to delete.
var held, clearing kv.Locks

// tryLock takes a lock that all tabs of the origin see, and that the browser frees as a tab goes.
func tryLock(ctx context.Context, name string) (func(), error) {
	unlockOwn, err := held.TryLock(ctx, name)
	if err != nil {
		return nil, err
	}
	take := takeDatabase
	if js.Global().Get("navigator").Get("locks").Truthy() {
		take = takeWebLock
	}
	unlock, err := take(ctx, name)
	if errors.Is(err, profile.ErrInUse) {
		time.Sleep(linger)
		unlock, err = take(ctx, name)
	}
	if err != nil {
		unlockOwn()
		return nil, err
	}
	return sync.OnceFunc(func() {
		unlock()
		unlockOwn()
	}), nil
}

// takeWebLock holds a lock by a promise that unlock fulfils.
func takeWebLock(ctx context.Context, name string) (unlock func(), err error) {
	var fulfil js.Value
	executor := js.FuncOf(func(_ js.Value, args []js.Value) any { fulfil = args[0]; return nil })
	holding := js.Global().Get("Promise").New(executor)
	executor.Release()

	answer, freed := make(chan error, 2), make(chan struct{})
	granted := js.FuncOf(func(_ js.Value, args []js.Value) any {
		if args[0].IsNull() {
			answer <- profile.ErrInUse
			return nil
		}
		answer <- nil
		return holding
	})
	var settled js.Func
	settled = js.FuncOf(func(_ js.Value, args []js.Value) any {
		if args[0].Truthy() {
			answer <- refusal(args[0])
		}
		close(freed)
		granted.Release()
		settled.Release()
		return nil
	})
	js.Global().Get("navigator").Get("locks").Call("request", name, map[string]any{"ifAvailable": true}, granted).Call("then", settled, settled)
	select {
	case err = <-answer:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		fulfil.Invoke()
		return nil, err
	}
	return func() {
		fulfil.Invoke()
		<-freed
	}, nil
}

// takeDatabase is for a page that came by plain HTTP, which has no Web Locks. The lock is a
// connection to an empty database, held by whoever created that. The browser deletes a
// database only once no page has it open, however busy or throttled the page is.
func takeDatabase(ctx context.Context, name string) (unlock func(), err error) {
	queued, cancel := context.WithTimeout(ctx, queueLimit)
	defer cancel()
	o := opened{err: clearDatabase(queued, name)}
	if o.err == nil {
		o = connect(queued, name, func(js.Value) error { return nil })
	}
	switch {
	case errors.Is(o.err, context.DeadlineExceeded) && ctx.Err() == nil:
		return nil, profile.ErrInUse
	case o.err != nil:
		return nil, o.err
	case !o.created:
		o.conn.Call("close")
		return nil, profile.ErrInUse
	}
	return func() {
		o.conn.Call("close")
		_, _ = ask("deleteDatabase", name) // only to tidy up
	}, nil
}

// clearDatabase deletes a lock's database, unless it is held. The request cannot be taken back, so a
// page makes no other while one waits.
func clearDatabase(ctx context.Context, name string) error {
	finish, err := clearing.TryLock(ctx, name)
	if err != nil {
		return err
	}
	request, err := ask("deleteDatabase", name)
	if err != nil {
		finish()
		return err
	}
	answer := make(chan error, 2)
	listen(request, func(kind string, _ js.Value) bool {
		switch kind {
		case "blocked":
			answer <- profile.ErrInUse
			return false
		case "success":
			answer <- nil
		default:
			answer <- refusal(request.Get("error"))
		}
		finish()
		return true
	}, "blocked", "success", "error")
	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
