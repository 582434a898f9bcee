package synccheck

import (
	"bytes"
	"cmp"

	"github.com/coopkit/coopkit/rules"
)

// maxKept bounds the bytes of a script's observations. Later ones are played again.
const maxKept = 32 << 20

// record plays a seed twice: to choose its inputs, which takes the local half,
// and then with nothing but New and Step, to see what they give.
func (c *checker[G]) record(seed uint64) (*script, error) {
	s := &script{Seed: seed, Settings: c.Settings}
	f := c.pass(&run[G]{checker: c, script: s}, (*run[G]).chooseInputs)
	if f != nil && f.vague {
		s.Steps = nil
		again := &run[G]{checker: c, script: s, suspect: f.done + 1}
		f = cmp.Or(c.pass(again, (*run[G]).chooseInputs), f)
	}
	if f == nil {
		f = c.pass(&run[G]{checker: c, script: s}, (*run[G]).recordOutcomes)
	}
	if f != nil {
		return nil, f
	}
	return s, nil
}

func (c *checker[G]) pass(r *run[G], play func(*run[G]) *fault) (f *fault) {
	onStoppedClock(c.t, func() {
		if crash := guard(func() { f = play(r) }); crash != "" {
			f = &fault{cause: cause{what: "the run cannot go on"}, details: []string{crash}}
		}
	})
	if f != nil {
		f.script, f.done = r.script, r.done
	}
	return f
}

func (r *run[G]) chooseInputs() *fault {
	p := newParty(r)
	r.script.Players = p.players()
	r.begin()
	r.script.pristine = dumpAll(r.g)
	for {
		last := r.done == r.Steps || r.ended()
		if f := r.checkReaders(p, last); f != nil || last {
			return f
		}
		events, emitted := r.events, dumpEvents(r.events)
		r.step()
		if now := dumpEvents(events); !bytes.Equal(emitted, now) {
			return &fault{cause: eventShares, details: differences(emitted, now)}
		}
	}
}

func (r *run[G]) recordOutcomes() *fault {
	s, size := r.script, 0
	for r.begin(); ; r.step() {
		s.Digests = append(s.Digests, r.digest())
		if size <= maxKept {
			seen := r.look(s.Digests[r.done])
			size += len(seen.State) + len(seen.Events)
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
	readers := []reader{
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
	}
	if r.glancer.coversHash && !r.thorough() {
		return readers // a glance calls all of the game's code that these two would
	}
	return append(readers, reader{"Save", func() { r.save() }}, reader{"Hash", func() { r.state.Hash(r.g) }})
}

// checkReaders calls each, and chooses the next step's inputs unless this is the last. Only a
// thorough run says which of them has changed the state, and where.
func (r *run[G]) checkReaders(p *party[G], last bool) *fault {
	readers := r.readers()
	if !last {
		readers = append(readers, reader{p.stateReaders(), func() { r.script.Steps = append(r.script.Steps, p.next()) }})
	}
	if r.thorough() {
		return r.blameReader(readers)
	}
	before := r.glancer.glance(r.g)
	for _, reader := range readers {
		reader.call()
	}
	if r.glancer.glance(r.g) == before {
		return nil
	}
	return &fault{cause: readerWrote("Choosing, Save, Hash or " + p.stateReaders()), vague: true}
}

func (r *run[G]) blameReader(readers []reader) *fault {
	before := dump(r.g)
	for _, reader := range readers {
		reader.call()
		if after := dump(r.g); !bytes.Equal(before, after) {
			return &fault{cause: readerWrote(reader.name), details: differences(before, after)}
		}
	}
	return nil
}

func readerWrote(name string) cause {
	why := readerWrites
	why.what = "the state differs after a call of " + name
	return why
}
