//go:build !js

package main

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/web/serve"
)

// servePage serves the game until the test ends, and returns its address.
func servePage(t *testing.T) string {
	game, err := serve.Builder{Dir: ".", Package: "."}.Build(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	server, err := serve.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- server.Serve(ctx, os.DirFS("page"), game) }()
	t.Cleanup(func() {
		stop()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return server.URL()
}

// browse opens a page until the test ends. The browser reaches nothing but loopback.
func browse(t *testing.T, chromium, url string) {
	browser := exec.CommandContext(t.Context(), chromium, "--headless", "--no-sandbox", "--incognito", "--remote-debugging-port=0",
		"--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-dev-shm-usage",
		"--allow-loopback-in-peer-connection", "--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--disable-background-networking", url)
	browser.Cancel = func() error { return browser.Process.Signal(os.Interrupt) }
	browser.WaitDelay = 10 * time.Second
	if err := browser.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = browser.Wait() }) // the error is that it was stopped
}

func TestABrowserJoinsByALinkAndAgreesWithItsHost(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("no chromium on PATH")
	} else if err != nil {
		t.Fatal(err)
	}
	url := servePage(t)
	host, err := newApp(rtc.Options{Server: url, LoopbackOnly: true}, func() keys { return keys{enter: true} })
	if err != nil {
		t.Fatal(err)
	}
	defer func() { <-host.client.Leave() }()

	deadline := time.Now().Add(2 * time.Minute)
	until := func(what string, done func() bool) {
		for ; !done(); time.Sleep(time.Second / 60) {
			if err := host.Update(); err != nil || host.failure != "" || time.Now().After(deadline) {
				t.Fatalf("waiting until %s, the host is in %s: %q, %v", what, host.client.Phase(), host.failure, err)
			}
		}
	}
	until("the room is open", func() bool { return host.lobby.Code != "" })
	browse(t, chromium, url+"?join="+string(host.lobby.Code))
	// By then the two have compared several hashes.
	until("step 300", func() bool { return host.client.Stats().Step >= 300 })
	if stats := host.client.Stats(); len(stats.Links) != 1 || stats.Players[1].Missing || host.client.Phase() != coop.PhaseRunning {
		t.Errorf("the browser is no longer playing: %+v", stats)
	}
}
