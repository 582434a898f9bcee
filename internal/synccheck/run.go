package synccheck

import (
	"bytes"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/coopkit/coopkit/rules"
)

// script is a recorded run. Its exported fields travel to the second process.
type script struct {
	Seed     uint64
	Settings []byte
	Players  []rules.Player
	Steps    []rules.PlayerInputs
	// Excerpt is nil unless the script is a part of a replay.
	Excerpt *excerpt
	// Digests[i] is of the state after i steps.
	Digests []digest

	// kept holds the first of the observations behind the digests.
	kept []observation
	// pristine is a dump of the very first state, with its tagged fields.
	pristine []byte
}

// run is one copy of the game, on its way through a script.
type run[G any] struct {
	*checker[G]
	script *script
	g      *G
	// done counts the steps begun, and events are those of the last.
	done   int
	events []rules.Event
	// suspect, unless zero, is one more than the steps after which a reader has changed the state.
	suspect int
}

func (r *run[G]) thorough() bool { return r.suspect == r.done+1 }

func (r *run[G]) begin() {
	if e := r.script.Excerpt; e != nil && e.State != nil {
		g, err := r.state.Load(bytes.Clone(e.State))
		must("Load", err)
		r.g = g
		return
	}
	var out rules.Events
	setup := rules.Setup{Content: r.Content, Seed: r.script.Seed, Settings: cloneBytes(r.script.Settings), Players: clonePlayers(r.script.Players)}
	g, err := r.rules.New(setup, &out)
	must("New", err)
	must("Bind", r.state.Bind(g, r.Content))
	r.g, r.events = g, out.Take()
}

// step plays the script's next step, and returns the inputs that the game saw.
func (r *run[G]) step() rules.PlayerInputs {
	in := cloneStep(r.script.Steps[r.done])
	var out rules.Events
	r.done++
	r.rules.Step(r.g, in, &out)
	r.events = out.Take()
	return in
}

func (r *run[G]) ended() bool { return r.done > 0 && slices.ContainsFunc(r.events, r.rules.RunEnded) }

func (r *run[G]) save() []byte {
	data, err := r.state.Save(r.g)
	must("Save", err)
	return bytes.Clone(data)
}

// check compares the run with the recorded one.
func (r *run[G]) check(why cause) *mismatch {
	got := r.digest()
	if got == r.script.Digests[r.done] {
		return nil
	}
	return &mismatch{cause: why, done: r.done, got: r.look(got), saved: r.save()}
}

// gameError is an error of the game's, on its way to guard.
type gameError struct{ error }

func must(what string, err error) {
	if err != nil {
		panic(gameError{fmt.Errorf("%s failed: %w", what, err)})
	}
}

// guard calls f, and says how the game failed or panicked in it, if it did.
func guard(f func()) (crash string) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case gameError:
			crash = p.Error()
		default:
			crash = fmt.Sprintf("the game panicked: %v\n%s", p, debug.Stack())
		}
	}()
	f()
	return ""
}

// The clones turn empty into nil, as gob does on the way to the second process.

func cloneBytes(b []byte) []byte { return append([]byte(nil), b...) }

func clonePlayers(players []rules.Player) (clone []rules.Player) {
	for _, p := range players {
		p.Loadout = cloneBytes(p.Loadout)
		clone = append(clone, p)
	}
	return clone
}

func cloneStep(step rules.PlayerInputs) rules.PlayerInputs {
	clone := rules.PlayerInputs{Step: step.Step, Host: step.Host, Left: append([]rules.Departure(nil), step.Left...), Joined: clonePlayers(step.Joined)}
	for _, in := range step.Inputs {
		commands := in.Commands
		in.Held, in.Answer = cloneBytes(in.Held), cloneBytes(in.Answer)
		in.Commands = nil
		for _, command := range commands {
			in.Commands = append(in.Commands, cloneBytes(command))
		}
		clone.Inputs = append(clone.Inputs, in)
	}
	return clone
}
