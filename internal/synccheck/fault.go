package synccheck

import (
	"cmp"
	"fmt"
	"strings"
)

// fault is a finding, as the game's developer reads it.
type fault struct {
	cause cause
	// script is the run that it was found in.
	script *script
	// done counts the steps that had begun.
	done    int
	details []string
	// vague says that another pass can tell more.
	vague bool
}

func (f *fault) Error() string {
	var b strings.Builder
	seeded := f.script.Excerpt == nil
	if seeded {
		fmt.Fprintf(&b, "seed %d, ", f.script.Seed)
	}
	fmt.Fprintf(&b, "%s: %s\n", f.when(), f.cause.what)
	for _, detail := range f.details {
		fmt.Fprintf(&b, "    %s\n", detail)
	}
	if f.cause.likely != "" {
		fmt.Fprintf(&b, "Likely cause: %s.\n%s\n", f.cause.likely, f.cause.fix)
	}
	if seeded {
		fmt.Fprintf(&b, "To play this run alone, set Seed: %d, Seeds: 1.", f.script.Seed)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func (f *fault) when() string {
	from := cmp.Or(f.script.Excerpt, &excerpt{})
	switch {
	case f.done > 0:
		return fmt.Sprintf("step %d", int(from.First)+f.done-1)
	case from.State != nil:
		return fmt.Sprintf("on loading the state of step %d", from.First)
	}
	return "in New"
}

// cause is what was seen, what probably lies behind it, and what to do.
type cause struct{ what, likely, fix string }

const (
	unrepeatable = "two runs of the same inputs differ"
	orTagIt      = " If the field is only a cache, tag it `coop:\"-\"`."
)

var (
	mapOrder = cause{
		unrepeatable, "ranging over a map",
		"Range over its sorted keys, or keep a slice. Failing that, look for global randomness and goroutines.",
	}
	globalRandomness = cause{
		unrepeatable, "global randomness",
		"Keep a generator in the state, seeded from Setup.Seed. Failing that, look for ranging over a map, and goroutines.",
	}
	packageVariable = cause{
		unrepeatable, "a package variable, or a field of the rules, that the game changes",
		"Move it into the state.",
	}
	sharedVariable = cause{"a run differs when another is played beside it", packageVariable.likely, packageVariable.fix}
	sharedContent  = cause{
		unrepeatable, "Step alters content that all runs share",
		"Leave content as it was read, and copy what changes into the state.",
	}
	predictionLeaks = cause{
		"a run differs once steps have been predicted", "a predicted step changes a package variable or the content",
		"Where in.Predicted() holds, too, change only the state that Step is given.",
	}
	unstableHash = cause{
		"equal states have different hashes", "Hash or Save ranges over a map, or reads an address or a random seed",
		"Make it depend on the state's values alone, in a fixed order.",
	}
	wallClock = cause{
		"a run differs when it is played at another time", "the wall clock",
		"Count time in steps, from PlayerInputs.Step or a counter in the state.",
	}
	keptInput = cause{
		"a run differs when its inputs are overwritten after Step", "Step keeps a slice of its inputs",
		"The kit reuses them: clone what the state or an event keeps.",
	}
	lostBySave = cause{
		"the state differs after Save and Load", "a field that Save or Load forgets",
		"Save and load it exactly, or have Bind fill it." + orTagIt,
	}
	taggedState = cause{
		"a state that was saved and loaded goes another way", "Step alters content, or keeps state in a field that is not saved",
		"Leave content as it was read, and keep all that a later step reads in saved fields.",
	}
	lostByCopy = cause{
		"a copy differs from its source", "a field that Copy forgets, or leaves as it was in a reused dst",
		"Have Copy set every field." + orTagIt,
	}
	shallowCopy = cause{
		"stepping a copy changed its source", "a shallow Copy",
		"Give the copy its own slice, map or pointer for all that Step changes.",
	}
	taggedCopy = cause{
		"a state that was copied goes another way", "Copy forgets a field that Bind fills, or shares one that Step changes",
		"Bind does not run after Copy: have Copy share the content, and give dst caches of its own.",
	}
	hashSeesMore = cause{
		likely: "Hash sees what is no part of the state's values: a nil slice or map against an empty one, a cache, or an address",
		fix:    "Keep that difference, or leave it out of the hash.",
	}
	readerWrites = cause{
		likely: "a function that may only read the state changes it",
		fix:    "Peers call it at different times: make the change in Step." + orTagIt,
	}
	readerWritesTagged = cause{
		"a run differs when Choosing, Settled and Save are called", "one of them changes a cache or a variable that Step reads",
		"Peers call them at different times: let Step read nothing that they write.",
	}
	eventShares = cause{
		"an earlier event changed", "an event points into the state",
		"Events are read later, on another goroutine: clone what they hold.",
	}
	processHash = cause{
		"a second process has the same state and another hash", "a Hash that is seeded for each process, as hash/maphash is",
		"Use one with no seed, such as hash/fnv, or leave State.Hash nil.",
	}
	processValue = cause{
		"a second process plays the same inputs differently", "a value that each process has its own of",
		"Look for a package variable that is set once or by an earlier run, hash/maphash, an address, the time zone, or the environment.",
	}
)
