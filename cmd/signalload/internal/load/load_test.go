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
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/signal/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// serve returns a server whose meter is its own counts: a relay as a nanosecond, a
// member as a byte, and a connection as a NATS message.
func serve(t *testing.T, limits server.Limits) (*server.Server, *Target) {
	rooms, err := server.New(server.Options{Limits: limits})
	require.NoError(t, err)
	web := httptest.NewServer(rooms)
	t.Cleanup(func() {
		require.NoError(t, rooms.Shutdown(context.Background()))
		web.Close()
	})
	return rooms, &Target{URLs: []string{web.URL}, Meter: func() (Reading, error) {
		stats := rooms.Stats()
		return Reading{
			Processes: []Usage{{CPU: time.Duration(stats.Relays)}, {Resident: int64(stats.Members)}},
			NATS:      Traffic{InMessages: int64(stats.Accepted)},
		}, nil
	}}
}

func TestOffersMetersJustTheOffersItCounts(t *testing.T) {
	rooms, target := serve(t, server.Limits{})
	cost, err := target.Offers(t.Context(), 8, 100, 4)
	require.NoError(t, err)
	assert.Equal(t, 102, cost.Offers)
	assert.EqualValues(t, cost.Offers, cost.Used.Total().CPU)
	assert.Equal(t, cost.Offers, cost.Latency.Count)
	assert.Greater(t, rooms.Stats().RelayBytes, uint64(cost.Offers*offerBytes))
	assert.Zero(t, rooms.Stats().Rooms)
}

func TestRoomsMetersJustTheRoomsItCounts(t *testing.T) {
	rooms, target := serve(t, server.Limits{})
	cost, err := target.Rooms(t.Context(), 10, 2)
	require.NoError(t, err)
	assert.EqualValues(t, 40, cost.Used.NATS.InMessages)
	assert.Equal(t, []int{10, 30}, []int{cost.Create.Count, cost.Join.Count})
	assert.Zero(t, rooms.Stats().Rooms)
}

func TestMembersTakeTheNodesInTurnAndSkipOneThatRefuses(t *testing.T) {
	rooms, target := serve(t, server.Limits{})
	paths := make(chan byte, 2*roomSize)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		paths <- r.URL.Path[1]
		rooms.ServeHTTP(w, r)
	}))
	defer web.Close()
	closed := httptest.NewServer(rooms)
	closed.Close()
	target.URLs = []string{web.URL + "/a", web.URL + "/b", closed.URL, web.URL + "/c"}
	_, err := target.Rooms(t.Context(), 2, 1)
	require.NoError(t, err)
	for _, want := range []byte("abca" + "bcab") {
		assert.Equal(t, string(want), string(<-paths))
	}
}

func TestSpread(t *testing.T) {
	var times []time.Duration
	for i := range 200 {
		times = append(times, time.Duration(200-i))
	}
	assert.Equal(t, Spread{200, 100, 198, 200}, spreadOf(times))
	assert.Equal(t, Spread{1, 7, 7, 7}, spreadOf([]time.Duration{7}))
	assert.Zero(t, spreadOf(nil))
}

func TestReadTraffic(t *testing.T) {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte(map[string]string{
			"/varz":       `{"server_id": "N", "in_msgs": 1, "out_msgs": 2, "in_bytes": 3, "out_bytes": 4}`,
			"/other/varz": `{}`,
		}[r.URL.Path]))
	}))
	defer web.Close()
	traffic, err := ReadTraffic(t.Context(), web.URL+"/")
	require.NoError(t, err)
	assert.Equal(t, Traffic{1, 2, 3, 4}, traffic)
	_, err = ReadTraffic(t.Context(), web.URL+"/other")
	assert.ErrorContains(t, err, "not a NATS server's")
	_, err = Reading{}.since(Reading{NATS: traffic})
	assert.ErrorContains(t, err, "restarted")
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
		id := r.FormValue("id")
		sockets.Store(id, ws)
		assert.NoError(t, wsjson.Write(t.Context(), ws, peerJSMessage{Type: "OPEN"}))
		for _, frame, err := ws.Read(context.Background()); err == nil; _, frame, err = ws.Read(context.Background()) {
			m := peerJSMessage{Src: id}
			assert.NoError(t, json.Unmarshal(frame, &m))
			if to, ok := sockets.Load(m.Dst); ok {
				change(&m)
				_ = wsjson.Write(t.Context(), to.(*websocket.Conn), m)
			}
		}
	}))
	t.Cleanup(web.Close)
	return &Target{URLs: []string{web.URL}, PeerJS: true, Meter: func() (Reading, error) { return Reading{}, nil }}
}

func TestEveryOfferIsChecked(t *testing.T) {
	_, err := peerJSStandIn(t, func(*peerJSMessage) {}).Offers(t.Context(), 4, 12, 1)
	assert.NoError(t, err)
	for _, change := range []func(*peerJSMessage){
		func(m *peerJSMessage) { m.Payload.SDP = m.Payload.SDP[1:] },
		func(m *peerJSMessage) { m.Src = "another" },
	} {
		_, err = peerJSStandIn(t, change).Offers(t.Context(), 4, 12, 1)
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
