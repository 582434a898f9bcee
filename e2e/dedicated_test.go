//go:build integration && !js

package e2e

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/dedicated"
	"github.com/coopkit/coopkit/coop/saves"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

var lasting = testgame.Rules{Netcode: rules.Resilient}

// worldServer is one call of [dedicated.Serve].
type worldServer struct {
	code   atomic.Pointer[signal.Code]
	cancel func()
	done   chan struct{}
	err    error
}

func (w *world) serveFolder(dir string) *worldServer {
	ctx, cancel := context.WithCancel(context.Background())
	s := &worldServer{cancel: cancel, done: make(chan struct{})}
	options := dedicated.Options[testgame.Game]{Folder: dir, Client: coop.Options{Rooms: w.newRooms()}, Logger: slog.New(slog.DiscardHandler)}
	options.OnEvent = func(_ *coop.Client[testgame.Game], e coop.Event) {
		if seated, ok := e.(coop.Seated); ok {
			s.code.Store(new(seated.Token.Code()))
		}
	}
	go func() {
		defer close(s.done)
		s.err = dedicated.Serve(ctx, lasting, options)
	}()
	w.Cleanup(func() { _ = s.stop() })
	return s
}

func (s *worldServer) stop() error {
	s.cancel()
	<-s.done
	return s.err
}

func (w *world) visit(s *worldServer, name string) *player {
	w.until("the room is open", func() bool { return s.code.Load() != nil })
	client, err := coop.NewClient(lasting, coop.Options{Rooms: w.newRooms(), Identity: cooptest.NewIdentity(name)})
	require.NoError(w, err)
	p := &player{Client: client}
	w.players = append(w.players, p)
	p.Join(string(*s.code.Load()), coop.JoinOptions{})
	w.until("it is in the room", func() bool { return len(p.events) > 0 })
	return p
}

func TestServeKeepsAWorldThroughStopsAndOutages(t *testing.T) {
	t.Parallel()
	w, dir := realWorld(t, 0), t.TempDir()
	first := w.serveFolder(dir)
	ann, bob := w.visit(first, "ann"), w.visit(first, "bob")
	w.play(10, ann, bob)
	require.NoError(t, bob.Command(testgame.Command{Text: "a house"}))
	w.until("it lands", func() bool { return len(ann.Debug().State.Players[1].Commands) == 1 })
	require.NoError(t, first.stop())
	w.leave(ann, bob)

	w.killServer()
	second := w.serveFolder(dir)
	w.frame()
	w.restartServer()
	bob = w.visit(second, "bob")
	assert.Equal(t, first.code.Load(), second.code.Load())
	w.until("bob plays", func() bool { return bob.Phase() == coop.PhaseRunning })
	assert.Equal(t, []string{"a house"}, bob.Debug().State.Players[bob.Debug().Slot].Commands)

	third := w.serveFolder(dir)
	w.until("the second gives way", func() bool { return isClosed(second.done) })
	assert.Error(t, second.err)
	require.NoError(t, third.stop())

	names, err := saves.Folder(dir, 1).Names()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, names[0]), []byte("rot"), 0o600))
	fourth := w.serveFolder(dir)
	<-fourth.done
	assert.ErrorIs(t, fourth.err, replay.ErrNotReplay)
	assert.Nil(t, fourth.code.Load())
}
