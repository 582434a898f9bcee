package server

import (
	"net/http"
	"net/netip"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

// These addresses appear only in headers: the rig is pipes, behind a trusted proxy.
const campus, home, elsewhere = "192.0.2.1", "192.0.2.2", "192.0.2.3"

var (
	create  = signal.Create{Version: signal.Version}
	durable = signal.Create{Version: signal.Version, GraceSeconds: 600}
	proxy   = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
)

func (r *rig) from(address string) *client {
	return r.dialWith("", http.Header{"X-Forwarded-For": {address}})
}

func (c *client) refused(first signal.Message, cause signal.Cause) {
	c.say(first)
	c.expectEnd(cause)
	synctest.Wait()
}

func (c *client) hangUp() {
	_ = c.ws.CloseNow()
	synctest.Wait()
}

func joining(code signal.Code) signal.Join { return signal.Join{Version: signal.Version, Code: code} }

func (c *client) returning() signal.Join {
	return signal.Join{Version: signal.Version, Code: c.Code, Token: c.Token, Claim: c.Claim}
}

// besideAnHonestRoom runs a test while a host and a guest at the campus trade an offer
// and an answer each second, and checks that each arrives at once. It returns
// what the guards counted.
func besideAnHonestRoom(t *testing.T, options Options, test func(*testing.T, *rig)) map[Guard]uint64 {
	options.TrustedProxies = proxy
	tripped := map[Guard]uint64{}
	onFakeClock(t, options, func(t *testing.T, r *rig) {
		host := r.from(campus).enter(create)
		guest := r.from(campus).enter(joining(host.Code))
		over, done := make(chan struct{}), make(chan struct{})
		go func() {
			defer close(done)
			for last := false; !last; {
				select {
				case <-over:
					last = true
				case <-time.After(time.Second):
				}
				began := time.Now()
				guest.say(signal.Relay{Peer: host.Self, Data: []byte("offer")})
				assert.Equal(t, "offer", string(expect[signal.Relay](host).Data))
				host.say(signal.Relay{Peer: guest.Self, Data: []byte("answer")})
				assert.Equal(t, "answer", string(expect[signal.Relay](guest).Data))
				assert.Zero(t, time.Since(began))
			}
		}()
		test(t, r)
		close(over)
		<-done
		for guard, n := range r.server.Stats().Guards {
			if n > 0 {
				tripped[guard] = n
			}
		}
	})
	return tripped
}

func TestConnectionsAreLimitedButASeatGetsBackIn(t *testing.T) {
	for _, test := range []struct {
		limits Limits
		guard  Guard
		cause  signal.Cause
	}{
		{Limits{Connections: 4}, GuardConnections, signal.ServerFull},
		{Limits{ConnectionsPerAddress: 4}, GuardAddressConnections, signal.AddressFull},
	} {
		tripped := besideAnHonestRoom(t, Options{Limits: test.limits}, func(t *testing.T, r *rig) {
			seated, last := r.from(campus).enter(durable), r.from(campus).enter(create)
			r.from(campus).refused(create, test.cause)
			r.from(campus).refused(joining(seated.Code), test.cause)
			if test.guard == GuardAddressConnections {
				r.from(home).enter(create)
			}

			assert.Equal(t, seated.Self, r.from(campus).enter(seated.returning()).Self)
			seated.expectEnd(signal.Replaced)
			last.hangUp()
			r.from(campus).enter(create)

			for range withSpare(4) - 4 {
				r.from(campus)
			}
			r.from(campus).expectEnd(test.cause) // before it has said anything
		})
		assert.Equal(t, map[Guard]uint64{test.guard: 3}, tripped)
	}
}

func TestAFloodOfRefusalsIsNotUpgraded(t *testing.T) {
	onFakeClock(t, Options{Origins: []string{"https://other.example"}}, func(t *testing.T, r *rig) {
		for range maxTurningAway {
			r.dial("")
		}
		options := &websocket.DialOptions{HTTPClient: r.web, HTTPHeader: http.Header{"Origin": {"null"}}}
		_, response, err := websocket.Dial(t.Context(), "ws://pipe", options) //nolint:bodyclose // Dial owns the body
		require.Error(t, err)
		assert.Equal(t, http.StatusServiceUnavailable, response.StatusCode)
		r.from(home).enter(create)
	})
}

func TestRoomsAreLimitedForAsLongAsTheyLast(t *testing.T) {
	limits := Limits{Rooms: 3, RoomsPerAddress: 2}
	tripped := besideAnHonestRoom(t, Options{Limits: limits}, func(_ *testing.T, r *rig) {
		r.from(campus).enter(signal.Create{Version: signal.Version, GraceSeconds: 5}).hangUp()
		r.from(campus).refused(create, signal.AddressFull)
		third := r.from(home).enter(create)
		r.from(elsewhere).refused(create, signal.ServerFull)
		r.from(campus).enter(joining(third.Code))

		time.Sleep(6 * time.Second)
		r.from(campus).enter(create)
	})
	assert.Equal(t, map[Guard]uint64{GuardRooms: 1, GuardAddressRooms: 1}, tripped)
}

func TestMessagesAreLimitedInSize(t *testing.T) {
	for _, limit := range []int{2000, signal.MaxFrame} {
		tripped := besideAnHonestRoom(t, Options{Limits: Limits{MessageBytes: limit}}, func(_ *testing.T, r *rig) {
			c := r.from(campus).enter(create)
			fromALaterRelease := append([]byte{0x18, 0x63}, make([]byte, limit-2)...)
			c.write(fromALaterRelease)
			c.say(signal.Choose{Pick: "still here"})
			c.expectMembers(1)
			c.expectMembers(1)
			c.write(append(fromALaterRelease, 0))
			c.expectEnd(signal.BadMessage)
		})
		assert.Equal(t, map[Guard]uint64{GuardMessageSize: 1}, tripped)
	}
}

// flood sends until the server hangs up, or for a minute, and returns the last error
// that the client heard.
func (c *client) flood(send func() error) (cause signal.Cause) {
	heard := make(chan struct{})
	go func() {
		defer close(heard)
		for _, frame, err := c.ws.Read(c.t.Context()); err == nil; _, frame, err = c.ws.Read(c.t.Context()) {
			m, _ := signal.Decode(frame)
			if last, ok := m.(signal.Error); ok {
				cause = last.Cause
			}
		}
	}()
	for began := time.Now(); time.Since(began) < time.Minute && send() == nil; {
		continue
	}
	c.hangUp()
	<-heard
	return cause
}

func TestAClientThatKeepsFloodingIsClosedUnlessItHasGuests(t *testing.T) {
	options := Options{Limits: Limits{BytesPerSecond: 8 << 10}}
	tripped := besideAnHonestRoom(t, options, func(t *testing.T, r *rig) {
		relay := func(c *client) func() error {
			frame := signal.Encode(signal.Relay{Peer: 99, Data: make([]byte, 1<<10)})
			return func() error { return c.ws.Write(t.Context(), websocket.MessageBinary, frame) }
		}
		alone, began := r.from(campus).enter(create), time.Now()
		assert.Equal(t, signal.TooFast, alone.flood(relay(alone)))
		assert.InDelta(t, 30, time.Since(began).Seconds(), 3)

		host := r.from(campus).enter(create)
		guest := r.from(campus).enter(joining(host.Code))
		go guest.flood(func() error {
			time.Sleep(time.Second)
			return guest.ws.Write(t.Context(), websocket.MessageBinary, signal.Encode(signal.Pong{}))
		})
		assert.NotEqual(t, signal.TooFast, host.flood(relay(host)))
		time.Sleep(2 * time.Second)
	})
	assert.Equal(t, map[Guard]uint64{GuardRate: 1}, tripped)
}

func TestPingsAndEmptyFragmentsArePacedToo(t *testing.T) {
	onFakeClock(t, Options{Limits: Limits{BytesPerSecond: 8 << 10}}, func(t *testing.T, r *rig) {
		pinger, began := r.dial(""), time.Now()
		pinger.ws.CloseRead(t.Context())
		for range 5 * (8 << 10) / messageCost {
			require.NoError(t, pinger.ws.Ping(t.Context()))
		}
		assert.Equal(t, time.Second, time.Since(began))

		fragments, err := r.dial("").ws.Writer(t.Context(), websocket.MessageBinary)
		require.NoError(t, err)
		const headerBytes = 6
		for range 3 * overrunBytes / headerBytes {
			_, err = fragments.Write(nil)
			require.NoError(t, err)
		}
		assert.Greater(t, time.Since(began), 4*time.Second)
	})
}

func TestTheSlowAreDropped(t *testing.T) {
	tripped := besideAnHonestRoom(t, Options{}, func(t *testing.T, r *rig) {
		r.from(campus).expectEnd(signal.TooSlow)
		r.from(campus).enter(create).expectEnd(signal.TooSlow)

		deaf := r.from(campus).enter(create)
		for i := 0; deaf.ws.Write(t.Context(), websocket.MessageBinary, signal.Encode(signal.Choose{Pick: strconv.Itoa(i)})) == nil; i++ {
			require.Less(t, i, 60)
			time.Sleep(time.Second)
		}
	})
	assert.Equal(t, map[Guard]uint64{GuardHello: 1, GuardSilent: 1, GuardUnread: 1}, tripped)
}

func TestOnlyAllowedPagesGetIn(t *testing.T) {
	allowed := []string{"https://game.example", "HTTPS://eu.games.example", "http://[::1]:8080"}
	others := []string{"http://game.example", "https://game.example.other.example", "https://games.example", "https://game.example:8443", "null"}
	options := Options{Origins: []string{"https://game.example", "https://*.games.example", "http://[::1]:8080"}}
	tripped := besideAnHonestRoom(t, options, func(_ *testing.T, r *rig) {
		for _, origin := range allowed {
			r.dialWith("", http.Header{"Origin": {origin}}).enter(create)
		}
		for _, origin := range others {
			r.dialWith("", http.Header{"Origin": {origin}}).expectEnd(signal.WrongOrigin)
		}
	})
	assert.Equal(t, map[Guard]uint64{GuardOrigin: uint64(len(others))}, tripped)
}
