//go:build integration && linux

package e2e

import (
	"bytes"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/maps"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
)

var machines = flag.Bool("machines", false, "replay one run on five kinds of machine, which takes qemu-user and Node")

// recordBots has four bots play on the fake rooms, and returns the last one's recording.
// Zero steps is one whole game.
func recordBots(t testing.TB, steps rules.Step) string {
	path := filepath.Join(t.TempDir(), "run.replay")
	game, content := demo.Rules{Classic: true}, coop.ContentFS(demo.Files()) // prediction would only cost time
	source := maps.Source{Cache: load.MemoryCache(0), Go: func(work func()) { work() }}
	match := func(int) coop.MatchLoader { return load.New(source.Options()) }
	table := cooptest.NewTable(t, game, cooptest.TableOptions{
		Players: 3, Seed: 1, Content: content, Match: match,
		Settings: demo.Settings{Steps: steps, Map: "ruins"}.Encode(), Picks: []string{"", "witch", "monk"},
	})
	table.Add(game, coop.Options{Content: content, Match: match(3), Record: func() (io.WriteCloser, error) { return os.Create(path) }}).Join(string(table.Code), coop.JoinOptions{})
	table.Until("all are linked", func() bool {
		players := table.Players[0].Lobby().Players
		return len(players) == 4 && players[3].Linked
	})
	minds := []*demo.Bot{demo.NewBot(1), demo.NewBot(2), demo.NewBot(3), demo.NewBot(4)}
	table.OnFrame = func(p *cooptest.Player[demo.Game]) {
		var move demo.Move
		p.View(func(f coop.Frame[demo.Game]) { move = minds[p.Index].Play(f.Confirmed, f.Local.Slot) })
		if p.Held, p.Events = move.Held, nil; move.Pressed != 0 {
			p.Press(move.Pressed)
		}
		if move.Answer != nil {
			require.NoError(t, p.Answer(move.Answer))
		}
	}
	table.Start()
	table.Play(steps)
	table.Finish()
	return path
}

func TestOneRunHasTheSameHashesOnFiveMachines(t *testing.T) {
	if !*machines {
		t.Skip("-machines turns this on")
	}
	recording := recordBots(t, 0)
	want := start(t, "coopdemo", "replay", "--json", recording).exits(0)
	require.Greater(t, len(want.lines("hash")), 100)
	t.Log(want.awaitLine("ended"))
	onFiveMachines(t, func(t *testing.T, m machine) {
		program := m.build(t, "build", module+"/cmd/coopdemo")
		assert.Equal(t, want.stdout.String(), m.run(t, "", program, "replay", "--json", recording))
	})
}

// The package's tests hold the bytes and the hashes of a sample state, and of a thousand generated types.
func TestStatesAreSavedAlikeOnFiveMachines(t *testing.T) {
	if !*machines {
		t.Skip("-machines turns this on")
	}
	onFiveMachines(t, func(t *testing.T, m machine) {
		program := m.build(t, "test", "-c", module+"/internal/state")
		out := m.run(t, "../internal/state", program, "-test.v")
		assert.Contains(t, out, "--- PASS: TestGeneratedTypesAreCopiedAndSavedExactly")
	})
}

type machine struct{ env, emulator string }

func onFiveMachines(t *testing.T, test func(*testing.T, machine)) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(t, err)
	for name, m := range map[string]machine{
		"amd64":    {"GOARCH=amd64 GOAMD64=v1", "qemu-x86_64"},
		"amd64 v3": {"GOARCH=amd64 GOAMD64=v3", "qemu-x86_64 -cpu max"},
		"386":      {"GOARCH=386 CGO_ENABLED=0", "qemu-i386"},
		"arm64":    {"GOARCH=arm64 CGO_ENABLED=0", "qemu-aarch64"},
		"wasm":     {"GOOS=js GOARCH=wasm", "node " + filepath.Join(string(bytes.TrimSpace(root)), "lib/wasm/wasm_exec_node.js")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, m)
		})
	}
}

func (m machine) build(t *testing.T, verb string, args ...string) (program string) {
	program = filepath.Join(t.TempDir(), "program")
	build := exec.Command("go", append([]string{verb, "-buildvcs=false", "-o", program}, args...)...)
	build.Env = append(os.Environ(), strings.Fields(m.env)...)
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return program
}

func (m machine) run(t *testing.T, dir string, command ...string) string {
	if runsHere := exec.Command(command[0], "--help").Run() == nil; !runsHere {
		command = append(strings.Fields(m.emulator), command...)
	}
	running := exec.Command(command[0], command[1:]...)
	running.Dir = dir
	running.Env = []string{} // wasm has little room for one, and without a cache each machine bakes the map itself
	out, err := running.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

func BenchmarkAnHourOfFourPlayers(b *testing.B) {
	for b.Loop() {
		const hour = 60 * 60 * demo.StepRate
		data, err := os.ReadFile(recordBots(b, hour))
		require.NoError(b, err)
		r, err := replay.Read(bytes.NewReader(data))
		require.NoError(b, err)
		require.EqualValues(b, hour, r.Last)
		b.ReportMetric(float64(len(data)), "bytes/replay")
		require.Less(b, len(data), 2_000_000)
	}
}
