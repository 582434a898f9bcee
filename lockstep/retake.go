package lockstep

import (
	"bytes"

	"github.com/coopkit/coopkit/rules"
)

// A guest samples a round trip ahead. When the pace falls, the steps that it has sampled for
// are due up to 16 times later, and its player would have no control until they had passed.
// So it takes those samples again, and the host replaces the ones that it has.

// retake follows a change of pace. It gives up the samples that are now far from due.
func (g *guest) retake() {
	l, s := &g.local, &g.schedule
	from := max(s.stepsDue(s.sampleOrigin, g.clock.wall), g.log.next, g.simulated+g.timing.delay, l.samples.first)
	if l.samples.next <= from+rules.Step(outage/s.step) {
		return
	}
	l.retaken = max(l.retaken, l.samples.next)
	for l.samples.next > from && !l.now.lacksAnswerOf(l.samples.at(l.samples.next-1)) {
		l.samples.next--
	}
	g.acked.sample = min(g.acked.sample, l.samples.next)
	l.sealed = l.presses.next
	clear(l.answerSent[:])
	l.bringForward(l.samples.next, l.samples.next)
}

// retakes reports whether the host may still have first takes.
func (g *guest) retakes() bool { return g.log.next < g.local.retaken }

// lacksAnswerOf reports whether another sample has an answer that would be lost with it.
func (s *sample) lacksAnswerOf(other *sample) bool {
	for player := range other.players() {
		if answer := other.of(player).answer; len(answer) > 0 && !bytes.Equal(answer, s.of(player).answer) {
			return true
		}
	}
	return false
}

// ackable returns how far a guest believes an ack of its samples. One that is not past
// those which were retaken may be for their first takes.
func (g *guest) ackable(acked rules.Step) rules.Step {
	if acked <= g.local.retaken {
		acked = min(acked, g.log.next)
	}
	return min(acked, g.local.samples.next)
}

// replace takes a sample for a step that has one already. If it differs it is a retake, and
// the first takes of the later steps are out of date too.
func (g *remote) replace(step rules.Step, s *sample, spec *rules.Spec) error {
	samples := &g.feed.samples
	if step < samples.first || step >= samples.next {
		return nil
	}
	if had := samples.at(step); had.presence == onTime && had.same(s) {
		return nil
	}
	if err := g.checked.check(s, spec); err != nil {
		return err
	}
	for ; step < samples.next; step++ {
		samples.at(step).set(s)
	}
	return nil
}

// bringForward moves the actions that are for steps past one to another.
func (in *input) bringForward(past, to rules.Step) {
	for _, q := range [...]*actions{&in.presses, &in.commands} {
		for n := q.first; n < q.next; n++ {
			if a := q.at(n); a.step > past {
				a.step = to
			}
		}
	}
}
