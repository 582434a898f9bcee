package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const gameSource = `package game

import ("time"; "github.com/coopkit/coopkit/rules")

type Rules struct{ rules.Defaults[int64] }

func (Rules) Spec() rules.Spec { return rules.Spec{} }
func (Rules) New(rules.Setup, *rules.Events) (*int64, error) { return new(int64), nil }
func (Rules) Step(g *int64, _ rules.PlayerInputs, _ *rules.Events) { *g = now() }

func now() int64 { return time.Now().Unix() } `

// enterGameModule makes a module of a game developer's, which requires this one.
func enterGameModule(t *testing.T) {
	const kit = "github.com/coopkit/coopkit"
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	mod, err := os.ReadFile("../../go.mod")
	require.NoError(t, err)
	sums, err := os.ReadFile("../../go.sum")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	t.Setenv("GOWORK", "off")
	require.NoError(t, os.CopyFS(".", fstest.MapFS{
		"go.mod": {Data: fmt.Appendf(nil, "%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n",
			strings.Replace(string(mod), kit, "example.com/bats", 1), kit, checkout)},
		"go.sum":           {Data: sums},
		"faulty/game.go":   {Data: []byte(gameSource + "//coopkit:allow")},
		"waived/game.go":   {Data: []byte(gameSource + "//coopkit:allow a test of desyncs")},
		"broken/game.go":   {Data: []byte(gameSource + "\nvar _ = missing")},
		"library/maths.go": {Data: []byte("package library")},
		"wasm/main.go":     {Data: []byte(`package main; import _ "syscall/js"; func main() {}`)},
		"empty/notes.txt":  {},
	}))
}

func TestVet(t *testing.T) {
	enterGameModule(t)
	status, stdout, stderr := coopkit(t, "vet", "./faulty")
	assert.Equal(t, 1, status)
	assert.Equal(t, `faulty/game.go:11:27: time.Now depends on the clock; count steps, from PlayerInputs.Step
	reached by game.Rules.Step -> game.now
faulty/game.go:11:47: //coopkit:allow needs a reason; say after it why peers still agree
`, filepath.ToSlash(stdout))
	assert.Empty(t, stderr)

	status, stdout, stderr = coopkit(t, "vet", "./waived", "./library")
	assert.Zero(t, status)
	assert.Empty(t, stdout+stderr)
}

func TestVetSaysWhyItCannotCheck(t *testing.T) {
	enterGameModule(t)
	for pattern, want := range map[string]string{
		"./broken":       `do not compile:\n.*game.go:12:9: undefined: missing\n$`,
		"./library":      "found no game: no type in these packages implements rules.CoopRules",
		"./wasm":         "bats/wasm imports syscall/js: begin those files with //go:build js",
		"./absent":       "absent.* not found",
		"./empty/...":    `no packages match \./empty/\.\.\.`,
		"faulty/game.go": "is a file: name its package",
	} {
		status, stdout, stderr := coopkit(t, "vet", pattern)
		assert.Equal(t, 1, status, pattern)
		assert.Empty(t, stdout)
		assert.Regexp(t, want, stderr)
	}
	status, _, stderr := coopkit(t, "vet")
	assert.Equal(t, 2, status)
	assert.Contains(t, stderr, "<packages>")
}
