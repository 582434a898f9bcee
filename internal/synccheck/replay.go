package synccheck

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

// Replay is a recorded run, and the parts of it to check.
type Replay[G any] struct {
	Recorded *replay.Replay
	Content  *content.Set
	// Upgrade is as in [replay.NewInputPlayer].
	Upgrade  func(rules.Outdated) (*G, error)
	Suspects []Span
}

// Span is the steps that lead from the state From to the state To.
type Span struct{ From, To rules.Step }

// excerpt is where in a replay a script begins.
type excerpt struct {
	First rules.Step
	// State is that of step First, saved. If it is nil, the script begins with New.
	State []byte
}

// CheckReplay is [Check] with a replay's inputs in place of seeded ones.
func CheckReplay[G any](t *testing.T, r rules.CoopRules[G], from Replay[G]) error {
	c := &checker[G]{Options: Options{Content: from.Content}, t: t, rules: r}
	if err := c.resolve(); err != nil {
		return err
	}
	c.names = nameCall(t, r, from.Content)
	if inSecondProcess() {
		return c.serve()
	}
	scripts, err := c.excerpts(from)
	if err != nil {
		return err
	}
	for _, s := range scripts {
		if err := c.tryExcerpt(s); err != nil {
			return err
		}
	}
	return c.tryInSecondProcess(scripts)
}

func (c *checker[G]) tryExcerpt(s *script) error {
	if f := c.pass(&run[G]{checker: c, script: s}, (*run[G]).recordOutcomes); f != nil {
		return f
	}
	s.pristine = c.allAt(s, trial[G]{}, 0)
	if err := c.tryAll(s); err != nil {
		return err
	}
	// One step may be all that depends on a map's order, and a few trials can agree on it by chance.
	if m := c.firstUnrepeatable(s, len(s.Steps)); m != nil {
		return c.diagnoseUnrepeatable(s, m)
	}
	s.kept = nil
	return nil
}

// tap notes the inputs that a player gives the game.
type tap[G any] struct {
	rules.CoopRules[G]
	// last is nil if the player took a snapshot in place of a step.
	last *rules.PlayerInputs
}

func (t *tap[G]) Step(g *G, in rules.PlayerInputs, out *rules.Events) {
	t.last = new(cloneStep(in))
	t.CoopRules.Step(g, in, out)
}

// excerpts returns a script for each unbroken row of suspect steps, and at least one.
func (c *checker[G]) excerpts(from Replay[G]) (scripts []*script, err error) {
	if slices.ContainsFunc(from.Suspects, func(s Span) bool { return s.From == 0 }) {
		scripts = append(scripts, c.setupOnly(from.Recorded.Header))
	}
	game := &tap[G]{CoopRules: c.rules}
	player, err := replay.NewInputPlayer(from.Recorded, game, from.Content, from.Upgrade)
	if err != nil {
		return nil, err
	}
	var open *script
	for err == nil {
		step := player.Step()
		if !slices.ContainsFunc(from.Suspects, func(s Span) bool { return s.From <= step && step <= s.To }) {
			open = nil
		} else if open == nil {
			if open, err = c.beginExcerpt(player); err != nil {
				return nil, err
			}
			scripts = append(scripts, open)
		}
		game.last = nil
		err = player.Next()
		if game.last == nil {
			open = nil
		} else if open != nil {
			open.Steps = append(open.Steps, *game.last)
		}
	}
	if !errors.Is(err, io.EOF) && !errors.Is(err, replay.ErrCutOff) {
		return nil, err
	}
	if len(scripts) == 0 {
		return nil, fmt.Errorf("the run stops at step %d, and so never plays the steps that went wrong", player.Step())
	}
	return scripts, nil
}

func (c *checker[G]) beginExcerpt(player *replay.Player[G]) (*script, error) {
	saved, err := c.state.Save(player.State())
	if err != nil {
		return nil, fmt.Errorf("saving the state of step %d: %w", player.Step(), err)
	}
	return &script{Excerpt: &excerpt{First: player.Step(), State: append([]byte{}, saved...)}}, nil
}

// setupOnly returns a script that calls New and no more. A desync report holds what New
// made and not what it was given, so the seed and the picks are made up.
func (c *checker[G]) setupOnly(h replay.Header) *script {
	s := &script{Seed: 1, Settings: h.Settings, Excerpt: &excerpt{}}
	picks := append(slices.Clone(c.rules.Picks(c.Content)), "")
	for slot := range min(max(len(h.Names), 1), c.spec.MaxPlayers) {
		s.Players = append(s.Players, rules.Player{Slot: rules.Slot(slot), Pick: picks[0]})
	}
	return s
}
