package synccheck

import (
	"bytes"
	"fmt"

	"github.com/coopkit/coopkit/rules"
)

// maxKept bounds the bytes of a script's observations. Later ones are played again.
const maxKept = 64 << 20

// record plays a seed twice: to choose its inputs, which takes the local half,
// and then with nothing but New and Step, to see what they give.
func (c *checker[G]) record(seed uint64) (*script, error) {
	s := &script{Seed: seed, Settings: c.Settings}
	var f *fault
	for _, pass := range []func(*run[G]) *fault{(*run[G]).chooseInputs, (*run[G]).recordOutcomes} {
		r := &run[G]{checker: c, script: s}
		onStoppedClock(c.t, func() {
			if crash := guard(func() { f = pass(r) }); crash != "" {
				f = &fault{cause: cause{what: "the run cannot go on"}, details: []string{crash}}
			}
		})
		if f != nil {
			f.seed, f.done = seed, r.done
			return nil, f
		}
	}
	return s, nil
}

func (r *run[G]) chooseInputs() *fault {
	p := newParty(r)
	r.script.Players = p.players()
	r.begin()
	r.script.pristine = dumpAll(r.g)
	for r.done < r.Steps && !r.ended() {
		if f := r.checkReaders(); f != nil {
			return f
		}
		before := dump(r.g)
		r.script.Steps = append(r.script.Steps, p.next())
		if f := r.changedBy(p.stateReaders(), before); f != nil {
			return f
		}
		events, emitted := r.events, dumpEvents(r.events)
		r.step()
		if now := dumpEvents(events); !bytes.Equal(emitted, now) {
			return &fault{cause: eventShares, details: differences(emitted, now)}
		}
	}
	return r.checkReaders()
}

func (r *run[G]) recordOutcomes() *fault {
	s, size := r.script, 0
	for r.begin(); ; r.step() {
		seen := r.look()
		s.Digests = append(s.Digests, seen.digest())
		size += len(seen.State) + len(seen.Events)
		if size <= maxKept {
			s.kept = append(s.kept, seen)
		}
		if r.done == len(s.Steps) {
			return nil
		}
	}
}

// reader is a call that peers make at different times, or not at all.
type reader struct {
	name string
	call func()
}

func (r *run[G]) readers() []reader {
	inputs := make([]rules.Input, len(r.script.Players))
	if r.done > 0 {
		inputs = r.script.Steps[r.done-1].Inputs
	}
	return []reader{
		{"Choosing", func() {
			for slot := range inputs {
				r.rules.Choosing(r.g, rules.Slot(slot))
			}
		}},
		{"Settled", func() {
			for slot, in := range inputs {
				if len(in.Answer) > 0 {
					r.rules.Settled(r.g, rules.Slot(slot), cloneBytes(in.Answer))
				}
			}
		}},
		{"Save", func() { r.save() }},
		{"Hash", func() { r.state.Hash(r.g) }},
	}
}

func (r *run[G]) checkReaders() *fault {
	before := dump(r.g)
	for _, reader := range r.readers() {
		reader.call()
		if f := r.changedBy(reader.name, before); f != nil {
			return f
		}
	}
	return nil
}

func (r *run[G]) changedBy(name string, before []byte) *fault {
	after := dump(r.g)
	if bytes.Equal(before, after) {
		return nil
	}
	why := readerWrites
	why.what = fmt.Sprintf("the state differs after a call of %s", name)
	return &fault{cause: why, details: differences(before, after)}
}
