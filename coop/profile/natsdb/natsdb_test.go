//go:build integration && !js

package natsdb

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/internal/natstest"
	"github.com/coopkit/coopkit/testing/profiletest"
)

const patience, poll = time.Minute, 10 * time.Millisecond

var otherNATS = flag.String("nats", "", "the URLs of NATS servers on loopback, such as of an older release, in place of the embedded one")

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// cluster is the nodes that share one database.
type cluster struct {
	t       *testing.T
	url     string
	options Options
}

func newCluster(t *testing.T) cluster {
	if *otherNATS != "" {
		return cluster{t, *otherNATS, Options{Prefix: fmt.Sprint("test", time.Now().UnixNano()), Replicas: 1 + strings.Count(*otherNATS, ",")}}
	}
	return cluster{t: t, url: natstest.Start(t).URL}
}

func (c cluster) node() *DB {
	conn, err := nats.Connect(c.url, nats.MaxReconnects(-1), nats.ReconnectWait(poll), nats.ReconnectBufSize(-1), nats.Timeout(patience))
	require.NoError(c.t, err)
	c.t.Cleanup(conn.Close)
	d, err := Open(conn, c.options)
	require.NoError(c.t, err)
	c.t.Cleanup(func() { assert.NoError(c.t, d.Close()) })
	return d
}

// idleNode reads the log only when it is used.
func (c cluster) idleNode() *DB {
	d := c.node()
	require.NoError(c.t, d.Close())
	return d
}

func put(ctx context.Context, d *DB, key string, value []byte) error {
	return d.Transact(ctx, true, func(tx kv.Tx) error { return tx.Put([]byte(key), value) })
}

func tryRows(ctx context.Context, d *DB) (rows map[string][]byte, err error) {
	err = d.Transact(ctx, false, func(tx kv.Tx) error {
		rows = map[string][]byte{}
		return tx.Scan(nil, func(key, value []byte) error { rows[string(key)] = value; return nil })
	})
	return rows, err
}

// holds waits for NATS, but not for the rows, which must be right at the first answer.
func holds(t *testing.T, d *DB, want map[string][]byte) {
	t.Helper()
	var rows map[string][]byte
	var err error
	require.Eventually(t, func() bool {
		rows, err = tryRows(t.Context(), d)
		return err == nil
	}, patience, poll)
	require.Len(t, rows, len(want))
	for key, value := range want {
		require.True(t, bytes.Equal(value, rows[key]), key)
	}
}

func TestTheContract(t *testing.T) { profiletest.CheckDB(t, newCluster(t).node()) }

func TestNodesTakeTurns(t *testing.T) {
	c := newCluster(t)
	holds(t, c.node(), nil) // a cluster of NATS 2.9 leaves one of those who make a stream at once unanswered
	var nodes sync.WaitGroup
	for range 3 {
		d := c.node()
		nodes.Go(func() {
			for range 100 {
				assert.NoError(t, d.Transact(t.Context(), true, func(tx kv.Tx) error {
					value, _ := tx.Get([]byte("n"))
					return tx.Put([]byte("n"), append([]byte("x"), value...))
				}))
			}
		})
	}
	nodes.Wait()
	holds(t, c.node(), map[string][]byte{"n": bytes.Repeat([]byte("x"), 300)})
}

func TestCompactionBoundsTheLogAndLosesNothing(t *testing.T) {
	c := newCluster(t)
	nodes, late := []*DB{c.node(), c.node()}, c.idleNode()
	random, want := rand.New(rand.NewPCG(1, 1)), map[string][]byte{}
	// The first transaction is larger than a message, and most of it is never written again.
	require.NoError(t, nodes[0].Transact(t.Context(), true, func(tx kv.Tx) (err error) {
		for i := 0; i < 100 && err == nil; i++ {
			want[fmt.Sprint(i)] = bytes.Repeat([]byte{byte(i)}, 20_000)
			err = tx.Put([]byte(fmt.Sprint(i)), want[fmt.Sprint(i)])
		}
		return err
	}))
	holds(t, late, want)
	for i := range 400 {
		key, value := fmt.Sprint(random.IntN(20)), bytes.Repeat([]byte{byte(i)}, random.IntN(3)*50_000)
		want[key] = value
		if len(value) == 0 {
			delete(want, key)
		}
		d := nodes[random.IntN(2)]
		require.NoError(t, put(t.Context(), d, key, value))
		require.NoError(t, d.compact(t.Context()))
	}
	info, err := late.log.streams.StreamInfo(late.log.stream)
	require.NoError(t, err)
	assert.Greater(t, info.State.FirstSeq, uint64(200))
	assert.Less(t, info.State.Bytes, uint64(2*3_600_000+slack))
	for _, d := range append(nodes, late, c.node()) {
		holds(t, d, want)
	}
}

