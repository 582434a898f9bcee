//go:build integration

package main

import (
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// batsSource is a game in package main. Its step 70 depends on the order of a map.
const batsSource = `package main

import ("maps"; "slices"; "github.com/coopkit/coopkit/rules")

type Game struct { Order int64; Bats map[int64]bool }

type Rules struct{ rules.Defaults[Game] }

func (Rules) Spec() rules.Spec { return rules.Spec{Name: "bats"} }

func (Rules) New(rules.Setup, *rules.Events) (*Game, error) {
	return &Game{Bats: map[int64]bool{1: true, 2: true, 3: true}}, nil
}

func (Rules) Step(g *Game, in rules.PlayerInputs, _ *rules.Events) {
	for _, bat := range slices.Collect(maps.Keys(g.Bats)) {
		if in.Step == 70 { g.Order = g.Order*10 + bat }
	}
}

func main() {}
`

// batsPlay is a test of that game which plays until it desyncs, and keeps the report.
const batsPlay = `package main

import ("os"; "testing"; "time"; "github.com/coopkit/coopkit/testing/cooptest")

func TestPlay(t *testing.T) {
	for {
		table := cooptest.NewTable(t, Rules{}, cooptest.TableOptions{})
		table.Start()
		table.Advance(5 * time.Second)
		if desync := table.Players[0].Failed().Desync; desync != nil {
			if err := os.WriteFile("Desync (1).replay", desync.File, 0o600); err != nil { t.Fatal(err) }
			return
		}
	}
}
`

// enterBats enters a game module, and returns the path of a recording of some other game.
func enterBats(t *testing.T) (sample string) {
	sample, err := filepath.Abs("../../replay/testdata/format2/host.replay")
	require.NoError(t, err)
	enterGameModule(t)
	t.Setenv("GOFLAGS", "-mod=mod")
	t.Setenv("GOPROXY", "off")
	for _, folder := range []string{"broken", "wasm"} {
		require.NoError(t, os.RemoveAll(folder))
	}
	return sample
}

func putFile(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func textOf(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func goTest(t *testing.T, args ...string) (string, error) {
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"test", "-vet=off"}, args...)...).CombinedOutput()
	return string(out), err
}

func TestTestFromADesyncFailsUntilTheGameIsFixed(t *testing.T) {
	enterBats(t)
	putFile(t, "bats/main.go", batsSource)
	putFile(t, "bats/play_test.go", batsPlay)
	t.Chdir("bats")
	out, err := goTest(t, "-run", "TestPlay")
	require.NoError(t, err, out)

	status, stdout, stderr := coopkit(t, "test-from", "Desync (1).replay")
	require.Zero(t, status, stderr)
	assert.Contains(t, stdout, "go test -run TestReplayDesync1 example.com/bats/bats\n")
	assert.Equal(t, textOf(t, "Desync (1).replay"), textOf(t, "testdata/desync_1.replay"))

	out, err = goTest(t, "-run", "TestReplayDesync1")
	require.Error(t, err, out)
	assert.Regexp(t, `step 70: two runs of the same inputs differ\s+Order: \d+, \d+\s+Likely cause: ranging over a map`, out)

	putFile(t, "main.go", strings.Replace(batsSource, "slices.Collect", "slices.Sorted", 1))
	out, err = goTest(t, "-v", "-run", "TestReplayDesync1")
	require.NoError(t, err, out)
	assert.Contains(t, out, "--- PASS: TestReplayDesync1")
	assert.NotContains(t, out, "second process")
}

func TestTestFromOverwritesNothing(t *testing.T) {
	sample := enterBats(t)
	putFile(t, "waived/testdata/host.replay", "mine")
	putFile(t, "waived/host_2_replay_test.go", "package game\n")
	putFile(t, "waived/other_test.go", "package game\nimport \"testing\"\nfunc TestReplayHost3(*testing.T) {}\n")
	t.Chdir("empty") // the game is elsewhere in the module

	status, stdout, stderr := coopkit(t, "test-from", sample, "--rules", "waived.Rules")
	require.Zero(t, status, stderr)
	assert.Contains(t, filepath.ToSlash(stdout), "Wrote ../waived/testdata/host_4.replay\nWrote ../waived/host_4_replay_test.go\n")
	assert.Equal(t, "mine", textOf(t, "../waived/testdata/host.replay"))
	assert.Equal(t, "package game\n", textOf(t, "../waived/host_2_replay_test.go"))

	status, _, stderr = coopkit(t, "test-from", sample, "--rules", "waived.Rules")
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, "TestReplayHost4 already plays this file")
}

func TestTestFromSaysWhatIsLeftToFillIn(t *testing.T) {
	sample := enterBats(t)
	putFile(t, "hard/world/world.go", "package world\ntype World struct{ Bats int }\n")
	putFile(t, "hard/rules.go", `package hard
import ("example.com/bats/hard/world"; "github.com/coopkit/coopkit/rules")
type tuned struct { rules.Defaults[world.World]; level int }
type Alias = tuned
func (*tuned) Spec() rules.Spec { return rules.Spec{Name: "tally"} }
func (*tuned) New(rules.Setup, *rules.Events) (*world.World, error) { return &world.World{}, nil }
func (*tuned) Step(*world.World, rules.PlayerInputs, *rules.Events) {}
`)
	t.Chdir("hard")
	whole := textOf(t, sample)
	putFile(t, "crash.replay", whole[:len(whole)-3])

	status, stdout, stderr := coopkit(t, "test-from", "crash.replay")
	require.Zero(t, status, stderr)
	assert.Regexp(t, `fields of the rules.*\n.*played with content.*\n.*cut off after step`, stdout)
	written := textOf(t, "crash_replay_test.go")
	assert.Contains(t, written, `cooptest.Replay(t, &tuned{}, "testdata/crash.replay", cooptest.ReplayOptions[world.World]{`)
	formatted, err := format.Source([]byte(written))
	require.NoError(t, err)
	assert.Equal(t, string(formatted), written)

	out, _ := goTest(t)
	assert.Contains(t, out, "load it in ReplayOptions.Content")
}

func TestTestFromSaysWhyItWroteNothing(t *testing.T) {
	sample := enterBats(t)
	refuses := func(want string, args ...string) {
		t.Helper()
		status, stdout, stderr := coopkit(t, append([]string{"test-from"}, args...)...)
		assert.Equal(t, 1, status, want)
		assert.Empty(t, stdout)
		assert.Regexp(t, want, stderr)
		written, err := filepath.Glob("*/*_test.go")
		require.NoError(t, err)
		assert.Empty(t, written)
		assert.NoDirExists(t, "faulty/testdata")
	}
	damaged := []byte(textOf(t, sample))
	damaged[len(damaged)/2]++
	putFile(t, "damaged.replay", string(damaged))
	refuses("damaged.replay: the replay is damaged", "damaged.replay")
	refuses("go.mod: this is not a replay", "go.mod")
	refuses(`several games; name one with --rules:\n.*faulty.Rules\n.*waived.Rules`, sample)
	refuses(`no rules called Bat, only:\n.*faulty.Rules`, sample, "--rules", "Bat")

	putFile(t, "waived/testdata", "a file")
	refuses("testdata", sample, "--rules", "waived.Rules")
	putFile(t, "faulty/more.go", "package game\nvar _ = missing\n")
	refuses("do not compile:\n.*undefined: missing", sample)
	require.NoError(t, os.RemoveAll("faulty"))
	require.NoError(t, os.RemoveAll("waived"))
	refuses("found no game", sample)
	require.NoError(t, os.Remove("go.mod"))
	refuses("found no go.mod", sample)
}
