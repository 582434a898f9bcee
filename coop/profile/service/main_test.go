//go:build !js

package service_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/bolt"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/coop/profile/remote"
	"github.com/coopkit/coopkit/coop/profile/service"
	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/testing/profiletest"
)

// patience only turns a hang into a failure.
const patience, poll = time.Minute, 5 * time.Millisecond

var ann, bob = profile.Secret{1}, profile.Secret{2}

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A backend returns the way to open a new database, again and again.
type backend func(t testing.TB) (open func() kv.DB)

func inMemory(testing.TB) func() kv.DB {
	db := &profiletest.DB{}
	return func() kv.DB { return db }
}

func inFolder(t testing.TB) func() kv.DB {
	dir := t.TempDir()
	return func() kv.DB {
		db, err := bolt.OpenDB(dir)
		require.NoError(t, err)
		return db
	}
}

// node is a signalling server with profiles, whose service can stop and start at one address.
type node struct {
	t       testing.TB
	url     string
	addr    net.Addr
	open    func() kv.DB
	options service.Options
	current atomic.Pointer[service.Service]
}

func startNode(t testing.TB, open func() kv.DB, limits service.Limits, options server.Options) *node {
	n := &node{t: t, open: open}
	options.Profiles = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { n.current.Load().ServeHTTP(w, r) })
	rooms, err := server.New(options)
	require.NoError(t, err)
	n.options = service.Options{Screen: rooms.Screen, Names: options.Names, Limits: limits}
	n.resume()
	web := httptest.NewServer(rooms)
	n.url, n.addr = web.URL, web.Listener.Addr()
	t.Cleanup(func() {
		n.stop()
		assert.NoError(t, rooms.Shutdown(context.Background()))
		web.Close()
	})
	return n
}

func plainNode(t testing.TB) *node {
	return startNode(t, inMemory(t), service.Limits{}, server.Options{})
}

func (n *node) stop() { assert.NoError(n.t, n.current.Load().Close()) }

func (n *node) resume() {
	s, err := service.New(n.open(), n.options)
	require.NoError(n.t, err)
	n.current.Store(s)
}

func (n *node) remote() remote.Options { return remote.Options{Server: n.url, DialTimeout: patience} }

func newStore(t testing.TB, secret profile.Secret, options remote.Options) *remote.Store {
	store, err := remote.NewStore(secret, options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return store
}

// tryOn opens a profile from a machine.
func (n *node) tryOn(machine *profiletest.DB, options profile.Options) (*profile.Profile, error) {
	p, err := remote.Open(n.t.Context(), kv.New(machine), n.remote(), options)
	if err == nil {
		n.t.Cleanup(func() { _ = p.Close() })
	}
	return p, err
}

func (n *node) playOn(machine *profiletest.DB, secret profile.Secret) *profile.Profile {
	n.t.Helper()
	p, err := n.tryOn(machine, profile.Options{Secret: secret})
	require.NoError(n.t, err)
	return p
}

func (n *node) play(secret profile.Secret) *profile.Profile {
	n.t.Helper()
	return n.playOn(&profiletest.DB{}, secret)
}

// durably returns what waits for a write of p's.
func durably(t testing.TB, p *profile.Profile) func(profile.Ticket, error) {
	return func(ticket profile.Ticket, err error) {
		t.Helper()
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		require.NoError(t, p.Wait(ctx, ticket))
	}
}

func post(t testing.TB, p *profile.Profile, key profile.RowKey, changes ...profile.Change) {
	t.Helper()
	_, err := p.Post(key, changes...)
	require.NoError(t, err)
}

func coins(n int64) profile.Change { return profile.Earn("coins", n) }
