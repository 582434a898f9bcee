//go:build integration && !js

package natsbus

import (
	"context"
	"fmt"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/internal/natstest"
	"github.com/coopkit/coopkit/internal/server/cluster"
)

const patience, poll = time.Minute, 10 * time.Millisecond

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patient keeps a NATS server that is slow from passing for one that is away.
func patient(options Options) Options {
	options.NATS = []nats.Option{nats.Timeout(patience), nats.PingInterval(patience), nats.FlusherTimeout(patience)}
	return options
}

func connect(t *testing.T, options Options) *wire {
	b, err := dial(t.Context(), patient(options))
	require.NoError(t, err)
	t.Cleanup(b.Close)
	return b
}

func write(t *testing.T, b *wire, value string, at cluster.Revision) (cluster.Revision, error) {
	ctx, cancel := context.WithTimeout(t.Context(), patience) // a write cannot be tried again, as a read is
	defer cancel()
	e, err := b.Do(ctx, &cluster.Request{Bucket: cluster.Claims, Key: "k", Entry: cluster.Entry{Value: []byte(value), Revision: at}})
	return e.Revision, err
}

func read(t *testing.T, b *wire) (cluster.Entry, error) {
	return b.Do(t.Context(), &cluster.Request{Bucket: cluster.Claims, Key: "k"})
}

func awaitValue(t *testing.T, b *wire, want string) {
	t.Helper()
	require.Eventually(t, func() bool {
		e, err := read(t, b)
		return err == nil && string(e.Value) == want
	}, patience, poll)
}

func comparesAndSets(t *testing.T, b *wire) {
	awaitValue(t, b, "")
	first, err := write(t, b, "one", 0)
	require.NoError(t, err)
	_, err = write(t, b, "other", 0)
	assert.ErrorIs(t, err, cluster.ErrConflict)
	second, err := write(t, b, "two", first)
	require.NoError(t, err)
	_, err = write(t, b, "other", first)
	assert.ErrorIs(t, err, cluster.ErrConflict)
	awaitValue(t, b, "two")
	third, err := write(t, b, "three", cluster.AnyRevision)
	require.NoError(t, err)
	assert.Greater(t, third, second)
}

func TestTheStoreComparesAndSets(t *testing.T) {
	t.Parallel()
	comparesAndSets(t, connect(t, Options{URL: natstest.Start(t).URL}))
}

func TestTheBucketsHaveTheirLivesAndGainReplicas(t *testing.T) {
	t.Parallel()
	servers := natstest.StartCluster(t)
	last := servers[2]
	awaitValue(t, connect(t, Options{URL: last.URL}), "")
	b := connect(t, Options{URL: last.URL, Replicas: 3})
	awaitValue(t, b, "")
	awaitValue(t, connect(t, Options{URL: last.URL}), "")
	streams, err := jetstream.New(b.conn)
	require.NoError(t, err)
	for _, bucket := range []cluster.Bucket{cluster.Leases, cluster.Claims} {
		stream, err := streams.Stream(t.Context(), "KV_signald_"+string(bucket))
		require.NoError(t, err)
		config := stream.CachedInfo().Config
		assert.Equal(t, []any{3, bucket.Life()}, []any{config.Replicas, config.MaxAge})
	}
	comparesAndSets(t, connect(t, Options{URL: last.URL, Replicas: 3, Prefix: "fresh"}))

	for _, name := range []string{"KV_signald_leases", "KV_signald_claims", "KV_fresh_leases", "KV_fresh_claims"} {
		servers.AwaitLeader(name)
	}
}

func TestAReadOnAnyServerSeesTheLastWrite(t *testing.T) {
	t.Parallel()
	servers := natstest.StartCluster(t)
	var buses []*wire
	for _, s := range servers {
		b := connect(t, Options{URL: s.URL, Replicas: 3})
		awaitValue(t, b, "")
		buses = append(buses, b)
	}
	servers.AwaitLeader("KV_signald_leases")
	servers.AwaitDirectReads("KV_signald_claims")

	// Many write at once, so that the replicas lag.
	var stale atomic.Int32
	var writers sync.WaitGroup
	for writer := range 60 {
		writers.Go(func() {
			key := fmt.Sprint("k", writer)
			put := cluster.Entry{Value: []byte("v"), Revision: cluster.AnyRevision}
			for i := range 50 {
				written, err := buses[writer%3].Do(t.Context(), &cluster.Request{Bucket: cluster.Claims, Key: key, Entry: put})
				assert.NoError(t, err)
				found, err := buses[i%3].Do(t.Context(), &cluster.Request{Bucket: cluster.Claims, Key: key})
				assert.NoError(t, err)
				if found.Revision != written.Revision {
					stale.Add(1)
				}
			}
		})
	}
	writers.Wait()
	assert.Zero(t, stale.Load())
}

