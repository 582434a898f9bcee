//go:build integration && unix

package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// servingEnv gives coopdemo a cache that lasts as long as the tests, and leaves
// Go its usual one.
var servingEnv = sync.OnceValues(func() ([]string, error) {
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	return append(os.Environ(),
		"GOCACHE="+strings.TrimSpace(string(goCache)), "XDG_CACHE_HOME="+filepath.Join(binDir, "cache"),
	), err
})

// building has one coopdemo at a time start up, so that the first builds the wasm
// and the rest find it in the cache.
var building sync.Mutex

func startServing(t *testing.T, args ...string) *process {
	t.Helper()
	env, err := servingEnv()
	require.NoError(t, err)
	building.Lock()
	defer building.Unlock()
	return awaitServing(startIn(t, env, "coopdemo", args...))
}

// awaitServing has no limit, since the first build of all may take minutes.
func awaitServing(p *process) *process {
	for len(p.stdout.Lines()) == 0 && !isClosed(p.exited) {
		time.Sleep(10 * time.Millisecond)
	}
	return p
}

// demoSite is coopdemo serving the game. To bots it is a signald.
type demoSite struct {
	signald

	url string
}

func serveDemo(t *testing.T) demoSite {
	t.Helper()
	return siteOf(t, startServing(t, "--addr", "127.0.0.1:0", "--json"))
}

func siteOf(t *testing.T, p *process) demoSite {
	t.Helper()
	serving := p.awaitLine("serving")
	assert.Equal(t, []any{}, serving["lan"])
	url := serving["url"].(string)
	return demoSite{signald{p, strings.TrimPrefix(url, "http://")}, url}
}

func TestBotsPlayThroughTheServedDemo(t *testing.T) {
	t.Parallel()
	site := serveDemo(t)
	host, code := site.host("--steps", "30")
	agree(30, host, site.join(code))
	site.signal(syscall.SIGINT)
	site.exits(0)
}

func TestTheWasmIsSmall(t *testing.T) {
	t.Parallel()
	request, err := http.NewRequest(http.MethodHead, serveDemo(t).url+"/game.wasm", nil)
	require.NoError(t, err)
	request.Header.Set("Accept-Encoding", "gzip")
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, "gzip", response.Header.Get("Content-Encoding"))
	t.Log(response.ContentLength, "bytes")
	assert.Positive(t, response.ContentLength)
	assert.Less(t, response.ContentLength, int64(2_850_000))
}

func TestServingSaysWhatToOpen(t *testing.T) {
	t.Parallel()
	p := startServing(t, "--addr", "127.0.0.1:0")
	p.await("two lines", func() bool { return len(p.stdout.Lines()) == 2 })
	assert.Regexp(t, `^Open http://127\.0\.0\.1:\d+ .*\n.* friends .* --addr :\d+\n$`, p.stdout.String())
}

func TestServingOnATakenPort(t *testing.T) {
	t.Parallel()
	said := start(t, "coopdemo", "--addr", startSignald(t).addr).exits(1).stderr.String()
	assert.Contains(t, said, "already in use")
	assert.Contains(t, said, "--addr")
}

func TestServingWithoutGoSaysWhatToDo(t *testing.T) {
	t.Parallel()
	p := start(t, "coopdemo", "--addr", "127.0.0.1:0").exits(1)
	assert.Empty(t, p.stdout.String())
	assert.Contains(t, p.stderr.String(), "Install Go")
	assert.Contains(t, p.stderr.String(), "-tags release")
}
