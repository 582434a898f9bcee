package flow_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/flow"
)

func TestEveryStateIsReachableAndAllButShutdownReachTheLobby(t *testing.T) {
	reached := []flow.State{flow.StateBoot}
	for i := 0; i < len(reached); i++ {
		for _, e := range reached[i].Events() {
			if to, _ := reached[i].Next(e); !slices.Contains(reached, to) {
				reached = append(reached, to)
			}
		}
	}
	assert.ElementsMatch(t, flow.States(), reached)
	for _, s := range flow.States() {
		_, ok := flow.Route(s, flow.StateLobby)
		assert.Equal(t, s != flow.StateShutdown, ok, s)
	}
}

func TestRoutesAreLegalShortestAndAvoidRecovery(t *testing.T) {
	for _, from := range flow.States() {
		for _, to := range flow.States() {
			route, ok := flow.Route(from, to)
			if !ok {
				continue
			}
			at := from
			for i, e := range route {
				assert.False(t, i > 0 && at.Recovery(), "%s to %s passes through %s", from, to, at)
				at, ok = at.Next(e)
				require.True(t, ok)
			}
			assert.Equal(t, to, at)
			for _, e := range from.Events() {
				next, _ := from.Next(e)
				if rest, ok := flow.Route(next, to); ok && (next == to || !next.Recovery()) {
					assert.LessOrEqual(t, len(route), len(rest)+1, "%s to %s", from, to)
				}
			}
		}
	}
	route, _ := flow.Route(flow.StateLobby, flow.StateLive)
	assert.Equal(t, []flow.Event{"search", "found", "loaded", "go"}, route, "though migrating would be shorter")
	_, ok := flow.Route("nowhere", "nowhere")
	assert.False(t, ok)
}

func TestWhatEachStateSaysOfItself(t *testing.T) {
	where := func(holds func(flow.State) bool) []flow.State {
		return slices.DeleteFunc(flow.States(), func(s flow.State) bool { return !holds(s) })
	}
	lacks := func(e flow.Event) func(flow.State) bool {
		return func(s flow.State) bool { return !slices.Contains(s.Events(), e) }
	}
	assert.Equal(t, []flow.State{"loading", "preMatch", "live", "postMatch"}, where(flow.State.InMatch))
	assert.Equal(t, []flow.State{"live"}, where(flow.State.Simulates))
	assert.Equal(t, []flow.State{"migrating", "fault", "shutdown"}, where(flow.State.Recovery))
	assert.Equal(t, []flow.State{"fault", "shutdown"}, where(lacks(flow.EventFail)))
	assert.Equal(t, []flow.State{"boot", "mainMenu", "afterAction", "migrating", "fault", "shutdown"}, where(lacks(flow.EventHostLost)))
}

func TestAnIllegalEventDoesNotCompile(t *testing.T) {
	if runtime.GOOS == "js" {
		t.Skip("wasm cannot run the compiler")
	}
	build := func(call string) (string, error) {
		file := filepath.Join(t.TempDir(), "screen.go")
		source := "package screen\nimport \"github.com/coopkit/coopkit/coop/flow\"\nfunc _(f *flow.Flow) { h, _ := f.InLobby(); h." + call + "() }\n"
		require.NoError(t, os.WriteFile(file, []byte(source), 0o600))
		out, err := exec.CommandContext(t.Context(), "go", "build", file).CombinedOutput()
		return string(out), err
	}
	out, err := build("Search")
	require.NoError(t, err, out)
	out, err = build("Rematch")
	require.Error(t, err)
	assert.Contains(t, out, "h.Rematch undefined")
}
