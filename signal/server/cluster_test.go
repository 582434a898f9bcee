package server

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/server/cluster"
	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

// slowBus has no store, and sends each mail only as the test takes it.
type slowBus struct {
	receive func([]byte)
	sent    chan []byte
}

func (b *slowBus) Listen(_ cluster.NodeID, receive func([]byte)) (func(), error) {
	b.receive = receive
	return func() {}, nil
}

func (b *slowBus) Send(_ cluster.NodeID, data []byte) { b.sent <- data }
func (*slowBus) Close()                               {}

func (*slowBus) Do(context.Context, *cluster.Request) (cluster.Entry, error) {
	return cluster.Entry{}, errors.ErrUnsupported
}

func TestANodeThatStopsWhileItSendsStillSaysGoodbye(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus := &slowBus{sent: make(chan []byte)}
		s, err := New(Options{Secret: make([]byte, record.MinSecret), Cluster: (*Bus)(cluster.Seal(bus))})
		require.NoError(t, err)
		bus.receive((&cluster.Mail{From: "peer", Epoch: 1}).Encode())
		synctest.Wait()
		go func() {
			assert.NoError(t, s.Shutdown(t.Context()))
			close(bus.sent)
		}()
		synctest.Wait()

		var byes []bool
		for data := range bus.sent {
			mail, err := cluster.DecodeMail(data)
			require.NoError(t, err)
			byes = append(byes, mail.Bye)
		}
		assert.Equal(t, []bool{false, true}, byes)
	})
}

// memoryBus loses no mail, keeps every entry, and takes its time over each request.
type memoryBus struct {
	mu       sync.Mutex
	nodes    map[cluster.NodeID]func([]byte)
	entries  map[string]cluster.Entry
	revision cluster.Revision
}

func (b *memoryBus) Listen(node cluster.NodeID, receive func([]byte)) (func(), error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.nodes[node] = receive
	return func() {}, nil
}

func (b *memoryBus) Send(to cluster.NodeID, data []byte) {
	b.mu.Lock()
	receive := b.nodes[to]
	b.mu.Unlock()
	receive(data)
}

func (*memoryBus) Close() {}

func (b *memoryBus) Do(_ context.Context, r *cluster.Request) (cluster.Entry, error) {
	time.Sleep(time.Millisecond)
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case r.Value == nil:
	case r.Revision != cluster.AnyRevision && r.Revision != b.entries[r.Key].Revision:
		return cluster.Entry{}, cluster.ErrConflict
	default:
		b.revision++
		b.entries[r.Key] = cluster.Entry{Value: r.Value, Revision: b.revision}
	}
	return b.entries[r.Key], nil
}

func onThreeNodes(t *testing.T, test func(*testing.T, []*rig)) { onThreeNodesWith(t, Options{}, test) }

func onThreeNodesWith(t *testing.T, options Options, test func(*testing.T, []*rig)) {
	synctest.Test(t, func(t *testing.T) {
		bus := &memoryBus{nodes: map[cluster.NodeID]func([]byte){}, entries: map[string]cluster.Entry{}}
		options.Secret, options.TrustedProxies, options.Cluster = make([]byte, record.MinSecret), proxy, (*Bus)(cluster.Seal(bus))
		nodes := []*rig{newRig(t, options), newRig(t, options), newRig(t, options)}
		time.Sleep(time.Second)
		test(t, nodes)
	})
}

func TestMoreNodesGiveNoMoreTriesAtAPassword(t *testing.T) {
	onThreeNodes(t, func(t *testing.T, nodes []*rig) {
		target := nodes[0].openWithPassword()
		answers := map[signal.Cause]int{}
		for i := range 400 {
			answers[nodes[i%3].from(campus).answer(giving(target, "wrong"))]++
		}
		assert.Equal(t, map[signal.Cause]int{signal.WrongPassword: 30, signal.TooManyGuesses: 370}, answers)
		for _, node := range nodes {
			assert.Empty(t, node.from(campus).answer(giving(nodes[0].openWithPassword(), "right")))
		}
	})
}

func TestCodesThatAreGuessedAtOnceAreAllCounted(t *testing.T) {
	onThreeNodes(t, func(t *testing.T, nodes []*rig) {
		target := nodes[0].from(home).enter(create).Code
		for range 200 {
			nodes[1].from(campus).say(joining("ABC234"))
		}
		synctest.Wait() // the store has yet to answer any
		assert.Equal(t, signal.TooManyGuesses, nodes[1].from(campus).answer(joining(target)))
	})
}
