package lockstep

import "github.com/coopkit/coopkit/rules"

// presence says how a step came by a player's input.
type presence uint8

const (
	// onTime is the player's own sample for the step.
	onTime presence = iota
	// repeated is an earlier sample, because the right one was late.
	repeated
	// missing is no input, because the player has been silent for too long.
	missing
)

// feed is a guest's input on the host, which fills in where it must.
type feed struct {
	input
	// latest is the newest sample that is not for a future step. It came, or
	// was used, on step latestAt.
	latest   sample
	latestAt rules.Step
}

// take keeps the guest's sample for a step, when next is the one to confirm.
// One that is too late for its own step still beats an older one.
func (f *feed) take(step rules.Step, s *sample, next rules.Step) {
	if step < next {
		f.latest.set(s)
		f.latestAt = next
		return
	}
	for f.samples.next < step {
		f.samples.push().presence = missing
	}
	f.samples.push().set(s)
}

// use returns the input of the next step, and forgets that step's sample.
func (f *feed) use(step, repeatFor rules.Step) *sample {
	if f.samples.len() == 0 {
		f.samples.push().presence = missing
	}
	switch s := f.samples.at(step); {
	case s.presence == onTime:
		f.latest.set(s)
		f.latestAt = step
	case step-f.latestAt <= repeatFor:
		f.latest.presence = repeated
	default:
		// The pause stays: a friend's bad line should not unpause the game.
		f.latest.set(&sample{paused: f.latest.paused, presence: missing})
	}
	f.samples.first++
	return &f.latest
}

// skip passes over a step in which the guest has no slot.
func (f *feed) skip(step rules.Step) {
	f.samples.first = step + 1
	f.samples.next = max(f.samples.next, f.samples.first)
	f.latestAt = step
}
