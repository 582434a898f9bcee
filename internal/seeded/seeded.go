// Package seeded makes the property tests of a package that imports it repeat.
// The flag -rapid.seed still chooses another seed, and 0 a random one.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // defines the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
