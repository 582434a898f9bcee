//go:build !js

package rtc

import (
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/capture"
	"github.com/coopkit/coopkit/signal"
)

func TestBothChannelsCarryBothWays(t *testing.T) {
	c := connect(t, Options{})
	guest, host := newEnd(t, c, true), newEnd(t, c, false)
	guest.Send(coop.Reliable, []byte("too early"))
	awaitOpen(guest, host)

	largest := strings.Repeat("x", coop.MaxMessage)
	for from, to := range map[*end]*end{guest: host, host: guest} {
		buffer := []byte(largest)
		from.Send(coop.Reliable, buffer)
		clear(buffer)
		from.Send(coop.Reliable, nil)
		assert.Equal(t, []string{largest, ""}, to.awaitMessages(2))
		from.Send(coop.Unreliable, []byte("input"))
		assert.Equal(t, "input", to.awaitMessages(3)[2])
		assert.Equal(t, coop.PathDirect, from.Path())
	}
}

func TestCloseDeliversWhatWasSent(t *testing.T) {
	_, url := serve(t)
	for name, leave := range map[string]func(coop.Conn, *end){
		"the link": func(_ coop.Conn, e *end) { e.Close() },
		"the seat": func(c coop.Conn, _ *end) { c.Close(nil) },
	} {
		t.Run(name, func(t *testing.T) {
			c := connect(t, Options{Server: url})
			guest, host := newEnd(t, c, true), newEnd(t, connect(t, Options{Server: url}), false)
			// The guest speaks and leaves the moment it can, open host or not.
			until(t, "the guest's end opens", func() bool {
				host.signalTo(guest)
				guest.signalTo(host)
				return guest.opened
			})
			var sent []string
			for i := range 200 {
				sent = append(sent, strings.Repeat(strconv.Itoa(i), 300))
				guest.Send(coop.Reliable, []byte(sent[i]))
			}
			leave(c, guest)
			assert.NoError(t, guest.awaitClosed())
			assert.ErrorIs(t, host.awaitClosed(), errPeerClosed)
			assert.True(t, slices.Equal(sent, host.messages), "%d of %d came", len(host.messages), len(sent))
		})
	}
}

func TestLinksOutliveTheServer(t *testing.T) {
	rooms, url := serve(t)
	c := connect(t, Options{Server: url})
	c.Send(signal.Create{Version: signal.Version})
	await[signal.Welcome](t, c)
	guest, host := openLink(t, c)
	require.NoError(t, rooms.Shutdown(t.Context()))
	assert.Equal(t, signal.ShuttingDown, awaitEnd(t, c).Cause)

	guest.Send(coop.Reliable, []byte("still here"))
	assert.Equal(t, []string{"still here"}, host.awaitMessages(1))
}

func TestJunkSignalsCloseOnlyTheirLink(t *testing.T) {
	c := connect(t, Options{})
	guest, host := openLink(t, c)
	for _, junk := range [][]byte{
		nil, []byte("junk"), encodeSignal(signalOffer, "junk"), encodeSignal(signalAnswer, "junk"),
		encodeSignal(signalCandidate, strings.Repeat("x", maxSignal)),
	} {
		for _, offer := range []bool{true, false} {
			victim := newEnd(t, c, offer)
			victim.Signal(junk)
			assert.Error(t, victim.awaitClosed())
		}
	}
	guest.Send(coop.Reliable, []byte("unharmed"))
	assert.Equal(t, []string{"unharmed"}, host.awaitMessages(1))
}

func TestEarlyUnusableAndUnknownSignalsDoNoHarm(t *testing.T) {
	c := connect(t, Options{})
	guest, host := newEnd(t, c, true), newEnd(t, c, false)
	until(t, "a candidate follows the offer", func() bool { return len(guest.poll().signals) >= 2 })
	slices.Reverse(guest.signals)
	host.Signal(encodeSignal(signalCandidate, "unusable"))
	host.Signal(encodeSignal(lastSignalKind, "from a later release"))
	awaitOpen(guest, host)
	assert.False(t, host.closed)
}

func TestOversizedAndUnreadMessagesCloseTheLink(t *testing.T) {
	c := connect(t, Options{})
	guest, host := openLink(t, c)
	guest.Send(coop.Reliable, make([]byte, coop.MaxMessage+1))
	assert.ErrorIs(t, guest.awaitClosed(), errTooLarge)
	assert.ErrorIs(t, host.awaitClosed(), errPeerClosed)

	guest, host = openLink(t, c)
	until(t, "the host, never polled, gives up", func() bool {
		if guest.Link.(*link).open.Load()[coop.Reliable].BufferedAmount() < maxReliableBuffered/2 {
			guest.Send(coop.Reliable, make([]byte, coop.MaxMessage))
		}
		return guest.poll().closed
	})
	assert.ErrorIs(t, host.awaitClosed(), errBacklog)
}

func TestCloseAtAnyMomentLeavesNothing(t *testing.T) {
	_, url := serve(t)
	before := goleak.IgnoreCurrent()
	for round := range 40 {
		a, b := connect(t, Options{Server: url}), connect(t, Options{Server: url})
		guest, host := newEnd(t, a, true), newEnd(t, b, false)
		for end := time.Now().Add(time.Duration(round) * 250 * time.Microsecond); time.Now().Before(end); {
			guest.signalTo(host)
			host.signalTo(guest)
		}
		closeAndWait(t, a)
		closeAndWait(t, b)
		require.True(t, guest.poll().closed && host.poll().closed)
	}
	goleak.VerifyNone(t, before)
}

func TestLogsHoldNoOffer(t *testing.T) {
	var logs capture.Text // pion does not wait for all its goroutines, and one may log a last line
	c := connect(t, Options{Logger: slog.New(slog.NewTextHandler(&logs, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	guest, host := newEnd(t, c, true), newEnd(t, c, false)
	until(t, "the offer is made", func() bool { return len(guest.poll().signals) > 0 })
	_, password, _ := strings.Cut(string(guest.signals[0]), "a=ice-pwd:")
	password, _, _ = strings.Cut(password, "\r")
	awaitOpen(guest, host)
	closeAndWait(t, c)

	text := logs.String()
	assert.Contains(t, text, "pion=ice")
	assert.NotContains(t, text, password)
	assert.Equal(t, strings.Count(text, "\n"), strings.Count(text, "level=DEBUG"))
}
