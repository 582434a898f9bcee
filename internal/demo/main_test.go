package demo

import (
	"flag"
	"testing"
)

// TestMain seeds the property test and keeps it short. Flags on the command
// line still win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "15"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
