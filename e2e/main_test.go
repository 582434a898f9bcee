//go:build integration && !js

package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/internal/acmetest"
)

const module = "github.com/coopkit/coopkit"

// patience only turns a hang into a failure.
const patience = 90 * time.Second

// binDir holds the built programs.
var binDir string

// binDirVariable hands binDir to a test that runs again in a namespace.
const binDirVariable = "COOPKIT_E2E_PROGRAMS"

func TestMain(m *testing.M) {
	// Runs go by the clock and leave the processor idle, so more can overlap
	// than there are cores. The command line still wins.
	if err := flag.Set("test.parallel", "12"); err != nil {
		panic(err)
	}
	if binDir = os.Getenv(binDirVariable); binDir != "" {
		goleak.VerifyTestMain(m, acmetest.IgnoreValidator)
		return
	}
	goleak.VerifyTestMain(withPrograms{m})
}

// withPrograms builds the programs once, for all tests.
type withPrograms struct{ tests *testing.M }

func (w withPrograms) Run() int {
	var err error
	if binDir, err = os.MkdirTemp("", "coopkit-e2e"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir) //nolint:errcheck // only temporary files
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", binDir, module+"/cmd/...").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building the programs: %v\n%s", err, out)
		return 1
	}
	return w.tests.Run()
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(2 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}

func isClosed(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}
