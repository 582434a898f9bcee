package load

import (
	"context"

	"github.com/coopkit/coopkit/content"
)

// Once loads one match, waits for it and returns its content. Nothing is installed or announced
// and no service is waited for: resources are released unused. When ctx ends first, Once returns
// its error as soon as the stages have stopped.
func Once(ctx context.Context, options Options, settings []byte) (*content.Set, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m := New(options)
	m.Load(settings)
	defer context.AfterFunc(ctx, m.Teardown)()
	m.start()
	<-m.Idle()

	r := m.current
	if r == nil {
		return nil, ctx.Err()
	}
	var complete bool
	m.locked(func() {
		complete = r.complete()
		r.cancel()
	})
	r.releaseIfAbandoned()
	outcome, name := r.outcome(complete)
	m.reportEnd(outcome, name)
	switch outcome.End {
	case Ready:
		return r.content, nil
	case Failed:
		return nil, outcome.Err
	default:
		return nil, ctx.Err()
	}
}
