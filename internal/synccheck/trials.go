package synccheck

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// trial is a way to play a script that must make no difference. The zero trial
// plays it as it was recorded.
type trial[G any] struct {
	// cause is blamed when a step goes another way.
	cause cause
	// tagged says that the tagged fields from before that step may show why.
	tagged    bool
	realClock bool
	// start comes before New, and returns what to do before each step.
	start func() func(r *run[G]) *mismatch
	// reuses overwrites the inputs after each step.
	reuses bool
	// looksLate checks the state only once start's function has had it.
	looksLate bool
}

// mismatch is where a trial left the recorded run.
type mismatch struct {
	cause cause
	done  int
	got   observation
	saved []byte
	// crash, unless empty, stands in for what it got.
	crash string
}

// trials are in an order in which the fault behind one does not fail an earlier one.
func (c *checker[G]) trials() []trial[G] {
	trials := []trial[G]{
		{cause: sharedVariable, start: besideAnother[G]},
		{cause: keptInput, reuses: true},
		{cause: taggedState, tagged: true, start: throughLoad[G]},
		{cause: taggedCopy, tagged: true, start: throughCopy[G]},
		{cause: readerWritesTagged, tagged: true, start: withReaders[G]},
	}
	if c.t != nil {
		trials = append(trials, trial[G]{cause: wallClock, start: onRacingClock[G]}, trial[G]{cause: wallClock, realClock: true})
	}
	return trials
}

// screens put the trials that cannot hide each other into one run, since each look at a large
// state is slow. Whatever fails a trial fails one of these.
func (c *checker[G]) screens() []trial[G] {
	untouched := []func() func(*run[G]) *mismatch{besideAnother[G], withReaders[G]}
	if c.t != nil {
		untouched = append(untouched, onRacingClock[G])
	}
	screens := []trial[G]{{cause: sharedVariable, start: together(untouched...), reuses: true}}
	if c.ownCopy {
		return append(screens,
			trial[G]{cause: taggedState, start: together(reloading[G]), looksLate: true, realClock: true},
			trial[G]{cause: taggedCopy, start: throughCopy[G]})
	}
	// The default Copy keeps all that the default Save and Load do, and binds as they do.
	return append(screens, trial[G]{cause: taggedState, start: together(predicting[G], reloading[G]), looksLate: true, realClock: true})
}

func together[G any](starts ...func() func(*run[G]) *mismatch) func() func(*run[G]) *mismatch {
	return func() func(*run[G]) *mismatch {
		var all []func(*run[G]) *mismatch
		for _, start := range starts {
			all = append(all, start())
		}
		return func(r *run[G]) (m *mismatch) {
			for _, between := range all {
				m = cmp.Or(m, between(r))
			}
			return m
		}
	}
}

// tryAll has the trials name the cause of what a screen has found.
func (c *checker[G]) tryAll(s *script) error {
	for _, screen := range c.screens() {
		found := c.try(s, screen, len(s.Steps))
		if found == nil {
			continue
		}
		for _, t := range c.trials() {
			if m := c.try(s, t, len(s.Steps)); m != nil {
				return c.diagnose(s, t, m)
			}
		}
		return c.diagnose(s, screen, found)
	}
	return nil
}

// try plays some steps of a script, as far as they go as recorded.
func (c *checker[G]) try(s *script, t trial[G], steps int) (m *mismatch) {
	c.play(s, t, func(r *run[G], between func(*run[G]) *mismatch) {
		check := func(r *run[G]) *mismatch { return r.check(t.cause) }
		first, second := check, between
		if t.looksLate {
			first, second = between, check
		}
		crash := guard(func() {
			r.begin()
			for m = first(r); m == nil; m = first(r) {
				m = second(r)
				if m != nil || r.done == steps {
					return
				}
				t.step(r)
			}
		})
		if crash != "" {
			m = &mismatch{cause: t.cause, done: r.done, crash: crash}
		}
	})
	return m
}

// visit plays some steps of a script whatever they give, and then calls f,
// unless the game crashes.
func (c *checker[G]) visit(s *script, t trial[G], steps int, f func(r *run[G])) {
	c.play(s, t, func(r *run[G], between func(*run[G]) *mismatch) {
		guard(func() {
			r.begin()
			for between(r); r.done < steps; between(r) {
				t.step(r)
			}
			f(r)
		})
	})
}

