package dedicated

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/saves"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Options set up a server. Folder and Client.Rooms are required.
type Options[G any] struct {
	// Folder holds the world's saves, and the secret that its code comes of. It is made if need be.
	Folder string
	// Keep is the number of saves that are kept. The default is 5.
	Keep int
	// Client is as for any player. Serve sets its Autosave and HashEvents.
	Client coop.Options
	// Host describes the room. Serve sets its Dedicated, Secret and Resume.
	Host coop.HostOptions
	// Logger is told the code, each save, and what goes wrong. The default is [slog.Default].
	Logger *slog.Logger
	// OnEvent, if set, is given each event, with the client to act on it, as by FreeSlot.
	OnEvent func(*coop.Client[G], coop.Event)
}

const (
	defaultKeep = 5
	// retryAfter is the wait for a signalling server that cannot be reached.
	retryAfter = 2 * time.Second
	// rematchAfter leaves the players some time with the end of a run.
	rematchAfter = 10 * time.Second
)

// Serve hosts the world until ctx ends, and returns once that is saved. A game with
// [rules.LateJoin] starts as soon as it can, and any other when all players are ready. After a
// run's end a new one begins.
//
// It outlasts any outage of the signalling server. It returns an error if its newest save cannot be
// resumed, if the last one could not be stored, if the game fails, or if another server takes its room.
func Serve[G any](ctx context.Context, game rules.CoopRules[G], options Options[G]) error {
	if options.Folder == "" {
		return errors.New("dedicated: Options.Folder is empty")
	}
	s := &server[G]{Options: options, shelf: saves.Folder(options.Folder, cmp.Or(options.Keep, defaultKeep))}
	s.Logger = cmp.Or(s.Logger, slog.Default())
	s.Client.Autosave, s.Client.HashEvents = s.shelf, true
	var err error
	if s.client, err = coop.NewClient(game, s.Client); err != nil {
		return err
	}
	s.lateJoin, s.Host.Dedicated = game.Spec().Netcode.Has(rules.LateJoin), true
	if s.Host.Secret, err = SecretIn(filepath.Join(options.Folder, "secret")); err != nil {
		return err
	}
	for ctx.Err() == nil && err == nil {
		err = s.host(ctx)
	}
	return cmp.Or(err, s.unsaved)
}

type server[G any] struct {
	Options[G]
	client   *coop.Client[G]
	shelf    *saves.Shelf
	lateJoin bool

	// code is the last that was logged, and unsaved the error of the last autosave.
	code    signal.Code
	unsaved error
	// rematch is nil until a run has ended.
	rematch *time.Timer
}

// host opens the room on the newest save. It returns nil if that is worth doing again.
func (s *server[G]) host(ctx context.Context) error {
	save, err := s.shelf.Newest()
	if err != nil {
		return err
	}
	s.Host.Resume = save
	if save != nil && save.Ended {
		s.Host.Resume = nil
	}
	s.client.Host(s.Host)
	defer s.stop()
	for e := range s.client.Listen(ctx) {
		s.hear(e)
		if failed, ok := e.(coop.Failed); ok {
			return s.outlast(ctx, failed)
		}
	}
	return nil
}

// stop keeps the seat, so that the players go on without the host until it is back.
func (s *server[G]) stop() {
	if s.rematch != nil {
		s.rematch.Stop()
	}
	<-s.client.StepAway()
	for e := range s.client.Update(coop.Controls{}) {
		s.hear(e)
	}
}

func (s *server[G]) outlast(ctx context.Context, f coop.Failed) error {
	ofTheRoom := f.Reason == coop.ReasonRoom || f.Reason == coop.ReasonHostLost || f.Reason == coop.ReasonRemoved
	hopeless := f.Cause == signal.Replaced || f.Cause == signal.BadMessage
	if !ofTheRoom || hopeless {
		return f.Err
	}
	s.Logger.Warn("the room is closed, and will be opened again", "err", f.Err)
	select {
	case <-time.After(retryAfter):
	case <-ctx.Done():
	}
	return nil
}

func (s *server[G]) hear(e coop.Event) {
	switch e := e.(type) {
	case coop.Seated:
		s.noteCode(e.Token.Code())
	case coop.Lobby:
		s.noteCode(e.Code)
		unready := func(p coop.LobbyPlayer) bool { return !p.Ready && !p.Spectator }
		if s.lateJoin || !slices.ContainsFunc(e.Players, unready) {
			s.client.Start()
		}
	case coop.Started:
		s.Logger.Info("the run has started", "run", e.Run, "step", e.Step)
	case coop.Agreed:
		s.Logger.Info("the run has ended", "step", e.Step)
		s.rematch = time.AfterFunc(rematchAfter, s.client.Rematch)
	case coop.Notice:
		s.Logger.Info("a notice from the signalling server", "text", e.Text)
	case coop.Saved:
		s.unsaved = nil
		s.Logger.Info("saved", "step", e.Step)
	case coop.SaveFailed:
		s.unsaved = e.Err
		s.Logger.Error("not saved", "err", e.Err)
	}
	if s.OnEvent != nil {
		s.OnEvent(s.client, e)
	}
}

func (s *server[G]) noteCode(code signal.Code) {
	if code != s.code {
		s.code = code
		s.Logger.Info("the room is open", "code", code)
	}
}
