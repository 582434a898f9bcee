//go:build !js

package load

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/signal/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// serve returns a server whose meter is its own counts: a relay as a nanosecond, and
// a member as a byte.
func serve(t *testing.T, limits server.Limits) (*server.Server, *Target) {
	rooms, err := server.New(server.Options{Limits: limits})
	require.NoError(t, err)
	web := httptest.NewServer(rooms)
	t.Cleanup(func() {
		require.NoError(t, rooms.Shutdown(context.Background()))
		web.Close()
	})
	return rooms, &Target{URL: web.URL, Meter: func() (Usage, error) {
		stats := rooms.Stats()
		return Usage{CPU: time.Duration(stats.Relays), Resident: int64(stats.Members)}, nil
	}}
}

func TestOffersMetersJustTheOffersItCounts(t *testing.T) {
	rooms, target := serve(t, server.Limits{})
	relayed, metered, err := target.Offers(t.Context(), 8, 100, 4)
	require.NoError(t, err)
	assert.Equal(t, 102, relayed)
	assert.EqualValues(t, relayed, metered)
	assert.Greater(t, rooms.Stats().RelayBytes, uint64(relayed*offerBytes))
	assert.Zero(t, rooms.Stats().Rooms)
}

func TestIdleMetersWhileAllAreConnected(t *testing.T) {
	_, target := serve(t, server.Limits{ConnectionsPerAddress: 12})
	grown, err := target.Idle(t.Context(), 12, 0)
	require.NoError(t, err)
	assert.EqualValues(t, 12, grown)

	_, err = target.Idle(t.Context(), 16, 0)
	assert.ErrorContains(t, err, "too many players")
}

func TestChurnReplacesRoomsAndCountsLosses(t *testing.T) {
	rooms, target := serve(t, server.Limits{})
	var last Progress
	require.NoError(t, target.Churn(t.Context(), 8, 100*time.Millisecond, 10*time.Millisecond, func(p Progress) { last = p }))
	assert.Equal(t, Progress{Usage{240, 8}, last.Elapsed, 20, 240, 0}, last)

	assert.Error(t, target.Churn(t.Context(), 8, 100*time.Millisecond, 10*time.Millisecond, func(p Progress) {
		last = p
		assert.NoError(t, rooms.Shutdown(t.Context()))
	}))
	assert.Positive(t, last.Lost)
}

func TestSourcesGoRoundTheirPrefix(t *testing.T) {
	for prefix, want := range map[string][]string{
		"127.0.1.0/30": {"127.0.1.1:0", "127.0.1.2:0", "127.0.1.1:0"},
		"127.0.1.7/32": {"127.0.1.7:0", "127.0.1.7:0"},
	} {
		target := Target{Sources: netip.MustParsePrefix(prefix)}
		for _, source := range want {
			assert.Equal(t, source, target.nextSource().String())
		}
	}
}

// peerJSStandIn forwards offers as the PeerJS server does, after change has seen each.
func peerJSStandIn(t *testing.T, change func(*peerJSMessage)) *Target {
	var sockets sync.Map
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ws, err := websocket.Accept(w, r, nil)
		if !assert.NoError(t, err) {
			return
		}
		self, id := &peerJS{ws: ws}, r.FormValue("id")
		sockets.Store(id, self)
		assert.NoError(t, self.send(peerJSMessage{Type: "OPEN"}))
		for _, frame, err := ws.Read(context.Background()); err == nil; _, frame, err = ws.Read(context.Background()) {
			m := peerJSMessage{Src: id}
			assert.NoError(t, json.Unmarshal(frame, &m))
			if to, ok := sockets.Load(m.Dst); ok {
				change(&m)
				_ = to.(*peerJS).send(m)
			}
		}
	}))
	t.Cleanup(web.Close)
	return &Target{URL: web.URL, PeerJS: true, Meter: func() (Usage, error) { return Usage{}, nil }}
}

func TestEveryOfferIsChecked(t *testing.T) {
	_, _, err := peerJSStandIn(t, func(*peerJSMessage) {}).Offers(t.Context(), 4, 12, 1)
	assert.NoError(t, err)
	for _, change := range []func(*peerJSMessage){
		func(m *peerJSMessage) { m.Payload.SDP = m.Payload.SDP[1:] },
		func(m *peerJSMessage) { m.Src = "another" },
	} {
		_, _, err = peerJSStandIn(t, change).Offers(t.Context(), 4, 12, 1)
		assert.ErrorContains(t, err, "arrived changed")
	}
}

func TestReadUsage(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	require.Eventually(t, func() bool {
		usage, err := ReadUsage(os.Getpid())
		return err == nil && usage.CPU > 0 && usage.Resident > 1<<20 && usage.Resident < 4<<30
	}, patience, time.Microsecond)
}
