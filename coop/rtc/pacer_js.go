package rtc

import (
	"context"
	"strings"
	"syscall/js"
	"time"

	"github.com/coopkit/coopkit/internal/browser"
)

const probeTimeout = 2 * time.Second

// newDialPacer returns nil in any browser but Firefox. The others wait a few seconds at
// most, and could only lose by a probe.
func newDialPacer(server string) *dialPacer {
	navigator := js.Global().Get("navigator")
	if !navigator.Truthy() || !strings.Contains(navigator.Get("userAgent").String(), "Gecko/") {
		return nil
	}
	// The socket's own path is the one that a proxy is sure to pass on.
	url := "http" + strings.TrimPrefix(server, "ws")
	return &dialPacer{probe: func(ctx context.Context) probeResult { return probe(ctx, url) }}
}

func probe(ctx context.Context, url string) probeResult {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	controller := js.Global().Get("AbortController").New()
	stop := context.AfterFunc(ctx, func() { controller.Call("abort") })
	defer stop()

	// With no-cors a server of another origin need not agree, and its status reads 0.
	response, err := browser.Await(js.Global().Call("fetch", url, map[string]any{
		"method": "HEAD", "mode": "no-cors", "cache": "no-store", "credentials": "omit", "signal": controller.Get("signal"),
	}))
	const firstServerError = 500
	switch {
	case ctx.Err() != nil:
		return probeTimedOut
	case err != nil, response.Get("status").Int() >= firstServerError:
		return probeFailed
	}
	return probeAnswered
}
