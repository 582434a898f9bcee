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

// witness wraps one program's rules, and keeps a trace of every step that led to
// its state. The trace rides in snapshots, so it is that of the whole lineage.
type witness[G any] struct {
	rules.CoopRules[G]
	inner rules.State[G]
	trace trace
	// fresh holds the steps since the simulator last looked.
	fresh   []stepDigest
	scratch []byte
	// live is the state that the run is on. Once the kit saves another it is looking into
	// a desync, and the steps that it simulates for that are not the run's.
	live     *G
	desynced bool
}

type trace struct {
	Digest uint64
	Slots  [rules.MaxSlots]actions
}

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

func digest(data []byte) uint64 {
	sum := fnv.New64a()
	_, _ = sum.Write(data) // a hash takes all
	return sum.Sum64()
}

type stepDigest struct {
	step   rules.Step
	digest uint64
}

func (w *witness[G]) Step(g *G, in rules.PlayerInputs, out *rules.Events) {
	if w.desynced {
		w.CoopRules.Step(g, in, out)
		return
	}
	for _, p := range in.Joined {
		if !p.Returning {
			w.trace.Slots[p.Slot] = actions{}
		}
	}
	data := binary.LittleEndian.AppendUint64(w.scratch[:0], w.trace.Digest)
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
	w.fresh = append(w.fresh, stepDigest{in.Step, w.trace.Digest})
	w.CoopRules.Step(g, in, out)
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
			w.live = g
			return w.inner.Hash(g)
		},
		Copy: func(dst, src *G) { w.inner.Copy(dst, src) },
		Bind: func(g *G, c *content.Set) error { return w.inner.Bind(g, c) },
		Save: func(g *G) ([]byte, error) {
			w.desynced = w.desynced || g != w.live
			var saved bytes.Buffer
			state, err := w.inner.Save(g)
			err = errors.Join(err, gob.NewEncoder(&saved).Encode(w.trace))
			return append(saved.Bytes(), state...), err
		},
		Load: func(data []byte) (*G, error) {
			saved := bytes.NewBuffer(data)
			w.trace, w.fresh = trace{}, nil
			if err := gob.NewDecoder(saved).Decode(&w.trace); err != nil {
				return nil, err
			}
			return w.inner.Load(saved.Bytes())
		},
	}
}
