//go:build !js

package rtc

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
)

func giving(credential string, err error) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return credential, err }
}

func TestSigningIn(t *testing.T) {
	_, url := serveWith(t, server.Options{SignIn: func(_ context.Context, credential string) (server.Account, error) {
		return server.Account{Subject: signal.Subject(credential)}, nil
	}})
	create := signal.Create{Version: signal.Version}
	host := connect(t, Options{Server: url, SignIn: giving("ann", nil)})
	host.Send(create)
	seat := await[signal.Welcome](t, host)
	assert.Equal(t, signal.Subject("ann"), await[signal.Roster](t, host).Members[0].Subject)

	failing := giving("", errors.New("no network"))
	t.Run("a failed login is named", func(t *testing.T) {
		c := connect(t, Options{Server: url, SignIn: failing})
		c.Send(create)
		assert.Equal(t, &signal.Error{Cause: signal.SignInRequired, Text: "the game's login has failed: no network"}, awaitEnd(t, c))
	})
	t.Run("and does not matter to an open server", func(t *testing.T) {
		c := connect(t, Options{SignIn: failing})
		c.Send(create)
		assert.NotEmpty(t, await[signal.Welcome](t, c).Code)
	})
	t.Run("a return to a seat does not wait for a login that hangs", func(t *testing.T) {
		c := connect(t, Options{Server: url, SignIn: func(ctx context.Context) (string, error) {
			<-ctx.Done()
			return "", ctx.Err()
		}})
		c.Send(signal.Join{Version: signal.Version, Code: seat.Code, Token: seat.Token, Claim: seat.Claim})
		assert.Equal(t, seat.Self, await[signal.Welcome](t, c).Self)
	})
}

func TestASignInIsRenewedBeforeItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		si := newSignIn(giving("ann", nil))
		go si.run(t.Context())
		require.NotNil(t, si.first(t.Context()))
		for answer, want := range map[signal.SignedIn]time.Duration{
			{LeftSeconds: 3600}: 48 * time.Minute, {LeftSeconds: 1}: soonestRenewal, {Refusal: signal.SignInUnavailable}: signInRetry,
		} {
			start := time.Now()
			si.hear(answer)
			<-si.later()
			assert.Equal(t, want, time.Since(start))
		}
	})
}

func TestNoCredentialCrossesTheInternetInTheClear(t *testing.T) {
	for server, safe := range map[string]bool{"ws://game.example": false, "203.0.113.7:80": false, "wss://game.example": true, "192.168.1.5:80": true, "[::1]:80": true} {
		_, err := New(Options{Server: server, SignIn: giving("ann", nil)})
		assert.Equal(t, safe, err == nil, server)
	}
}
