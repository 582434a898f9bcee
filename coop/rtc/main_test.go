//go:build !js

package rtc

import (
	"context"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/coop"
	_ "github.com/coopkit/coopkit/internal/seeded"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience only turns a hang into a failure.
const patience = 30 * time.Second

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}

func serve(t *testing.T) (*server.Server, string) { return serveWith(t, server.Options{}) }

func serveWith(t *testing.T, options server.Options) (*server.Server, string) {
	rooms, err := server.New(options)
	require.NoError(t, err)
	web := httptest.NewServer(rooms)
	t.Cleanup(func() {
		require.NoError(t, rooms.Shutdown(context.Background()))
		web.Close()
	})
	return rooms, web.URL
}

// connect dials, with a server of its own unless the options name one.
func connect(t *testing.T, options Options) coop.Conn {
	if options.Server == "" {
		_, options.Server = serve(t)
	}
	options.LoopbackOnly = true
	rooms, err := New(options)
	require.NoError(t, err)
	c := rooms.Dial()
	t.Cleanup(func() { closeAndWait(t, c) })
	return c
}

func closeAndWait(t *testing.T, c coop.Conn) {
	done := make(chan struct{})
	c.Close(func() { close(done) })
	until(t, "the connection is released", func() bool { return isClosed(done) })
}

// await skips to the next message of type M.
func await[M signal.Message](t *testing.T, c coop.Conn) (found M) {
	t.Helper()
	until(t, "a message comes", func() (ok bool) {
		m, err := c.Poll()
		require.NoError(t, err)
		found, ok = m.(M)
		return ok
	})
	return found
}

// awaitEnd skips to the connection's end, and checks that it stays the same.
func awaitEnd(t *testing.T, c coop.Conn) (end *signal.Error) {
	t.Helper()
	var err error
	until(t, "the connection ends", func() bool {
		_, err = c.Poll()
		return err != nil
	})
	require.ErrorAs(t, err, &end)
	_, again := c.Poll()
	require.Same(t, end, again)
	return end
}

// end is one end of a link, with what it has reported so far.
type end struct {
	coop.Link

	t              *testing.T
	signals        [][]byte // not yet passed on
	messages       []string
	opened, closed bool
	err            error
}

func newEnd(t *testing.T, c coop.Conn, offer bool) *end { return &end{Link: c.NewLink(offer), t: t} }

// poll takes every event, and checks their order.
func (e *end) poll() *end {
	for event, ok := e.Poll(); ok; event, ok = e.Poll() {
		require.False(e.t, e.closed, "an event followed LinkClosed")
		switch event.Kind {
		case coop.LinkSignal:
			e.signals = append(e.signals, event.Data)
		case coop.LinkOpened:
			require.False(e.t, e.opened, "LinkOpened came twice")
			e.opened = true
		case coop.LinkMessage:
			require.True(e.t, e.opened, "a message came before LinkOpened")
			e.messages = append(e.messages, string(event.Data))
		case coop.LinkClosed:
			e.closed, e.err = true, event.Err
		}
	}
	return e
}

func (e *end) awaitClosed() error {
	until(e.t, "the link closes", func() bool { return e.poll().closed })
	return e.err
}

func (e *end) awaitMessages(n int) []string {
	until(e.t, "the messages come", func() bool { return len(e.poll().messages) >= n })
	return e.messages
}

// signalTo passes signals on, as the client would through the server.
func (e *end) signalTo(other *end) {
	for _, data := range e.poll().signals {
		other.Signal(data)
	}
	e.signals = nil
}

func awaitOpen(guest, host *end) {
	until(guest.t, "the link opens", func() bool {
		guest.signalTo(host)
		host.signalTo(guest)
		return guest.opened && host.opened
	})
}

func openLink(t *testing.T, c coop.Conn) (guest, host *end) {
	guest, host = newEnd(t, c, true), newEnd(t, c, false)
	awaitOpen(guest, host)
	return guest, host
}
