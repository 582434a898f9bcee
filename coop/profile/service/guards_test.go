//go:build !js

package service_test

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/internal/protocol"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/coop/profile/remote"
	"github.com/coopkit/coopkit/coop/profile/service"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/testing/profiletest"
)

// behindProxy lets a test say where a caller is.
var behindProxy = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}

// bare speaks the protocol by hand.
type bare struct {
	t  testing.TB
	ws *websocket.Conn
}

func (n *node) bare(header http.Header) bare {
	ws, _, err := websocket.Dial(n.t.Context(), n.url+"/profiles", &websocket.DialOptions{HTTPHeader: header}) //nolint:bodyclose // Dial owns the body
	require.NoError(n.t, err)
	n.t.Cleanup(func() { _ = ws.CloseNow() })
	return bare{n.t, ws}
}

func from(address string) http.Header { return http.Header{"X-Forwarded-For": {address}} }

func (b bare) ask(frame []byte) (protocol.Reply, error) {
	if err := b.ws.Write(b.t.Context(), websocket.MessageBinary, frame); err != nil {
		return protocol.Reply{}, err
	}
	_, frame, err := b.ws.Read(b.t.Context())
	if err != nil {
		return protocol.Reply{}, err
	}
	return protocol.ParseReply(frame)
}

func (b bare) signed(login protocol.Login, signer profile.Secret) []byte {
	reply, err := b.ask([]byte(protocol.Hello))
	require.NoError(b.t, err)
	copy(login.Signature[:], ed25519.Sign(ed25519.NewKeyFromSeed(signer[:]), login.Text(reply.Challenge)))
	return login.Encode()
}

func (b bare) logIn(secret profile.Secret, name, credential string) error {
	_, err := b.ask(b.signed(protocol.Login{Player: secret.Key(), Server: name, Credential: credential}, secret))
	return err
}

func causeOf(err error) signal.Cause {
	if refusal, ok := errors.AsType[*signal.Error](err); ok {
		return refusal.Cause
	}
	return signal.Cause(fmt.Sprint(err))
}

func TestAPlayerReachesOnlyItsOwnProfile(t *testing.T) {
	n := plainNode(t)
	owner := newStore(t, ann, n.remote())
	lease, err := owner.Acquire(t.Context(), ann.Key(), profile.WriterID{1}, false)
	require.NoError(t, err)
	pay := []profile.Write{{Ticket: 1, Row: profile.Row{Key: "k", Moves: []profile.Move{{Item: "coins", Amount: 1}}}}}
	_, err = owner.Apply(t.Context(), lease, pay)
	require.NoError(t, err)

	wrongKey := n.bare(nil)
	_, err = wrongKey.ask(wrongKey.signed(protocol.Login{Player: ann.Key(), Server: "localhost"}, bob))
	assert.Equal(t, signal.NotAdmitted, causeOf(err))

	oldProof, again := n.bare(nil).signed(protocol.Login{Player: ann.Key(), Server: "localhost"}, ann), n.bare(nil)
	_, err = again.ask([]byte(protocol.Hello))
	require.NoError(t, err)
	_, err = again.ask(oldProof)
	assert.Equal(t, signal.NotAdmitted, causeOf(err))

	other := n.bare(nil)
	require.NoError(t, other.logIn(bob, "localhost", ""))
	_, err = other.ask((&protocol.Call{Op: protocol.Apply, Writer: lease.Writer, Fence: lease.Fence, Writes: pay}).Encode())
	assert.ErrorIs(t, err, profile.ErrSuperseded)
	reply, err := other.ask((&protocol.Call{Op: protocol.Load}).Encode())
	require.NoError(t, err)
	assert.Empty(t, reply.Snapshot.Balances)
	_, err = other.ask([]byte("nonsense"))
	assert.Equal(t, signal.BadMessage, causeOf(err))

	_, err = owner.Load(t.Context(), profile.Lease{Player: bob.Key()}, false)
	assert.ErrorContains(t, err, "not of "+bob.Key().String())
}

func TestAProofForAnotherServerIsRefused(t *testing.T) {
	n := startNode(t, inMemory(t), service.Limits{}, server.Options{Names: []string{"Game.example"}, TrustedProxies: behindProxy})
	for _, c := range []struct {
		caller, name string
		taken        bool
	}{
		{"203.0.113.1", "game.example:443", true},
		{"203.0.113.1", "other.example:443", false},
		{"203.0.113.1", "den.local:8080", false},
		{"192.168.1.2", "den.local:8080", true},
		{"192.168.1.2", "other.example:443", false},
		{"192.168.1.2", "", false},
	} {
		err := n.bare(from(c.caller)).logIn(ann, c.name, "")
		if c.taken {
			assert.NoError(t, err, c)
		} else {
			assert.ErrorContains(t, err, "--name", c)
		}
	}
}