func (c *checker[G]) play(s *script, t trial[G], f func(r *run[G], between func(*run[G]) *mismatch)) {
	play := func() {
		between := func(*run[G]) *mismatch { return nil }
		if t.start != nil {
			between = t.start()
		}
		f(&run[G]{checker: c, script: s}, between)
	}
	if t.realClock {
		play()
	} else {
		onStoppedClock(c.t, play)
	}
}

func (t trial[G]) step(r *run[G]) {
	in := r.step()
	if !t.reuses {
		return
	}
	for _, input := range in.Inputs {
		invert(input.Held)
		invert(input.Answer)
		for _, command := range input.Commands {
			invert(command)
		}
		clear(input.Commands)
	}
	for _, p := range in.Joined {
		invert(p.Loadout)
	}
	clear(in.Inputs)
	clear(in.Left)
	clear(in.Joined)
}

func invert(data []byte) {
	for i := range data {
		data[i] = ^data[i]
	}
}

// besideAnother takes turns with a second run, which shows even a package
// variable that New resets.
func besideAnother[G any]() func(*run[G]) *mismatch {
	var other *run[G]
	return func(r *run[G]) *mismatch {
		if other == nil {
			other = &run[G]{checker: r.checker, script: r.script}
			other.begin()
		}
		if other.done < len(r.script.Steps) {
			other.step()
		}
		return nil
	}
}

// onRacingClock moves every digit of the clock, at the start and on each step.
func onRacingClock[G any]() func(*run[G]) *mismatch {
	const leap = time.Minute + 7*time.Second + 123456789
	time.Sleep(9001*25*time.Hour + leap)
	return func(*run[G]) *mismatch {
		time.Sleep(leap)
		return nil
	}
}

func reloading[G any]() func(*run[G]) *mismatch {
	return func(r *run[G]) *mismatch {
		saved, err := r.state.Save(r.g)
		must("Save", err)
		if r.ownCopy {
			saved = bytes.Clone(saved) // its Save may use the memory again
		}
		r.g, err = r.state.Load(saved)
		must("Load", err)
		return nil
	}
}

func throughLoad[G any]() func(*run[G]) *mismatch {
	reload := reloading[G]()
	return func(r *run[G]) *mismatch {
		reload(r)
		return r.check(lostBySave)
	}
}

// predicting steps a copy with other inputs, and leaves it at that.
func predicting[G any]() func(*run[G]) *mismatch {
	spare, random := new(G), rand.New(rand.NewPCG(1, 1))
	return func(r *run[G]) *mismatch {
		r.state.Copy(spare, r.g)
		r.predict(spare, random)
		return nil
	}
}

func (r *run[G]) predict(copied *G, random *rand.Rand) {
	if r.done < len(r.script.Steps) {
		r.rules.Step(copied, r.script.mispredict(r.done, random).AsPredicted(&r.asked), new(rules.Events))
	}
}

// throughCopy steps a copy with other inputs, as prediction does, copies over
// it, and goes on with that copy.
func throughCopy[G any]() func(*run[G]) *mismatch {
	spare, random := new(G), rand.New(rand.NewPCG(1, 1))
	return func(r *run[G]) *mismatch {
		r.state.Copy(spare, r.g)
		ahead := *r
		ahead.g = spare
		if m := ahead.check(lostByCopy); m != nil {
			return m
		}
		r.predict(spare, random)
		if m := r.check(shallowCopy); m != nil {
			return m
		}
		r.state.Copy(spare, r.g)
		r.g, spare = spare, r.g
		return r.check(lostByCopy)
	}
}

// mispredict returns a step in which the players do as they do in some other.
func (s *script) mispredict(step int, random *rand.Rand) rules.PlayerInputs {
	guess, other := cloneStep(s.Steps[step]), cloneStep(s.Steps[random.IntN(len(s.Steps))])
	for i := range min(len(guess.Inputs), len(other.Inputs)) {
		if in := &guess.Inputs[i]; !in.Missing {
			in.Held, in.Pressed = other.Inputs[i].Held, other.Inputs[i].Pressed
		}
	}
	return guess
}

func withReaders[G any]() func(*run[G]) *mismatch {
	return func(r *run[G]) *mismatch {
		for _, reader := range r.readers() {
			reader.call()
		}
		return nil
	}
}
