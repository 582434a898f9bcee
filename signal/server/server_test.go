package server

import (
	"context"
	"net/http"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

func onFakeClock(t *testing.T, options Options, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) { test(t, newRig(t, options)) })
}

func TestBadOptions(t *testing.T) {
	for _, options := range []Options{
		{RoomSize: -1}, {RoomSize: 17}, {HelloTimeout: -1}, {PingInterval: -1}, {SilenceTimeout: time.Second},
		{Limits: Limits{Rooms: -1}}, {Limits: Limits{MessageBytes: signal.MaxFrame + 1}}, {Limits: Limits{IPv6Prefix: 129}},
		{Origins: []string{"game.example"}}, {Origins: []string{"https://game.example/"}}, {Origins: []string{"https://[a"}},
		{ProxyHeader: "Fly-Client-IP"}, {ProxyHops: 2}, {ProxyHops: -1}, {ProxyHops: 9, TrustedProxies: proxy},
		{ProxyHeader: "X-Real-IP:", TrustedProxies: proxy}, {ProxyHeader: "forwarded", TrustedProxies: proxy},
		{Cluster: new(Bus), Secret: make([]byte, 16)},
	} {
		_, err := New(options)
		assert.Error(t, err, "%+v", options)
	}
}

func TestRoutes(t *testing.T) {
	onFakeClock(t, Options{}, func(t *testing.T, r *rig) {
		for _, prefix := range []string{"", "/signal"} {
			assert.Equal(t, http.StatusOK, r.status(prefix+"/healthz"))
			assert.Equal(t, http.StatusOK, r.status(prefix+"/readyz"))
			assert.Equal(t, http.StatusUpgradeRequired, r.status(prefix+"/"))
			assert.NotEmpty(t, r.dial(prefix).enter(signal.Create{Version: signal.Version}).Code)
		}
	})
}

func TestARoomOverWebSockets(t *testing.T) {
	onFakeClock(t, Options{RoomSize: 2}, func(t *testing.T, r *rig) {
		host := r.host()
		guest := r.join(host)
		third := r.dial("")
		third.say(signal.Join{Version: signal.Version, Code: host.Code})
		third.expectEnd(signal.Full)

		data := make([]byte, signal.MaxRelay)
		guest.write([]byte{0x18, 0x7f}) // a kind from a later release
		guest.say(signal.Relay{Peer: host.Self, Data: data})
		assert.Equal(t, signal.Relay{Peer: guest.Self, Data: data}, expect[signal.Relay](host))

		require.NoError(t, host.ws.CloseNow())
		guest.expectEnd(signal.HostLeft)
	})
}

func TestJunkEndsOnlyItsSendersSeat(t *testing.T) {
	onFakeClock(t, Options{}, func(t *testing.T, r *rig) {
		host := r.host()
		large := signal.Encode(signal.Relay{Peer: host.Self, Data: make([]byte, 1<<20)})
		for _, junk := range [][]byte{nil, []byte("hello"), large} {
			guest := r.join(host)
			sent := make(chan error)
			go func() { sent <- guest.ws.Write(t.Context(), websocket.MessageText, junk) }()
			guest.expectEnd(signal.BadMessage)
			assert.NoError(t, <-sent)
			host.expectMembers(2)
			host.expectMembers(1)
		}
	})
}

func TestTheFirstMessageHasADeadline(t *testing.T) {
	onFakeClock(t, Options{HelloTimeout: 3 * time.Second}, func(t *testing.T, r *rig) {
		began, c := time.Now(), r.dial("")
		time.Sleep(2 * time.Second)
		c.say(signal.Pong{})
		c.write([]byte{0x18, 0x7f})
		c.expectEnd(signal.TooSlow)
		assert.Equal(t, 3*time.Second, time.Since(began))
	})
}

func TestKeepAlive(t *testing.T) {
	onFakeClock(t, Options{}, func(t *testing.T, r *rig) {
		began, host := time.Now(), r.host()
		for time.Since(began) < time.Hour {
			expect[signal.Ping](host)
			host.say(signal.Pong{})
		}
		began = time.Now()
		host.expectEnd(signal.TooSlow)
		assert.Equal(t, 30*time.Second, time.Since(began))
	})
}

