package server

import (
	"context"
	"errors"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

// login takes a credential as its subject for ten seconds, but for a few words.
func login(ctx context.Context, credential string) (Account, error) {
	switch credential {
	case "expired":
		return Account{Subject: "late", Expires: time.Now()}, nil
	case "foreign":
		return Account{}, &signal.Error{Cause: signal.SignInInvalid}
	case "down":
		return Account{}, errors.New("the key server is down")
	case "stuck":
		<-ctx.Done()
		return Account{}, ctx.Err()
	}
	return Account{Subject: signal.Subject(credential), Expires: time.Now().Add(10 * time.Second)}, nil
}

func (c *client) as(credential string) *client {
	c.say(signal.SignIn{Credential: credential})
	return c
}

func TestOnlyThoseWhoHaveSignedInEnter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Options{SignIn: login})
		host := r.dial("").as("ann").enter(create)
		for _, first := range []signal.Message{create, joining(host.Code), signal.List{Version: signal.Version}} {
			r.dial("").refused(first, signal.SignInRequired)
			for credential, want := range map[string]signal.Cause{
				"": signal.SignInRequired, "expired": signal.SignInExpired, "foreign": signal.SignInInvalid,
				"down": signal.SignInUnavailable, "stuck": signal.SignInUnavailable,
				"line\nend": signal.SignInInvalid, strings.Repeat("x", signal.MaxSubject+1): signal.SignInInvalid,
			} {
				r.dial("").as(credential).refused(first, want)
			}
		}
	})
}

func TestTheRosterHasSubjectsFromEveryNode(t *testing.T) {
	onThreeNodesWith(t, Options{SignIn: login}, func(t *testing.T, nodes []*rig) {
		host := nodes[0].from(home).as("ann").enter(create)
		nodes[1].from(campus).as("bob").enter(joining(host.Code))
		members := host.expectMembers(2).Members
		assert.Equal(t, []signal.Subject{"ann", "bob"}, []signal.Subject{members[0].Subject, members[1].Subject})
	})
}

func TestNoOutageOfTheLoginEndsARun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Options{SignIn: login})
		host := r.dial("").as("ann").enter(durable)
		for _, credential := range []string{"", "expired", "down", "stuck"} {
			start := time.Now()
			back := r.dial("").as(credential).enter(host.returning())
			assert.LessOrEqual(t, time.Since(start), returnPatience)
			assert.Equal(t, signal.Subject("ann"), expect[signal.Roster](back).Members[0].Subject)
		}

		fresh := host.returning()
		fresh.Claim = 0
		assert.Equal(t, signal.SignInRequired, r.dial("").answer(fresh), "a stored token is no sign-in")
		r.dial("").as("bob").refused(fresh, signal.UnknownSeat)
	})
}

type lender struct{ TURN }

func (lender) Credentials(netip.Prefix) signal.ICE {
	return signal.ICE{URLs: []string{"turn:relay.example"}}
}

func TestTURNIsLentOnlyWhileSignedIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Options{SignIn: login, TURN: lender{}})
		host := r.dial("").as("ann")
		host.say(create)
		assert.Equal(t, signal.SignedIn{LeftSeconds: 10}, host.next())
		host.Welcome = expect[signal.Welcome](host)
		assert.IsType(t, signal.ICE{}, host.next())

		back := r.dial("")
		back.say(host.returning())
		require.IsType(t, signal.Welcome{}, back.next())
		require.IsType(t, signal.Roster{}, back.next())
		assert.Equal(t, signal.SignedIn{Refusal: signal.SignInExpired}, back.as("expired").next())
		assert.Equal(t, signal.SignedIn{LeftSeconds: 10}, back.as("ann").next())
		assert.IsType(t, signal.ICE{}, back.next())
		assert.Equal(t, signal.SignedIn{Refusal: signal.SignInInvalid}, back.as("bob").next())
	})
}

func TestLimitsFollowASubjectAcrossAddresses(t *testing.T) {
	for name, limits := range map[string]Limits{"rooms": {RoomsPerSubject: 1}, "connections": {ConnectionsPerSubject: 1}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, Options{SignIn: login, TrustedProxies: proxy, Limits: limits})
				r.from(home).as("ann").enter(create)
				r.from(campus).as("ann").refused(create, signal.AddressFull)
				r.from(home).as("bob").enter(create)
			})
		})
	}
	t.Run("guesses", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, Options{SignIn: login, TrustedProxies: proxy, Limits: Limits{GuessesPerMinute: 1}})
			r.from(home).as("ann").refused(joining("ABC234"), signal.UnknownCode)
			r.from(campus).as("ann").refused(joining("ABC234"), signal.TooManyGuesses)
			r.from(campus).as("bob").refused(joining("ABC234"), signal.UnknownCode)
		})
	})
}