func TestAKeyThatAnOperatorDeletedIsMissing(t *testing.T) {
	t.Parallel()
	b := connect(t, Options{URL: natstest.Start(t).URL})
	comparesAndSets(t, b)
	kv, err := b.bucket(t.Context(), cluster.Claims)
	require.NoError(t, err)
	require.NoError(t, kv.Delete(t.Context(), "k"))
	found, err := read(t, b)
	require.NoError(t, err)
	assert.Zero(t, found)
	comparesAndSets(t, b)
}

func TestClustersWithTwoPrefixesShareNothing(t *testing.T) {
	t.Parallel()
	address := natstest.Start(t).URL
	ours, theirs := connect(t, Options{URL: address}), connect(t, Options{URL: address, Prefix: "other"})
	comparesAndSets(t, ours)
	comparesAndSets(t, theirs)

	heard := make(chan string, 3)
	stop, err := ours.Listen("node", func(data []byte) { heard <- string(data) })
	require.NoError(t, err)
	defer stop()
	require.NoError(t, ours.conn.Flush())
	theirs.Send("node", []byte("theirs"))
	require.NoError(t, theirs.conn.Flush())
	ours.Send("node x", []byte("no node"))
	ours.Send("node", []byte("ours"))
	assert.Equal(t, "ours", <-heard)
}

func TestABusOutlivesNATS(t *testing.T) {
	t.Parallel()
	nats := natstest.Start(t)
	nats.Stop()
	b := connect(t, Options{URL: nats.URL})
	_, err := read(t, b)
	assert.ErrorIs(t, err, errAway)
	nats.Resume()
	comparesAndSets(t, b)

	nats.Stop()
	nats.Resume()
	awaitValue(t, b, "three")

	nats.Stop()
	nats.Wipe()
	nats.Resume()
	comparesAndSets(t, b)
}

func TestWhatWaitingWillNotMendIsAnError(t *testing.T) {
	t.Parallel()
	plain := natstest.Start(t).URL
	guarded, err := url.Parse(natstest.Start(t, func(o *natsd.Options) { o.Username, o.Password = "user", "hunter2" }).URL)
	require.NoError(t, err)
	connect(t, Options{URL: plain, Prefix: "made"})
	for want, options := range map[string]Options{
		"only 1 replica":      {URL: plain, Prefix: "made", Replicas: 3},
		"invalid port":        {URL: "nats://127.0.0.1:99999"},
		"needs the URL":       {},
		"unlike \"a.b\"":      {URL: plain, Prefix: "a.b"},
		"1 to 5 replicas":     {URL: plain, Replicas: 6},
		"replicas > 1":        {URL: plain, Replicas: 3},
		"with -js":            {URL: natstest.Start(t, func(o *natsd.Options) { o.JetStream = false }).URL},
		"Authorization":       {URL: "nats://user:hunter3@" + guarded.Host},
		"not like nats://HOS": {URL: "nats://user:hunter2@[" + guarded.Host},
	} {
		_, err := Connect(t.Context(), patient(options))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter")
	}
	_, err = Connect(t.Context(), patient(Options{URL: "nats://user:hunter3@" + guarded.Host}))
	assert.ErrorIs(t, err, nats.ErrAuthorization)
	comparesAndSets(t, connect(t, Options{URL: "nats://user:hunter2@" + guarded.Host}))
}

func TestTheBucketOfOrdersIsMadeByItsFirstWriteAndNeverExpires(t *testing.T) {
	t.Parallel()
	b := connect(t, Options{URL: natstest.Start(t).URL})
	request := &cluster.Request{Bucket: cluster.Orders, Key: "k"}
	none, err := b.Do(t.Context(), request)
	require.NoError(t, err)
	assert.Zero(t, none)
	_, err = b.streams.Stream(t.Context(), "KV_signald_orders")
	require.ErrorIs(t, err, jetstream.ErrStreamNotFound)

	_, err = b.Do(t.Context(), &cluster.Request{Bucket: cluster.Orders, Key: "k", Entry: cluster.Entry{Value: []byte("v")}})
	require.NoError(t, err)
	stored, err := b.Do(t.Context(), request)
	require.NoError(t, err)
	assert.Equal(t, "v", string(stored.Value))
	stream, err := b.streams.Stream(t.Context(), "KV_signald_orders")
	require.NoError(t, err)
	assert.Zero(t, stream.CachedInfo().Config.MaxAge)
}