func TestAClientThatTalksButNeverReadsIsDropped(t *testing.T) {
	onFakeClock(t, Options{}, func(t *testing.T, r *rig) {
		began, deaf := time.Now(), r.host()
		for deaf.ws.Write(t.Context(), websocket.MessageBinary, signal.Encode(signal.Pong{})) == nil {
			require.Less(t, time.Since(began), time.Minute)
			time.Sleep(time.Second)
		}
		assert.GreaterOrEqual(t, time.Since(began), 30*time.Second)
	})
}

func TestAFloodIsPacedAndUnseatsNobody(t *testing.T) {
	onFakeClock(t, Options{}, func(t *testing.T, r *rig) {
		host := r.host()
		honest, flooder := r.join(host), r.join(host)
		const rounds, size = 1000, 1 << 10
		began := time.Now()
		for i := range rounds { // while nobody reads
			flooder.say(signal.Relay{Peer: host.Self, Data: make([]byte, size)})
			flooder.say(signal.Choose{Pick: strconv.Itoa(i + 1)})
		}
		assert.Greater(t, time.Since(began), (2*rounds*size-burstSeconds*bytesPerSecond)*time.Second/bytesPerSecond)
		honest.say(signal.Relay{Peer: host.Self, Data: []byte("offer")})
		time.Sleep(time.Second)

		flood := 0
		for expect[signal.Relay](host).Peer != honest.Self {
			flood += size
		}
		assert.Less(t, flood, queueBytes)
		rosters := 1
		for honest.expectMembers(3).Members[2].Pick != strconv.Itoa(rounds) {
			rosters++
		}
		assert.LessOrEqual(t, rosters, backlog+1)
	})
}

func TestADrainingServerIsNotReadyAndStillServes(t *testing.T) {
	onFakeClock(t, Options{}, func(t *testing.T, r *rig) {
		host := r.host()
		r.server.Drain()
		assert.Equal(t, http.StatusServiceUnavailable, r.status("/readyz"))
		assert.False(t, r.server.Stats().Ready)
		r.join(host).expectMembers(2)
	})
}

func TestShutdownTellsEveryone(t *testing.T) {
	onFakeClock(t, Options{}, func(t *testing.T, r *rig) {
		host := r.host()
		clients := []*client{host, r.join(host), r.dial("")}
		done := make(chan error)
		go func() { done <- r.server.Shutdown(t.Context()) }()
		synctest.Wait()

		assert.Equal(t, http.StatusServiceUnavailable, r.status("/readyz"))
		assert.Equal(t, http.StatusOK, r.status("/healthz"))
		_, response, err := websocket.Dial(t.Context(), "ws://pipe", &websocket.DialOptions{HTTPClient: r.web}) //nolint:bodyclose // Dial owns the body
		require.Error(t, err)
		assert.Equal(t, http.StatusServiceUnavailable, response.StatusCode)
		for _, c := range clients {
			c.expectEnd(signal.ShuttingDown)
		}
		assert.NoError(t, <-done)
	})
}

func TestASlowClientHasTheDrainTimeoutToTakeItsNotice(t *testing.T) {
	onFakeClock(t, Options{DrainTimeout: 4 * time.Second}, func(t *testing.T, r *rig) {
		slow, began, done := r.host(), time.Now(), make(chan error)
		r.host()
		go func() { done <- r.server.Shutdown(t.Context()) }()
		time.Sleep(3 * time.Second)
		slow.expectEnd(signal.ShuttingDown)
		assert.NoError(t, <-done)
		assert.Equal(t, 4*time.Second, time.Since(began))
	})
}

func TestShutdownDoesNotWaitOnTheDeaf(t *testing.T) {
	for patience, want := range map[time.Duration]error{time.Minute: nil, time.Second: context.DeadlineExceeded} {
		onFakeClock(t, Options{}, func(t *testing.T, r *rig) {
			r.host()
			began := time.Now()
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			assert.Equal(t, want, r.server.Shutdown(ctx))
			assert.Equal(t, min(patience, closeTimeout), time.Since(began))
		})
	}
}
