package state

import "fmt"

// maxDepth bounds how deep slices, maps and interfaces may nest in a value. It ends one that
// contains itself, well within a browser's call stack. A pointer adds no depth, since its
// target waits in a queue.
const maxDepth = 1000

// failure unwinds a walk, so that its inner loops check no errors.
type failure struct{ error }

// fail is never inlined, like the other cold helpers here, to keep each game's wasm small.
//
//go:noinline
func fail(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

// catch is deferred where a walk begins.
func catch(err *error) {
	switch value := recover().(type) {
	case nil:
	case failure:
		*err = value.error
	default:
		panic(value)
	}
}

// depth counts the containers that a walk is inside.
type depth int

func (d *depth) enter() {
	*d++
	if *d > maxDepth {
		tooDeep()
	}
}

//go:noinline
func tooDeep() {
	fail("values nest over %d deep, as a slice or a map that contains itself does", maxDepth)
}

func (d *depth) leave() { *d-- }
