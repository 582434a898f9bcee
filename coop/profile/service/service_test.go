//go:build !js

package service_test

import (
	"bytes"
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/service"
	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/testing/profiletest"
)

// everybody is the stores of the contract's players, who are spread over the nodes.
type everybody struct {
	nodes  []*node
	stores map[coop.PlayerKey]profile.Store
}

func connectAll(t *testing.T, nodes []*node) everybody {
	e := everybody{nodes, map[coop.PlayerKey]profile.Store{}}
	for i, secret := range profiletest.Secrets() {
		e.stores[secret.Key()] = newStore(t, secret, nodes[i%len(nodes)].remote())
	}
	return e
}

func (e everybody) Acquire(ctx context.Context, player coop.PlayerKey, writer profile.WriterID, takeOver bool) (profile.Lease, error) {
	return e.stores[player].Acquire(ctx, player, writer, takeOver)
}

func (e everybody) Load(ctx context.Context, lease profile.Lease, journal bool) (profile.Snapshot, error) {
	return e.stores[lease.Player].Load(ctx, lease, journal)
}

func (e everybody) Apply(ctx context.Context, lease profile.Lease, writes []profile.Write) ([]profile.Verdict, error) {
	return e.stores[lease.Player].Apply(ctx, lease, writes)
}

func (e everybody) Release(ctx context.Context, lease profile.Lease) error {
	return e.stores[lease.Player].Release(ctx, lease)
}

func checkStore(t *testing.T, in backend, count int) {
	profiletest.CheckStore(t, profiletest.Subject{
		New: func(t *testing.T) profile.Store {
			open, nodes := in(t), make([]*node, count)
			for i := range nodes {
				nodes[i] = startNode(t, open, service.Limits{}, server.Options{})
			}
			return connectAll(t, nodes)
		},
		Restart: func(t *testing.T, store profile.Store) profile.Store {
			nodes := store.(everybody).nodes
			for _, n := range nodes {
				n.stop()
				n.resume()
			}
			return connectAll(t, nodes)
		},
	})
}

func TestTheContractOnAFolder(t *testing.T) { checkStore(t, inFolder, 1) }

func TestAnOpenProfileFollowsARestore(t *testing.T) {
	n := plainNode(t)
	p := n.play(ann)
	durably(t, p)(p.Post("kept", coins(1)))
	var backup bytes.Buffer
	require.NoError(t, n.current.Load().Backup(t.Context(), &backup))
	durably(t, p)(p.Post("lost", coins(10)))

	restore := func(options service.RestoreOptions) error {
		return n.current.Load().Restore(t.Context(), bytes.NewReader(backup.Bytes()), options)
	}
	assert.ErrorIs(t, restore(service.RestoreOptions{}), profile.ErrOccupied)
	require.NoError(t, restore(service.RestoreOptions{Replace: true}))
	durably(t, p)(p.Post("later", coins(100)))
	assert.EqualValues(t, 101, p.Balance("coins"))
}
