package synccheck

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/coopkit/coopkit/internal/diff"
)

const (
	// repeats is enough to see a map of two entries in its other order, which
	// comes one time in eight.
	repeats = 100
	// smallMap is the size up to which Go only rotates the order of a map.
	smallMap = 8
)

// diagnose blames a trial only if the game repeats itself without it, since one
// that does not can fail any trial.
func (c *checker[G]) diagnose(s *script, t trial[G], m *mismatch) *fault {
	first := c.firstUnrepeatable(s, m.done)
	if first == nil && (t.realClock || c.try(s, t, m.done) != nil) {
		f := c.describe(s, m)
		if t.tagged && m.cause == t.cause && m.done > 0 {
			f.addTagged("before that step", c.allAt(s, trial[G]{}, m.done-1), c.allAt(s, t, m.done-1))
		}
		return f
	}
	if first == nil {
		first = m
	}
	return c.diagnoseUnrepeatable(s, first)
}

// firstUnrepeatable looks for the earliest state, within some steps, that plain
// runs do not always reach. Looking costs far more than stepping, so it looks at
// the last state alone until that differs.
func (c *checker[G]) firstUnrepeatable(s *script, steps int) (first *mismatch) {
	for alike := 0; alike < repeats && steps >= 0; alike++ {
		var last *mismatch
		c.visit(s, trial[G]{}, steps, func(r *run[G]) { last = r.check(cause{}) })
		if last != nil {
			first = cmp.Or(c.try(s, trial[G]{}, steps), last)
			steps, alike = first.done-1, 0
		}
	}
	return first
}

func (c *checker[G]) diagnoseUnrepeatable(s *script, m *mismatch) *fault {
	f := c.describe(s, m)
	if c.onlyHashDiffers(s, m) {
		f.cause = unstableHash
		return f
	}
	if c.asked && distinct(c.outcomes(s, m.done)) == 1 {
		f.cause = predictionLeaks
		return f
	}
	// What a package variable does, it does in every fresh process alike.
	alike, known := c.freshProcessesAgree(s, m.done)
	if alike || !known {
		if f.addTagged("since the first run began", s.pristine, c.allAt(s, trial[G]{}, 0)) {
			f.cause = sharedContent
			return f
		}
	}
	if alike {
		f.cause = packageVariable
		return f
	}
	f.cause = globalRandomness
	largest := 0
	c.visit(s, trial[G]{}, m.done, func(r *run[G]) { largest = largestMap(r.g) })
	if largest > smallMap || largest > 1 && distinct(c.outcomes(s, m.done)) <= smallMap {
		f.cause = mapOrder
	}
	if !known {
		f.cause.fix += " With no second process to tell them apart, it may also be a package variable."
	}
	return f
}

// outcomes plays some steps of a script over and over.
func (c *checker[G]) outcomes(s *script, steps int) []digest {
	digests := make([]digest, repeats)
	for i := range digests {
		c.visit(s, trial[G]{}, steps, func(r *run[G]) { digests[i] = r.digest() })
		if i == 0 {
			// It may be a later step that changes what the next run reads.
			c.visit(s, trial[G]{}, len(s.Steps), func(*run[G]) {})
		}
	}
	return digests
}

func distinct(digests []digest) int {
	seen := map[digest]bool{}
	for _, d := range digests {
		seen[d] = true
	}
	return len(seen)
}

func (c *checker[G]) allAt(s *script, t trial[G], steps int) (all []byte) {
	c.visit(s, t, steps, func(r *run[G]) { all = dumpAll(r.g) })
	return all
}

// wanted returns the recorded run after some steps, and its saved state.
func (c *checker[G]) wanted(s *script, done int) (want observation, saved []byte) {
	c.visit(s, trial[G]{}, done, func(r *run[G]) { want, saved = r.look(s.Digests[done]), r.save() })
	if done < len(s.kept) {
		want = s.kept[done]
	}
	return want, saved
}

func (c *checker[G]) onlyHashDiffers(s *script, m *mismatch) bool {
	got, recorded := m.got.Digest, s.Digests[m.done]
	if m.crash != "" || got.Events != recorded.Events {
		return false
	}
	if !c.glancer.coversHash {
		return got.State == recorded.State
	}
	want, _ := c.wanted(s, m.done)
	return want.Hash != m.got.Hash && bytes.Equal(want.State, m.got.State)
}

// describe lists the fields in which a mismatch differs from the recorded run.
func (c *checker[G]) describe(s *script, m *mismatch) *fault {
	f := &fault{cause: m.cause, script: s, done: m.done}
	if m.cause == shallowCopy {
		f.done++ // the copy was a step ahead
	}
	if m.crash != "" {
		f.details = []string{m.crash}
		return f
	}
	want, saved := c.wanted(s, m.done)
	f.details = slices.Concat(differences(want.State, m.got.State), differences(want.Events, m.got.Events))
	if c.onlyHashDiffers(s, m) {
		f.details = append(differences(saved, m.saved), fmt.Sprintf("Hash: %v, %v", want.Hash, m.got.Hash))
		if m.cause == lostBySave || m.cause == lostByCopy {
			f.cause.likely, f.cause.fix = hashSeesMore.likely, hashSeesMore.fix
		}
	}
	return f
}

// shownFields is the most fields that a list of differences has.
const shownFields = 6

func differences(a, b []byte) (lines []string) {
	fields, more := diff.Saved(a, b, shownFields)
	for _, f := range fields {
		lines = append(lines, line(f))
	}
	if more {
		lines = append(lines, "and more")
	}
	return lines
}

func line(f diff.Field) string { return f.Path + ": " + f.A + ", " + f.B }

// addTagged lists how two dumps differ in their tagged fields, if they do. It
// takes few lines from each, so that a harmless cache does not crowd out the rest.
func (f *fault) addTagged(when string, a, b []byte) bool {
	const searched, each = 1 << 16, 2
	if a == nil || b == nil || bytes.Equal(a, b) {
		return false
	}
	fields, _ := diff.Saved(a, b, searched)
	var lines []string
	shown := map[string]int{}
	for _, field := range fields {
		root, _, tagged := strings.Cut(field.Path, taggedMark)
		shown[root]++
		if tagged && shown[root] <= each && len(lines) < shownFields {
			field.Path = strings.ReplaceAll(field.Path, taggedMark, "")
			lines = append(lines, "  "+line(field))
		}
	}
	if lines != nil {
		f.details = append(append(f.details, `and `+when+`, in fields tagged coop:"-":`), lines...)
	}
	return lines != nil
}
