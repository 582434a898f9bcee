//go:build integration && !js

package service_test

import (
	"bytes"
	"fmt"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/coop/profile/natsdb"
	"github.com/coopkit/coopkit/coop/profile/service"
	"github.com/coopkit/coopkit/internal/natstest"
	"github.com/coopkit/coopkit/signal/server"
)

func inNATS(t testing.TB) func() kv.DB {
	url := natstest.Start(t).URL
	return func() kv.DB {
		conn, err := nats.Connect(url, nats.Timeout(patience))
		require.NoError(t, err)
		t.Cleanup(conn.Close)
		db, err := natsdb.Open(conn, natsdb.Options{})
		require.NoError(t, err)
		return db
	}
}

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
