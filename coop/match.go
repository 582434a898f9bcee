package coop

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/internal/lobby"
)

// MatchLoader loads what the host's settings ask for, such as a map. A [*load.Match]
// is one. The client calls Tick as it does the game's rules: never during a view.
type MatchLoader interface {
	Load(settings []byte) load.RequestID
	Teardown()
	Tick() load.Status
	Idle() <-chan struct{}
}

const (
	defaultLoadTimeout = time.Minute
	// progressInterval paces what is told of a load.
	progressInterval = 100 * time.Millisecond
)

// match is a seat's use of the client's match loader.
type match struct {
	wanted   bool
	settings []byte
	status   load.Status
}

// loadMatch asks for the match of some settings, unless that is the one in hand, and
// reports whether it is ready. A game with no loader is always ready.
func (s *seat) loadMatch(settings []byte) bool {
	loader, m := s.client.options.Match, &s.match
	if loader == nil {
		return true
	}
	if !m.wanted || !bytes.Equal(m.settings, settings) {
		*m = match{wanted: true, settings: settings}
		loader.Load(bytes.Clone(settings))
	}
	return m.status.Ready
}

func (s *seat) tickMatch() {
	loader, m := s.client.options.Match, &s.match
	if loader == nil {
		return
	}
	// Once a match is ready, what becomes of its services is the game's concern.
	if status := loader.Tick(); m.wanted && !m.status.Ready {
		m.status = status
	}
	if m.status.Request != 0 && m.status.Phase == load.Absent && m.status.Err == nil {
		m.status.Err = context.Canceled
	}
	if err := m.status.Err; err != nil {
		f := failure(ReasonContent, fmt.Errorf("the match did not load: %w", err))
		f.Message = cmp.Or(m.status.Message, f.Message)
		s.failLoad(f)
	}
}

// failIfLate gives up a load that has had its time since a moment, and reports whether
// that time is over.
func (s *seat) failIfLate(since time.Duration) (late bool) {
	late = s.now-since >= s.loadTimeout()
	if late && !s.match.status.Ready {
		s.failLoad(failure(ReasonContent, errors.New("the match did not load in time")))
	}
	return late
}

func (s *seat) loadTimeout() time.Duration {
	return cmp.Or(s.client.options.LoadTimeout, defaultLoadTimeout)
}

func (s *seat) dropMatch() {
	if s.match.wanted {
		s.match = match{}
		s.client.options.Match.Teardown()
	}
}

// runContent returns what a run that starts now is played with.
func (s *seat) runContent() *content.Set { return cmp.Or(s.match.status.Content, s.content) }

// loadedGame returns the game with the match's content in its fingerprint.
func (s *seat) loadedGame() lobby.Game {
	if s.match.wanted {
		return s.game.WithMatch(s.runContent())
	}
	return s.game
}

func (s *seat) ownProgress() lobby.Progress {
	if s.client.options.Match == nil || s.match.status.Ready {
		return lobby.Progress{Permille: 1000, Ready: true}
	}
	return lobby.Progress{Permille: uint16(min(max(s.match.status.Progress, 0), 1) * 1000)}
}

// emitLoading lists the linked members, with this player's progress as it is now.
func (s *seat) emitLoading(linked []lobby.Linked) { s.emit(Loading{s.loadingPlayers(linked)}) }

func (s *seat) loadingPlayers(linked []lobby.Linked) (players []LoadingPlayer) {
	for _, m := range s.roster {
		for _, l := range linked {
			if l.ID == s.self {
				l.Progress = s.ownProgress()
			}
			if l.ID == m.ID && l.Compatible {
				players = append(players, LoadingPlayer{m.ID, m.Name, float64(min(l.Progress.Permille, 1000)) / 1000, l.Progress.Ready})
			}
		}
	}
	return players
}

// releaseMatch has the match torn down as soon as no view is open, since a seat can
// be released during one.
func (s *seat) releaseMatch() {
	if c := s.client; c.options.Match != nil && s.ready {
		s.dropMatch()
		c.mail.beginClosing()
		c.teardowns.Add(1)
	}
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
