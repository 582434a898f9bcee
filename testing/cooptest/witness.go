package cooptest

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/fnv"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
)

// witness wraps one program's rules, and keeps with each state a trace of the steps that led to
// it. The trace rides in snapshots, so it is that of the whole lineage.
type witness[G any] struct {
	rules.CoopRules[G]
	inner rules.State[G]
	// endAt, unless zero, ends each run after so many steps.
	endAt  rules.Step
	traces map[*G]*trace
	// trace is that of the state which was last made, loaded or stepped.
	trace *trace
	// hashed is the state just hashed. The kit keeps a copy of that, to go on from later.
	hashed *G
	// fresh holds the steps since the simulator last looked.
	fresh   []stepDigest
	scratch []byte
	// given is what the local players have pressed and commanded.
	given map[giver]*actions
}

// giver is one local player in the run of a seed.
type giver struct {
	seed  uint64
	index rules.LocalIndex
}

type trace struct {
	// Seed tells a room's runs apart.
	Seed   uint64
	Digest uint64
	Slots  [rules.MaxSlots]actions
}

// timeUp ends a run whatever the game. Two lineages never end with the same.
type timeUp struct{ Digest uint64 }

// actions are a player's presses, counted by button, and commands.
type actions struct {
	Presses  [32]int
	Commands []string
}

func (a *actions) press(buttons uint32) {
	for bit := range a.Presses {
		a.Presses[bit] += int(buttons >> bit & 1)
	}
}

func (a *actions) pressCount() (n int) {
	for _, presses := range a.Presses {
		n += presses
	}
	return n
}

func (w *witness[G]) givenIn(seed uint64, index rules.LocalIndex) *actions {
	by := giver{seed, index}
	if w.given[by] == nil {
		w.given[by] = &actions{}
	}
	return w.given[by]
}

func (w *witness[G]) Pace(g *G) rules.Pace {
	if pacer, ok := w.CoopRules.(rules.Pacer[G]); ok {
		return pacer.Pace(g)
	}
	return 0
}

func digest(data []byte) uint64 {
	sum := fnv.New64a()
	_, _ = sum.Write(data) // a hash takes all
	return sum.Sum64()
}

type stepDigest struct {
	seed   uint64
	step   rules.Step
	digest uint64
}

func (w *witness[G]) New(setup rules.Setup, out *rules.Events) (*G, error) {
	g, err := w.CoopRules.New(setup, out)
	w.trace = &trace{Seed: setup.Seed}
	w.traces[g] = w.trace
	return g, err
}

func (w *witness[G]) RunEnded(e rules.Event) bool {
	_, up := e.(timeUp)
	return up || w.CoopRules.RunEnded(e)
}

func (w *witness[G]) LocalEvent(e rules.Event, me rules.Local) (rules.Event, bool) {
	if _, up := e.(timeUp); up {
		return e, true
	}
	return w.CoopRules.LocalEvent(e, me)
}

func (w *witness[G]) Step(g *G, in rules.PlayerInputs, out *rules.Events) {
	w.trace, w.hashed = w.traceOf(g), nil
	for _, p := range in.Joined {
		if !p.Returning {
			w.trace.Slots[p.Slot] = actions{}
		}
	}
	data := binary.LittleEndian.AppendUint64(w.scratch[:0], w.trace.Digest)
	data = append(data, byte(in.Host))
	if len(in.Left)+len(in.Joined) > 0 {
		data = fmt.Append(data, in.Left, in.Joined)
	}
	for slot, input := range in.Inputs {
		data = binary.LittleEndian.AppendUint32(data, input.Pressed)
		data = append(append(append(data, flag(input.Missing), flag(input.Paused), byte(len(input.Held))), input.Held...), input.Answer...)
		if landed := &w.trace.Slots[slot]; input.Pressed != 0 || input.Commands != nil {
			landed.press(input.Pressed)
			for _, command := range input.Commands {
				data, landed.Commands = append(data, command...), append(landed.Commands, string(command))
			}
		}
	}
	w.scratch, w.trace.Digest = data, digest(data)
	w.fresh = append(w.fresh, stepDigest{w.trace.Seed, in.Step, w.trace.Digest})
	w.CoopRules.Step(g, in, out)
	if in.Step+1 == w.endAt {
		out.Emit(timeUp{w.trace.Digest})
	}
}

// traceOf starts one for a state that the kit has copied only to look into a desync.
func (w *witness[G]) traceOf(g *G) *trace {
	if w.traces[g] == nil {
		w.traces[g] = &trace{}
	}
	return w.traces[g]
}

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}

// Picks is the first call of a seat that has its content.
func (w *witness[G]) Picks(c *content.Set) []string {
	var err error
	if w.inner, err = w.CoopRules.State().Resolve(c); err != nil {
		panic(err)
	}
	return w.CoopRules.Picks(c)
}

// State saves the trace with the state. The kit loads only snapshots, since the
// hash and the copy are the game's own.
func (w *witness[G]) State() rules.State[G] {
	return rules.State[G]{
		Hash: func(g *G) rules.Hash {
			w.hashed = g
			return w.inner.Hash(g)
		},
		Copy: func(dst, src *G) {
			w.inner.Copy(dst, src)
			delete(w.traces, dst)
			if src == w.hashed {
				w.traces[dst], w.hashed = new(*w.traceOf(src)), nil
			}
		},
		Bind: func(g *G, c *content.Set) error { return w.inner.Bind(g, c) },
		Save: func(g *G) ([]byte, error) {
			var saved bytes.Buffer
			state, err := w.inner.Save(g)
			err = errors.Join(err, gob.NewEncoder(&saved).Encode(w.traceOf(g)))
			return append(saved.Bytes(), state...), err
		},
		Load: func(data []byte) (*G, error) {
			saved := bytes.NewBuffer(data)
			w.trace, w.fresh = &trace{}, nil
			if err := gob.NewDecoder(saved).Decode(w.trace); err != nil {
				return nil, err
			}
			g, err := w.inner.Load(saved.Bytes())
			w.traces[g] = w.trace
			return g, err
		},
	}
}
