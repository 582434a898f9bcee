package coop

import (
	"context"
	"fmt"
	"time"

	"github.com/coopkit/coopkit/content"
)

// loaderGrace is how long a closing seat waits for a cancelled loader.
const loaderGrace = 2 * time.Second

// loading is one call of the app's content loader.
type loading struct {
	cancel context.CancelFunc
	done   chan struct{}
	// These are set once done is closed.
	content *content.Set
	failure *Failed
}

func startLoading(options Options) *loading {
	ctx, cancel := context.WithCancel(context.Background())
	l := &loading{cancel: cancel, done: make(chan struct{})}
	if options.Content == nil {
		close(l.done)
		return l
	}
	options.Ticker.Go(func() {
		defer close(l.done)
		defer func() {
			if value := recover(); value != nil {
				l.failure = new(panicked(value))
			}
		}()
		var err error
		l.content, err = options.Content(ctx)
		if err != nil {
			l.failure = new(failure(ReasonContent, fmt.Errorf("the content did not load: %w", err)))
		}
	})
	return l
}

func (l *loading) finished() bool {
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}

// stop cancels the loader, and calls stopped once it has returned or is given up.
func (l *loading) stop(ticker Ticker, stopped func()) {
	l.cancel()
	awaitStop(ticker, l.done, stopped)
}

func awaitStop(ticker Ticker, done <-chan struct{}, stopped func()) {
	select {
	case <-done:
		stopped()
		return
	default:
	}
	ticker.Go(func() {
		defer stopped()
		select {
		case <-done:
		case <-time.After(loaderGrace):
		}
	})
}
