package cooptest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"testing"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/synccheck"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

// ReplayOptions set up a [Replay].
type ReplayOptions[G any] struct {
	// Content loads what the run was played with.
	Content coop.ContentLoader
	// Match takes the place of Content in a game that loads its matches. It gets the
	// host's settings, as load.Once does.
	Match func(ctx context.Context, settings []byte) (*content.Set, error)
	// InputsOnly plays the inputs and checks no hash, for a game or content that has changed
	// since. Another Spec.Version has the same effect. A changed game may take the old inputs
	// elsewhere, so check that the run still reaches the case under test.
	InputsOnly bool
	// Upgrade reads the file's stored states if the game's Load no longer can, as after a map
	// became a slice. [rules.ReadAs] helps. It implies InputsOnly. For a file of another
	// version, the default is the game's own State.Upgrade.
	Upgrade func(old rules.Outdated) (*G, error)
	// OnStep sees the first state and each later one, with the number of steps that led to it
	// and the events of the last. It must not change or keep them.
	OnStep func(step rules.Step, g *G, events []rules.Event)
}

// Replay plays a recording or a desync report, and returns the last state.
// `coopkit test-from` writes a test that calls it.
//
// It fails the test if the game panics or a hash differs, and names the step. A file that is cut
// off plays as far as it goes, but a program that was killed may not have written the step that
// went wrong.
//
// The hashes of a run that desynced prove nothing. Its steps up to each desync go through the trials
// of [SyncTest] instead, so the test fails until the game is deterministic on this machine.
func Replay[G any](t TB, r rules.CoopRules[G], path string, options ReplayOptions[G]) *G {
	t.Helper()
	run := replayRun[G]{ReplayOptions: options, rules: r}
	run.test, _ = t.(*testing.T)
	last, err := run.play(path)
	if err != nil {
		t.Fatalf("cooptest: %s: %v", path, err)
	}
	if run.test != nil && run.unchecked != "" {
		run.test.Logf("cooptest: %s: %s", path, run.unchecked)
	}
	return last
}

// What to do about each way in which a replay fails.
const (
	ifChanged = "If the game is meant to play differently now, change Spec.Version or set ReplayOptions.InputsOnly."
	ifContent = "Give ReplayOptions.Content that content, or set InputsOnly to play on this."
	ifStored  = "If the state's fields have changed, read the stored state in ReplayOptions.Upgrade."
)

// replayRun is one call of Replay.
type replayRun[G any] struct {
	ReplayOptions[G]
	// test is nil outside a test.
	test     *testing.T
	rules    rules.CoopRules[G]
	recorded *replay.Replay
	content  *content.Set
	// unchecked tells the test's log what a pass does not prove.
	unchecked string
}

func (r *replayRun[G]) play(path string) (last *G, err error) {
	if err := r.load(path); err != nil {
		return nil, err
	}
	game := &traced[G]{CoopRules: r.rules}
	player, err := r.newPlayer(game)
	for err == nil {
		if r.OnStep != nil {
			r.OnStep(player.Step(), player.State(), player.Events())
		}
		err = player.Next()
	}
	if err := r.judge(err, game, player); err != nil {
		return nil, err
	}
	return player.State(), r.checkDesyncs()
}

// judge returns nil if play stopped at the file's end, and otherwise what went wrong.
// The player is nil if it never started.
func (r *replayRun[G]) judge(err error, game *traced[G], player *replay.Player[G]) error {
	mismatch, mismatched := errors.AsType[*replay.MismatchError](err)
	switch {
	case game.crash != nil:
		return game.crash
	case mismatched && r.crashedBeforeHashing(mismatch):
		return nil
	case mismatched:
		return r.explain(mismatch)
	case errors.Is(err, replay.ErrContent):
		return fmt.Errorf("%w\n%s", err, ifContent)
	case errors.Is(err, lockstep.ErrSnapshotHash):
		return fmt.Errorf("%w\n%s", err, ifChanged)
	case player == nil && game.readsStored(err):
		return fmt.Errorf("%w\n%s", err, ifStored)
	case player == nil:
		return err
	case !errors.Is(err, io.EOF) && !errors.Is(err, replay.ErrCutOff):
		return fmt.Errorf("after step %d: %w", player.Step(), err)
	}
	return nil
}