func signIn(_ context.Context, credential string) (server.Account, error) {
	if credential == "outage" {
		return server.Account{}, errors.New("the login is down")
	}
	return server.Account{Subject: signal.Subject(credential)}, nil
}

func TestOriginsAndSignInApply(t *testing.T) {
	n := startNode(t, inMemory(t), service.Limits{}, server.Options{SignIn: signIn, Origins: []string{"https://game.example"}})
	assert.Equal(t, signal.WrongOrigin, causeOf(n.bare(http.Header{"Origin": {"https://other.example"}}).logIn(ann, "localhost", "ann")))
	assert.NoError(t, n.bare(http.Header{"Origin": {"https://game.example"}}).logIn(ann, "localhost", "ann"))

	room := func(credential string) error {
		options := n.remote()
		options.SignIn = func(context.Context) (string, error) { return credential, nil }
		_, err := newStore(t, ann, options).Room(t.Context())
		return err
	}
	assert.NoError(t, room("ann"))
	assert.ErrorIs(t, room("outage"), remote.ErrAway)
	_, err := n.tryOn(&profiletest.DB{}, profile.Options{})
	assert.Equal(t, signal.SignInRequired, causeOf(err))

	_, err = remote.NewStore(ann, remote.Options{Server: "ws://game.example", SignIn: func(context.Context) (string, error) { return "ann", nil }})
	assert.ErrorContains(t, err, "in the clear")
}

func TestFreshKeysAreBoundedByAddressAndBySubject(t *testing.T) {
	limits := service.Limits{ProfileBytes: 1 << 10, DailyBytes: 28 << 10}
	n := startNode(t, inMemory(t), limits, server.Options{SignIn: signIn, TrustedProxies: behindProxy})
	arrive := func(secret profile.Secret, address, subject string) error {
		b := n.bare(from(address))
		require.NoError(t, b.logIn(secret, "localhost", subject))
		_, err := b.ask((&protocol.Call{Op: protocol.Acquire, Writer: profile.WriterID(bob[:]), Flag: true}).Encode())
		return err
	}
	for i := range byte(3) {
		require.NoError(t, arrive(profile.Secret{1, i}, "203.0.113.1", fmt.Sprint("subject ", i)))
		require.NoError(t, arrive(profile.Secret{2, i}, fmt.Sprint("198.51.100.", i), "busy"))
	}
	assert.ErrorIs(t, arrive(profile.Secret{3}, "203.0.113.1", "new"), kv.ErrNoRoom)
	assert.ErrorIs(t, arrive(profile.Secret{3}, "203.0.113.2", "busy"), kv.ErrNoRoom)
	assert.NoError(t, arrive(profile.Secret{3}, "203.0.113.2", "new"))
	assert.NoError(t, arrive(profile.Secret{1, 0}, "203.0.113.1", "busy"), "one who is there still gets in")
}

func TestConnectionsAndFramesAreBounded(t *testing.T) {
	n := startNode(t, inMemory(t), service.Limits{ProfileBytes: 1 << 10, ConnectionsPerAddress: 1}, server.Options{})
	first, second := n.bare(nil), newStore(t, bob, n.remote())
	require.NoError(t, first.logIn(ann, "localhost", ""))
	_, err := second.Room(t.Context())
	assert.ErrorIs(t, err, remote.ErrAway)

	_, err = first.ask(make([]byte, 2<<20))
	assert.Error(t, err)
	assert.Eventually(t, func() bool {
		_, err := second.Room(t.Context())
		return err == nil
	}, patience, poll, "the connection has ended")
}

var chest = profile.MustRegister[[]byte]("chest", nil)

func TestAWriteOverTheQuotaHoldsUpNoOther(t *testing.T) {
	n := startNode(t, inMemory(t), service.Limits{ProfileBytes: 10_000}, server.Options{})
	p := n.play(ann)
	durably(t, p)(p.Post("fits", chest.Put("a", make([]byte, 9000))))
	post(t, p, "over", coins(5), chest.Put("b", make([]byte, 1000)))
	var huge []profile.Change
	for i := range 8 {
		huge = append(huge, chest.Put(fmt.Sprint(i), make([]byte, 200_000)))
	}
	post(t, p, "larger than a frame", huge...)
	durably(t, p)(p.Post("small", coins(1)))
	assert.ErrorIs(t, p.Close(), profile.OverLimit)

	p = n.play(ann)
	assert.EqualValues(t, 1, p.Balance("coins"))
	require.Len(t, p.SetAside(), 1)
	assert.EqualValues(t, "over", p.SetAside()[0].Key)
}
