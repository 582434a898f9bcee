package flow

import (
	"flag"
	"fmt"
	"go/format"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write the handles and the manual's diagram from the table")

func exported[S ~string](name S) string { return strings.ToUpper(string(name[:1])) + string(name[1:]) }

func handlesSource() ([]byte, error) {
	var b strings.Builder
	b.WriteString("// Code generated from the table by go generate. DO NOT EDIT.\n\npackage flow\n")
	for _, r := range table {
		name := exported(r.state)
		fmt.Fprintf(&b, `
// In%[1]s offers the requests of [State%[1]s], which are dropped in any other state.
type In%[1]s struct{ flow *Flow }

// In%[1]s returns the handle of [State%[1]s], and whether the flow is there.
func (f *Flow) In%[1]s() (In%[1]s, bool) { return In%[1]s{f}, f.State() == State%[1]s }
`, name)
		for _, out := range r.state.edges() {
			switch {
			case out.event == EventFail:
				fmt.Fprintf(&b, "\n// Fail leads to [StateFault].\nfunc (h In%[1]s) Fail(err error) bool { return h.flow.failIn(State%[1]s, err) }\n", name)
			case out.by != byFlow:
				fmt.Fprintf(&b, "\n// %[2]s leads to [State%[3]s].\nfunc (h In%[1]s) %[2]s() bool { return h.flow.requestIn(State%[1]s, Event%[2]s) }\n",
					name, exported(out.event), exported(out.to))
			}
		}
	}
	return format.Source([]byte(b.String()))
}

// diagram leaves fail and hostLost to the table below it, since nearly every state has them.
func diagram() string {
	var b strings.Builder
	b.WriteString("```mermaid\nstateDiagram-v2\n")
	for _, r := range table {
		for i := 0; i < len(r.edges); {
			to, events := r.edges[i].to, []string(nil)
			for ; i < len(r.edges) && r.edges[i].to == to; i++ {
				events = append(events, string(r.edges[i].event))
			}
			fmt.Fprintf(&b, "    %s --> %s: %s\n", r.state, to, strings.Join(events, ", "))
		}
	}
	b.WriteString("```\n\n| State | Screen | Requests | Raised by the flow | Is |\n|---|---|---|---|---|\n")
	for _, r := range table {
		var requests, raised, traits []string
		for _, out := range r.state.edges() {
			if out.by == byFlow {
				raised = append(raised, string(out.event))
			} else {
				requests = append(requests, string(out.event))
			}
		}
		for _, t := range []struct {
			has  bool
			name string
		}{{r.state.InMatch(), "in a match"}, {r.state.NeedsNetwork(), "networked"}, {r.state.Simulates(), "simulating"}, {r.state.Recovery(), "recovery"}} {
			if t.has {
				traits = append(traits, t.name)
			}
		}
		fmt.Fprintf(&b, "| `%s` | %s | %s | %s | %s |\n", r.state, r.screen, strings.Join(requests, ", "), strings.Join(raised, ", "), strings.Join(traits, ", "))
	}
	return b.String()
}

func TestGeneratedFilesAreFresh(t *testing.T) {
	const manual, begin, end = "../../docs/reference/flow.md", "<!-- Made from the table by go generate ./coop/flow -->\n", "<!-- End -->\n"
	handles, err := handlesSource()
	require.NoError(t, err)
	page, err := os.ReadFile(manual)
	require.NoError(t, err)
	before, rest, _ := strings.Cut(string(page), begin)
	_, after, found := strings.Cut(rest, end)
	require.True(t, found, "the manual has lost its markers")

	for path, want := range map[string]string{"handles.go": string(handles), manual: before + begin + diagram() + end + after} {
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
		}
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, want, string(got), "%s is stale: run go generate ./coop/flow", path)
	}
}
