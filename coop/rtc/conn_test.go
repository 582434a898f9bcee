//go:build !js

package rtc

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

// script is a server that sends frames, and then neither reads nor writes.
func script(t *testing.T, frames ...[]byte) (url string) {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ws, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		for _, frame := range frames {
			_ = ws.Write(t.Context(), websocket.MessageBinary, frame)
		}
		context.AfterFunc(t.Context(), func() { _ = ws.CloseNow() })
	}))
	t.Cleanup(web.Close)
	return web.URL
}

// mute is a TCP port that takes connections and never answers.
func mute(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func TestCloseSendsWhatIsQueued(t *testing.T) {
	_, url := serve(t)
	host, guest := connect(t, Options{Server: url}), connect(t, Options{Server: url})
	host.Send(signal.Create{Version: signal.Version})
	guest.Send(signal.Join{Version: signal.Version, Code: await[signal.Welcome](t, host).Code})

	host.Send(signal.Dismiss{Member: await[signal.Welcome](t, guest).Self, Cause: signal.LeftOut, Text: "sorry"})
	closeAndWait(t, host)
	assert.Equal(t, &signal.Error{Cause: signal.LeftOut, Text: "sorry"}, awaitEnd(t, guest))
}

func TestPingsAreAnsweredWithoutPolling(t *testing.T) {
	answer := make(chan []byte, 1)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ws, err := websocket.Accept(w, r, nil); err == nil {
			_ = ws.Write(t.Context(), websocket.MessageBinary, signal.Encode(signal.Ping{}))
			_, frame, _ := ws.Read(t.Context())
			answer <- frame
			_ = ws.CloseNow()
		}
	}))
	defer web.Close()
	c := connect(t, Options{Server: web.URL})
	assert.Equal(t, signal.Encode(signal.Pong{}), <-answer)
	assert.Equal(t, signal.Lost, awaitEnd(t, c).Cause)
}

func TestHowAConnectionFails(t *testing.T) {
	const brief = 50 * time.Millisecond
	stranger := httptest.NewServer(http.NotFoundHandler())
	defer stranger.Close()
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()

	for name, test := range map[string]struct {
		options Options
		want    signal.Cause
	}{
		"it hangs up":       {Options{Server: hangsUp.URL}, signal.Unreachable},
		"it never answers":  {Options{Server: mute(t).Addr().String(), DialTimeout: brief}, signal.Unreachable},
		"it is not signald": {Options{Server: stranger.URL}, signal.Unreachable},
		"it falls silent":   {Options{Server: script(t), SilenceTimeout: brief}, signal.Lost},
		"it sends junk":     {Options{Server: script(t, []byte("junk"))}, signal.BadMessage},
		"it sends too much": {Options{Server: script(t, make([]byte, 2*signal.MaxFrame))}, signal.Lost},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, test.want, awaitEnd(t, connect(t, test.options)).Cause)
		})
	}
}

func TestAFullInboxLosesNothing(t *testing.T) {
	const count = 3 * inboxLength
	frames := [][]byte{{0x18, 0x7f}} // a kind from a later release
	for id := range signal.MemberID(count) {
		frames = append(frames, signal.Encode(signal.Relay{Peer: id + 1}))
	}
	frames = append(frames, signal.Encode(signal.Error{Cause: signal.HostLeft}))
	c := connect(t, Options{Server: script(t, frames...)})
	until(t, "the inbox fills", func() bool { return len(c.(*conn).inbox) == inboxLength })

	for id := range signal.MemberID(count) {
		require.Equal(t, id+1, await[signal.Relay](t, c).Peer)
	}
	assert.Equal(t, signal.HostLeft, awaitEnd(t, c).Cause)
}

func TestAFullOutboxShedsRelaysFirst(t *testing.T) {
	c := connect(t, Options{Server: mute(t).Addr().String(), DialTimeout: time.Hour})
	for range 2 * outboxLength {
		c.Send(signal.Relay{Peer: 2})
	}
	c.Send(signal.Start{})
	require.NoError(t, c.(*conn).life.Err())

	for range outboxLength {
		c.Send(signal.Start{})
	}
	assert.Equal(t, signal.Lost, awaitEnd(t, c).Cause)
}

func TestCloseWaitsForNoServer(t *testing.T) {
	t.Run("in mid-dial", func(t *testing.T) {
		c := connect(t, Options{Server: mute(t).Addr().String(), DialTimeout: time.Hour})
		closeAndWait(t, c)
		assert.Equal(t, signal.Lost, awaitEnd(t, c).Cause)
		assert.NoError(t, newEnd(t, c, true).awaitClosed())
	})
	t.Run("that stopped reading", func(t *testing.T) {
		c := connect(t, Options{Server: script(t, signal.Encode(signal.Relay{Peer: 1})), SilenceTimeout: time.Hour})
		await[signal.Relay](t, c)
		for range outboxLength {
			c.Send(signal.Relay{Peer: 1, Data: make([]byte, signal.MaxRelay)})
		}
		closeAndWait(t, c)
		assert.Equal(t, signal.Lost, awaitEnd(t, c).Cause)
	})
}
