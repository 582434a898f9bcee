//go:build integration && unix && !race

package e2e

import (
	"context"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	webserve "github.com/coopkit/coopkit/web/serve"
)

func serveColony(t *testing.T) (url string) {
	watchSources()
	game, err := webserve.Builder{Dir: "..", Package: "./examples/colony/wasm"}.Build(t.Context())
	require.NoError(t, err)
	server, err := webserve.Listen("127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- server.Serve(ctx, os.DirFS("../examples/colony/page"), game) }()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-served)
	})
	return server.URL()
}

func TestBrowserColonyTakesALateJoinerAndACity(t *testing.T) {
	const (
		step  = `Number(document.querySelector("#status").textContent.match(/Step (\d+)/)?.[1])`
		sites = `colony.pixels.filter(color => color === 2).length`
	)
	browser, url := startChromium(t), serveColony(t)
	host := browser.open(url)
	host.await(step + " > 60")
	guest := browser.open(eval[string](host, `document.querySelector("#invite").href`))
	guest.await(step + " > 60")

	guest.typeKeys("5 ")
	host.await(sites + " > 5000")
	pasted := eval[int](host, step)
	for _, p := range []*tab{host, guest} {
		p.await(step+" > %d", pasted+130) // two more hashes are compared
		assert.Empty(t, p.text("#message"))
	}
}
