//go:build integration && !js

package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAGameLinksNoServerCode(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-deps", module+"/coop", module+"/coop/rtc").Output()
	require.NoError(t, err)
	packages := strings.Fields(string(out))
	require.Contains(t, packages, module+"/lockstep")

	for _, path := range packages {
		assert.NotRegexp(t, `coopkit/(signal/server|internal/(room|cluster|match|cli|demo|bot)|testing|cmd)(/|$)`, path)
		assert.NotRegexp(t, `prometheus|nats-io|bbolt|kong|testify|^testing$`, path)
	}
}

func TestAnEmbeddedServerLinksOnlyThePartsItUses(t *testing.T) {
	t.Parallel()
	for part, unwanted := range map[string]string{
		"": "/pion/|prometheus|nats-io", "/turn": "prometheus|nats-io", "/metrics": "/pion/|nats-io", "/natsbus": "/pion/|prometheus|nats-server",
		"/signin": "/pion/|prometheus|nats-io", "/admin": "/pion/|prometheus|nats-io",
	} {
		out, err := exec.Command("go", "list", "-deps", module+"/signal/server"+part).Output()
		require.NoError(t, err)
		assert.NotRegexp(t, unwanted, string(out), part)
		assert.NotRegexp(t, "certmagic|acme|bbolt", string(out), part)
		assert.Equal(t, part == "/signin", strings.Contains(string(out), "go-jose"), part)
		assert.Equal(t, part == "/admin", strings.Contains(string(out), "server/admin"), part)
	}
}

// A later patch in go.mod would make a user who has an earlier one download a toolchain.
func TestTheKitAsksForNoPatchOfGo(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"../go.mod", "../examples/ebitengine/go.mod"} {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Regexp(t, `(?m)^go 1\.\d+\.0\r?$`, string(text), path)
	}
}

func TestSignaldLinksNoServerThatIsForTests(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-deps", module+"/cmd/signald").Output()
	require.NoError(t, err)
	assert.Contains(t, string(out), "nats-io/nats.go")
	assert.NotContains(t, string(out), "nats-server")
	assert.NotContains(t, string(out), "pebble")
}

// The browser has these already, and each would add much to the download.
func TestABrowserBuildLinksNoNetworkStack(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-deps", module+"/internal/demo/wasm")
	list.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	out, err := list.Output()
	require.NoError(t, err)
	packages := strings.Fields(string(out))
	require.Contains(t, packages, module+"/coop/rtc")

	for _, path := range packages {
		assert.NotRegexp(t, `/pion/|/websocket|bbolt|nats-io|^(net|net/http|crypto/tls)$`, path)
	}
}
