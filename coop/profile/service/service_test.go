//go:build !js

package service_test

import (
	"bytes"
	"context"
	"fmt"
	"sync"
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

func TestTheContractOnACluster(t *testing.T) { checkStore(t, inNATS, 2) }

func TestALeaseHoldsAcrossNodesUntilItsConnectionEnds(t *testing.T) {
	open := inNATS(t)
	one, two := startNode(t, open, service.Limits{}, server.Options{}), startNode(t, open, service.Limits{}, server.Options{})
	first, moved, second := newStore(t, ann, one.remote()), newStore(t, ann, two.remote()), newStore(t, ann, two.remote())
	acquire := func(store profile.Store, writer byte) error {
		_, err := store.Acquire(t.Context(), ann.Key(), profile.WriterID{writer}, false)
		return err
	}
	require.NoError(t, acquire(first, 1))
	assert.ErrorIs(t, acquire(second, 2), profile.ErrInUse)
	require.NoError(t, acquire(moved, 1), "the holder may come back by another node, before its old connection is seen to end")
	require.NoError(t, first.Close())
	require.NoError(t, moved.Close())
	assert.Eventually(t, func() bool { return acquire(second, 2) == nil }, patience, poll)
}

func TestABackupUnderLoadRestoresInAFolderAndInACluster(t *testing.T) {
	for name, backends := range map[string][2]backend{"folder to cluster": {inFolder, inNATS}, "cluster to folder": {inNATS, inFolder}} {
		t.Run(name, func(t *testing.T) {
			from := startNode(t, backends[0](t), service.Limits{}, server.Options{})
			leader, member := from.play(ann), from.play(bob)
			durably(t, leader)(leader.FoundCrew("Owls"))
			durably(t, leader)(leader.Invite(bob.Key()))
			require.NoError(t, member.Warm(t.Context()))
			durably(t, member)(member.JoinCrew(member.Invitations()[0].ID))

			var backup bytes.Buffer
			var taking sync.WaitGroup
			for i := range 60 {
				durably(t, leader)(leader.Post(profile.RowKey(fmt.Sprint(i)), coins(2), profile.CountRun()))
				if i == 29 {
					taking.Go(func() { assert.NoError(t, from.current.Load().Backup(t.Context(), &backup)) })
				}
			}
			taking.Wait()

			to := startNode(t, backends[1](t), service.Limits{}, server.Options{})
			require.NoError(t, to.current.Load().Restore(t.Context(), &backup, service.RestoreOptions{}))
			p := to.play(ann)
			journal, err := p.Journal(t.Context())
			require.NoError(t, err)
			assert.GreaterOrEqual(t, len(journal), 30)
			assert.Equal(t, []int64{2 * int64(len(journal)), int64(len(journal))}, []int64{p.Balance("coins"), p.Runs()})
			crew, _ := to.play(bob).Crew()
			assert.Equal(t, []profile.CrewMember{{Player: ann.Key(), Rank: profile.RankLeader}, {Player: bob.Key(), Rank: profile.RankMember}}, crew.Roster)
		})
	}
}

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