func TestHalfATransactionCountsForNothing(t *testing.T) {
	c := newCluster(t)
	dying := c.idleNode()
	require.NoError(t, put(t.Context(), dying, "a", []byte("1")))
	half := record{id: 7, previous: dying.replica.id, after: 1, floor: 1, first: true, changes: appendChange(nil, "a", []byte("2"))}
	require.NoError(t, dying.log.append(t.Context(), &half))

	require.NoError(t, put(t.Context(), c.node(), "b", []byte("3")))
	holds(t, c.node(), map[string][]byte{"a": []byte("1"), "b": []byte("3")})
}

func TestTheLoserOfARaceCountsForNothingIfNATSTakesIt(t *testing.T) {
	c := newCluster(t)
	winner := c.idleNode()
	require.NoError(t, put(t.Context(), winner, "a", []byte("1")))
	loser := record{id: 7, previous: winner.replica.id, after: 1, floor: 1, first: true, last: true, changes: appendChange(nil, "a", []byte("lost"))}
	require.NoError(t, put(t.Context(), winner, "a", []byte("2")))
	_, err := winner.log.streams.Publish(winner.log.subject, loser.encode())
	require.NoError(t, err)

	holds(t, c.node(), map[string][]byte{"a": []byte("2")})
	require.NoError(t, put(t.Context(), winner, "b", []byte("3")))
	holds(t, c.node(), map[string][]byte{"a": []byte("2"), "b": []byte("3")})
}

func TestALogWithAHoleIsDamaged(t *testing.T) {
	c := newCluster(t)
	d := c.idleNode()
	for _, key := range []string{"a", "b", "c"} {
		require.NoError(t, put(t.Context(), d, key, []byte("1")))
	}
	require.NoError(t, d.log.purge(t.Context(), 2))
	_, err := tryRows(t.Context(), c.node())
	assert.ErrorIs(t, err, profile.ErrDamaged)
}

func TestANodeNoticesThatNATSHasLostItsStore(t *testing.T) {
	server := natstest.Start(t)
	c := cluster{t: t, url: server.URL}
	same, longer := c.idleNode(), c.idleNode()
	require.NoError(t, put(t.Context(), same, "old", []byte("1")))
	holds(t, longer, map[string][]byte{"old": []byte("1")})
	server.Stop()
	assert.Error(t, put(t.Context(), same, "away", []byte("1")))
	server.Wipe()
	server.Resume()
	require.Eventually(t, func() bool { return same.conn.IsConnected() && longer.conn.IsConnected() }, patience, poll)
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		_, err := tryRows(context.Background(), same)
		assert.ErrorIs(t, err, nats.ErrStreamNotFound)
	}, patience, poll, "a running node does not begin an empty database")

	fresh := c.node()
	require.NoError(t, put(t.Context(), fresh, "new", []byte("2")))
	holds(t, same, map[string][]byte{"new": []byte("2")})
	require.NoError(t, put(t.Context(), fresh, "new", []byte("3")))
	holds(t, longer, map[string][]byte{"new": []byte("3")})
}

func TestALockDiesWithItsNode(t *testing.T) {
	c := newCluster(t)
	holder, other := c.node(), c.node()
	_, err := holder.TryLock(t.Context(), "a lock")
	require.NoError(t, err)
	require.NoError(t, holder.conn.Flush())
	_, err = other.TryLock(t.Context(), "a lock")
	require.ErrorIs(t, err, profile.ErrInUse)
	holder.conn.Close()
	_, err = other.TryLock(t.Context(), "a lock")
	require.NoError(t, err)
}

func TestThreeReplicasOutliveTheirLeader(t *testing.T) {
	servers := natstest.StartCluster(t)
	c := cluster{t, servers[0].URL + "," + servers[1].URL + "," + servers[2].URL, Options{Replicas: 3}}
	d, want := c.node(), map[string][]byte{}
	write := func(from int) {
		for i := from; i < from+20; i++ {
			key := fmt.Sprint(i)
			want[key] = []byte(key)
			require.Eventually(t, func() bool { return put(t.Context(), d, key, want[key]) == nil }, patience, poll)
		}
	}
	write(0)
	servers.AwaitLeader("signald_profiles").Stop()
	write(20)
	holds(t, c.node(), want)
}
