package replay

import (
	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
)

// inputsOnly is what a player keeps if it plays a replay's inputs and ignores its hashes.
type inputsOnly[G any] struct {
	// upgrade, unless nil, reads the stored states in place of Load.
	upgrade func(rules.Outdated) (*G, error)
	// ended says that the game has ended the run, which it may now do before the replay's end.
	ended bool
}

// NewInputPlayer returns a player that gives a replay's inputs to a game that may have changed
// since. It takes any version and content, checks no hash, and stops where this game ends the run.
//
// Upgrade reads the states that the replay has stored. If it is nil, the game's State.Upgrade
// reads those of another version or other content, and otherwise Load does.
func NewInputPlayer[G any](r *Replay, game rules.CoopRules[G], c *content.Set, upgrade func(rules.Outdated) (*G, error)) (*Player[G], error) {
	p := &Player[G]{replay: r, rules: game, content: c, inputsOnly: &inputsOnly[G]{upgrade: upgrade}}
	if err := p.guard(p.start); err != nil {
		return nil, err
	}
	return p, nil
}

// restore reads a state that the replay has stored.
func (p *Player[G]) restore(saved []byte) (*G, error) {
	if p.inputsOnly == nil || p.inputsOnly.upgrade == nil {
		return p.state.Load(saved)
	}
	g, err := p.inputsOnly.upgrade(rules.Outdated{Version: p.replay.Header.Version, State: saved, Content: p.content})
	if err != nil {
		return nil, err
	}
	return g, p.state.Bind(g, p.content)
}