func (r *replayRun[G]) load(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	if r.recorded, err = replay.Read(file); err != nil {
		return err
	}
	switch {
	case r.Match != nil:
		r.content, err = r.Match(context.Background(), r.recorded.Header.Settings)
	case r.Content != nil:
		r.content, err = r.Content(context.Background())
	}
	if err != nil {
		return fmt.Errorf("loading the content: %w", err)
	}
	if r.content == nil && r.recorded.Header.Content != (content.Hash{}) {
		return errors.New("the run was played with content: load it in ReplayOptions.Content or Match")
	}
	return nil
}

func (r *replayRun[G]) newPlayer(game rules.CoopRules[G]) (*replay.Player[G], error) {
	if len(r.recorded.Reports) == 0 && !r.InputsOnly && r.Upgrade == nil {
		player, err := replay.NewPlayer(r.recorded, game, r.content)
		if !errors.Is(err, replay.ErrVersion) {
			return player, err
		}
		r.unchecked = fmt.Sprintf("no hash was checked, since %v", err)
	}
	return replay.NewInputPlayer(r.recorded, game, r.content, r.Upgrade)
}

// crashedBeforeHashing reports whether all that differs is that the recorder never finished its last step.
func (r *replayRun[G]) crashedBeforeHashing(m *replay.MismatchError) bool {
	return m.Recorded == 0 && m.Step == r.recorded.Last && !r.recorded.Ended
}

// explain tells a game that is not deterministic from one that has changed.
func (r *replayRun[G]) explain(mismatch *replay.MismatchError) error {
	if err := r.checkSync(r.intervalBefore(mismatch.Step, mismatch.Step)); err != nil {
		return fmt.Errorf("%w\n%w", mismatch, err)
	}
	return fmt.Errorf("%w\n%s", mismatch, ifChanged)
}

func (r *replayRun[G]) checkDesyncs() error {
	reports := r.recorded.Reports
	if len(reports) == 0 {
		return nil
	}
	var suspects []synccheck.Span
	for _, report := range reports {
		suspects = append(suspects, r.intervalBefore(report.Earliest, report.Step))
	}
	if err := r.checkSync(suspects...); err != nil {
		return fmt.Errorf("%w\n\nThe players' report:\n%v", err, &reports[0])
	}
	r.unchecked = "the desync does not happen here. One machine cannot show what differs between CPUs, or a change from outside Step"
	return nil
}

// intervalBefore begins a hash interval early, since a cause may lie unhashed in a cache for a while.
func (r *replayRun[G]) intervalBefore(earliest, latest rules.Step) synccheck.Span {
	interval := rules.Step(r.recorded.Header.HashInterval)
	return synccheck.Span{From: earliest - min(earliest, interval), To: latest}
}

func (r *replayRun[G]) checkSync(suspects ...synccheck.Span) error {
	return synccheck.CheckReplay(r.test, r.rules, synccheck.Replay[G]{
		Recorded: r.recorded, Content: r.content, Upgrade: r.Upgrade, Suspects: suspects,
	})
}

// traced keeps the step and the stack of a panic, of which a player returns only the value.
type traced[G any] struct {
	rules.CoopRules[G]
	crash error
	// setUp says that New has been called.
	setUp bool
}

func (t *traced[G]) New(s rules.Setup, out *rules.Events) (*G, error) {
	t.setUp = true
	defer func() { t.trace("in New", recover()) }()
	return t.CoopRules.New(s, out)
}

func (t *traced[G]) Step(g *G, in rules.PlayerInputs, out *rules.Events) {
	defer func() {
		if value := recover(); value != nil {
			t.trace(fmt.Sprintf("step %d", in.Step), value)
		}
	}()
	t.CoopRules.Step(g, in, out)
}

func (t *traced[G]) trace(when string, value any) {
	if value != nil {
		t.crash = fmt.Errorf("%s: the game panicked: %v\n%s", when, value, debug.Stack())
		panic(value)
	}
}

// readsStored reports whether a player that did not start may have failed on a stored state.
func (t *traced[G]) readsStored(err error) bool {
	return !t.setUp && !errors.Is(err, replay.ErrGame) && !errors.Is(err, replay.ErrDamaged)
}
