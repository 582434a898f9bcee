package coop

import (
	"cmp"
	"context"
	"fmt"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/lobby"
)

// MatchLoader loads what the host's settings ask for, such as a map. A [*load.Match]
// is one. The client calls Tick as it does the game's rules: never during a view.
type MatchLoader interface {
	Load(settings []byte) load.RequestID
	Teardown()
	Tick() load.Status
	Idle() <-chan struct{}
}

// match is a seat's use of the client's match loader, as a [lobby.Loader].
type match struct {
	loader MatchLoader
	wanted bool
	status load.Status
}

func (m *match) Load(settings []byte) {
	m.wanted, m.status = true, load.Status{}
	m.loader.Load(settings)
}

func (m *match) Unload() {
	m.wanted, m.status = false, load.Status{}
	m.loader.Teardown()
}

func (m *match) Content() *content.Set { return m.status.Content }

func (m *match) Progress() lobby.Progress {
	if m.status.Ready {
		return lobby.Progress{Permille: 1000, Ready: true}
	}
	return lobby.Progress{Permille: uint16(min(max(m.status.Progress, 0), 1) * 1000)}
}

// tick returns the failure of a load.
func (m *match) tick() error {
	// Once a match is ready, what becomes of its services is the game's concern.
	if status := m.loader.Tick(); m.wanted && !m.status.Ready {
		m.status = status
	}
	err := m.status.Err
	if err == nil && m.status.Request != 0 && m.status.Phase == load.Absent {
		err = context.Canceled
	}
	if err == nil {
		return nil
	}
	f := failure(ReasonContent, fmt.Errorf("the match did not load: %w", err))
	f.Message = cmp.Or(m.status.Message, f.Message)
	return failedError{f}
}

// tearDownMatch has that done as soon as no view is open, since a seat can be released during one.
func (c *client) tearDownMatch() {
	c.mail.beginClosing()
	c.teardowns.Add(1)
}

// finishTeardowns runs them now if no tick or view is under way. If one is, its owner
// does when it ends.
func (c *client) finishTeardowns() {
	for c.options.Match != nil && c.teardowns.Load() > 0 && c.turn.TryLock() {
		for ; c.teardowns.Load() > 0; c.teardowns.Add(-1) {
			c.tickMatchAlone()
			awaitStop(c.options.Ticker, c.options.Match.Idle(), c.mail.endClosing)
		}
		c.turn.Unlock()
	}
}

// tickMatchAlone has no seat to fail if the loader panics.
func (c *client) tickMatchAlone() {
	defer func() {
		if value := recover(); value != nil {
			c.teardownErr.Store(new(panicked(value).Err))
		}
	}()
	c.options.Match.Tick()
}
