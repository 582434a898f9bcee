package coop

import (
	"cmp"
	"context"
	"fmt"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/signal"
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
	// settings are the last that were asked for, and given the host's layers that it was loaded on, or nil.
	settings []byte
	given    *content.Set
}

func (m *match) Load(settings []byte) {
	*m = match{loader: m.loader, wanted: true, settings: settings}
	m.loader.Load(settings)
}

func (m *match) Unload() {
	*m = match{loader: m.loader}
	m.loader.Teardown()
}

func (m *match) Content() *content.Set { return m.status.Content }

func (m *match) Progress() lobby.Progress {
	if m.status.Ready {
		return lobby.Progress{Permille: 1000, Ready: true}
	}
	return lobby.Progress{Permille: uint16(min(max(m.status.Progress, 0), 1) * 1000), Stage: signal.CleanName(m.status.Stage)}
}

// tick returns the failure of a load. The run may be nil.
func (m *match) tick(r *run.Run) error {
	if rounds, ok := m.loader.(interface{ SetRound(number uint32) }); ok && r != nil {
		rounds.SetRound(r.Game.Round())
	}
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

// layeredLoader is a [MatchLoader] whose matches can be shared, as a [*load.Match] is.
type layeredLoader interface {
	LoadFrom(settings []byte, layers *content.Set) load.RequestID
	SetSharing(sharing bool)
}

// layeredMatch is a match on one, as a [member.Layered].
type layeredMatch struct{ *match }

func (m *match) forLobby() lobby.Loader {
	if _, ok := m.loader.(layeredLoader); ok {
		return layeredMatch{m}
	}
	return m
}

func (m layeredMatch) Settings() (settings []byte, asked bool) { return m.settings, m.wanted }

func (m layeredMatch) Layers() (layers *content.Set, read bool) {
	layers = cmp.Or(m.given, m.status.Layers)
	return layers, layers != nil || m.status.Err != nil || m.status.Phase == load.Live
}

func (m layeredMatch) LoadFrom(layers *content.Set) {
	m.given, m.status = layers, load.Status{}
	m.loader.(layeredLoader).LoadFrom(m.settings, layers)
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
