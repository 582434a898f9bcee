package server

import (
	"bytes"
	"log/slog"
	"net/netip"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/signal"
)

func TestAMemberNeitherReachesAnotherRoomNorSpeaksAsAnother(t *testing.T) {
	onFakeClock(t, Options{}, func(t *testing.T, r *rig) {
		host := r.dial("").enter(durable)
		first, second := r.join(host), r.join(host)
		stranger := r.dial("").enter(durable)

		// Ids mean nothing outside the sender's room, and nor do its tokens.
		stranger.say(signal.Relay{Peer: first.Self, Data: []byte("from another room")})
		stranger.say(signal.Dismiss{Member: first.Self, Cause: signal.Removed})
		r.dial("").refused(signal.Join{Version: signal.Version, Code: host.Code, Token: stranger.Token}, signal.UnknownSeat)
		stranger.refused(joining(host.Code), signal.BadMessage)

		// The sender is the server's to say, and only the host reaches a guest.
		second.say(signal.Relay{Peer: host.Self, Data: signal.Encode(signal.Relay{Peer: first.Self})})
		assert.Equal(t, second.Self, expect[signal.Relay](host).Peer)
		second.refused(signal.Relay{Peer: first.Self, Data: []byte("from a guest")}, signal.BadMessage)
		r.join(host).refused(signal.Dismiss{Member: first.Self, Cause: signal.Removed}, signal.BadMessage)
		r.join(host).refused(signal.ICE{URLs: []string{"turn:h"}}, signal.BadMessage)

		host.say(signal.Relay{Peer: first.Self, Data: []byte("from the host")})
		assert.Equal(t, signal.Relay{Peer: host.Self, Data: []byte("from the host")}, expect[signal.Relay](first))
	})
}

func TestAWebSocketAnswersForAHostWhoseGameIsBusy(t *testing.T) {
	for reads, limit := range map[bool]time.Duration{false: 450 * time.Millisecond, true: 2 * time.Second} {
		onFakeClock(t, Options{}, func(t *testing.T, r *rig) {
			migrating := durable
			migrating.Migrate = true
			host := r.dial("").enter(migrating)
			guest := r.join(host)
			host.say(signal.Alive{})
			host.say(signal.Start{})
			guest.say(signal.Report{Hears: true, Able: true})
			synctest.Wait()

			began := time.Now()
			guest.say(signal.Report{Able: true})
			if reads {
				expect[signal.Probe](host)
				go func() { _, _, _ = host.ws.Read(t.Context()) }() // which answers pings, until the next roster
			}
			for expect[signal.Roster](guest).Term == 0 {
				continue
			}
			assert.InDelta(t, limit, time.Since(began), float64(10*time.Millisecond))
		})
	}
}

// countingTURN numbers its credentials.
type countingTURN struct{ lent int }

func (c *countingTURN) Credentials(address netip.Prefix) signal.ICE {
	c.lent++
	return signal.ICE{URLs: []string{"turn:h"}, Username: address.String(), Credential: "credential " + strconv.Itoa(c.lent)}
}

func (*countingTURN) Stats() TURNStats { return TURNStats{} }

func TestOnlyMembersGetCredentialsAndFreshOnesEachHour(t *testing.T) {
	onFakeClock(t, Options{TURN: new(countingTURN), TrustedProxies: proxy}, func(t *testing.T, r *rig) {
		r.from(home).refused(joining("ABC234"), signal.UnknownCode)
		r.from(home).expectEnd(signal.TooSlow)

		began, host := time.Now(), r.from(campus).enter(create)
		assert.Equal(t, signal.ICE{URLs: []string{"turn:h"}, Username: campus + "/32", Credential: "credential 1"}, host.next())
		assert.IsType(t, signal.Roster{}, host.next())
		for hour := 1; hour <= 2; {
			switch m := host.next().(type) {
			case signal.Ping:
				host.say(signal.Pong{})
			case signal.ICE:
				assert.Equal(t, time.Duration(hour)*time.Hour, time.Since(began))
				hour++
				assert.Equal(t, "credential "+strconv.Itoa(hour), m.Credential)
			}
		}
	})
}

// namelessTURN is as an embedded server with neither a public address nor URLs.
type namelessTURN struct{ TURN }

func (namelessTURN) Credentials(netip.Prefix) signal.ICE {
	return signal.ICE{Username: "u", Credential: "c"}
}

func TestCredentialsWithNoURLAreNotLent(t *testing.T) {
	onFakeClock(t, Options{TURN: namelessTURN{}}, func(t *testing.T, r *rig) {
		assert.IsType(t, signal.Roster{}, r.host().next())
	})
}

func TestLogsHoldNoSecretAndNoFlood(t *testing.T) {
	var logs bytes.Buffer
	secrets := []string{"the name", "the offer", "the guess", "the goodbye", "credential"}
	options := Options{
		Logger: slog.New(slog.NewTextHandler(&logs, &slog.HandlerOptions{Level: slog.LevelDebug})),
		TURN:   new(countingTURN), Limits: Limits{GuessesPerMinute: 1},
	}
	onFakeClock(t, options, func(_ *testing.T, r *rig) {
		host := r.from(home).enter(signal.Create{Version: signal.Version, Name: "the name", GraceSeconds: 1})
		secrets = append(secrets, string(host.Code), string(host.Token))
		r.join(host).say(signal.Relay{Peer: host.Self, Data: []byte("the offer")})
		for range 5 {
			c := r.from(home)
			c.say(signal.Join{Version: signal.Version, Code: host.Code, Token: "the guess"})
			expect[signal.Error](c)
		}
		expect[signal.Relay](host)
		_ = host.ws.Close(4000, "the goodbye")
		synctest.Wait()
	})
	for _, secret := range secrets {
		assert.NotContains(t, logs.String(), secret)
	}
	for _, once := range []string{`WARN msg="a guard refused a client" guard=guesses address=127.0.0.1/32`, "not trusted"} {
		assert.Equal(t, 1, bytes.Count(logs.Bytes(), []byte(once)), once)
	}
}
