//go:build integration && unix

package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/remote"
	"github.com/coopkit/coopkit/internal/natstest"
)

// profile runs coopdemo profile on the server's profile of a folder's player.
func (s signald) profile(t *testing.T, dir string, args ...string) line {
	t.Helper()
	return profileOf(t, append([]string{dir, "--profile-server", "--signal", "ws://" + s.addr}, args...)...)
}

func (s signald) playAlone(dir string, args ...string) *process {
	bot, _ := s.host(append([]string{"--players", "1", "--steps", "10", "--profile", dir}, args...)...)
	bot.lastLine(0, "ended")
	return bot
}

func TestAFolderMovesToTheServerAndItsPlayerJoinsACrew(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	s, ada, ben := startSignald(t, "--profiles", filepath.Join(root, "server")), filepath.Join(root, "ada"), filepath.Join(root, "ben")
	s.playAlone(ada)
	profileRefuses(t, "keeps no profiles", ada, "--profile-server", "--signal", startSignald(t).addr)
	assert.Equal(t, "saved", s.playAlone(ada, "--profile-server").lines("earned")[0]["status"])
	assert.Equal(t, []any{0.0, 0.0, 0.0}, totals(profileOf(t, ada)), "the folder has only the key")
	s.playAlone(ada)
	assert.Equal(t, []any{60.0, 30.0, 3.0}, totals(s.profile(t, ada)))

	adasKey, bensKey := profileOf(t, ada)["key"].(string), s.profile(t, ben, "--create")["key"].(string)
	s.profile(t, ada, "--found-crew", "Owls", "--invite", bensKey)
	assert.Len(t, s.profile(t, ben)["invitations"], 1)
	want := []any{map[string]any{"key": adasKey, "rank": "leader"}, map[string]any{"key": bensKey, "rank": "member"}}
	assert.Equal(t, want, s.profile(t, ben, "--join-crew", "Owls")["crew"].(map[string]any)["roster"])
	profileRefuses(t, "outranked", ben, "--profile-server", "--signal", s.addr, "--invite", profile.Secret{1}.Key().String())

	s.signal(syscall.SIGTERM)
	s.exits(0)
	profileRefuses(t, "cannot give the profile just now", ada, "--profile-server", "--signal", s.addr)
	assert.Contains(t, start(t, "signald", "--profiles", ada, "--addr", "127.0.0.1:0").exits(1).stderr.String(), "a player's own")
}

func TestARewardWaitsOnDiskWhileTheProfilesAreAway(t *testing.T) {
	t.Parallel()
	nats, dir := natstest.Start(t), t.TempDir()
	s := startNode(t, nats.URL, "--profiles", "nats")
	host, code := s.host("--steps", "120", "--profile", dir, "--profile-server")
	s.join(code)
	host.awaitLine("started")
	nats.Stop()
	host.lastLine(0, "ended")
	earned := host.lines("earned")[0]
	require.Equal(t, "saving", earned["status"])

	nats.Resume()
	until(t, "the server has its profiles again", func() bool {
		store, err := remote.NewStore(profile.Secret{1}, remote.Options{Server: s.addr})
		require.NoError(t, err)
		_, err = store.Room(t.Context())
		require.NoError(t, store.Close())
		return err == nil
	})
	for range 2 {
		assert.Equal(t, []any{earned["xp"], earned["coins"], 1.0}, totals(s.profile(t, dir)))
	}
}

// keepEarning posts until ctx ends, and returns how many rows have settled. With each row goes a
// count that has no key, which the ledger would not keep from landing twice.
func keepEarning(ctx context.Context, t *testing.T, p *profile.Profile) (rows int64) {
	for ctx.Err() == nil {
		rows++
		assert.NoError(t, p.Save(profile.Count("saved", 1)))
		_, err := p.Post(profile.RowKey(fmt.Sprint(rows)), profile.Earn("coins", rows), profile.CountRun())
		assert.NoError(t, err)
		waiting, cancel := context.WithTimeout(t.Context(), patience)
		err = p.Flush(waiting)
		cancel()
		if !assert.NoError(t, err) {
			break
		}
	}
	return rows
}

// earnThroughKills has players earn through one address, while kill is called at seeded moments.
func earnThroughKills(t *testing.T, addr string, kill func(*rand.Rand)) {
	open := func(i int) *profile.Profile {
		secret := profile.Secret{byte(1 + i)}
		store, err := remote.NewStore(secret, remote.Options{Server: addr})
		require.NoError(t, err)
		p, err := profile.Open(t.Context(), store, profile.Options{Secret: secret, CloseStore: true, Background: true, Checkpoint: 100 * time.Millisecond})
		require.NoError(t, err)
		return p
	}
	ctx, stop := context.WithCancel(t.Context())
	var earners sync.WaitGroup
	defer earners.Wait()
	defer stop()
	players, rows := make([]*profile.Profile, 4), make([]int64, 4)
	for i := range players {
		players[i] = open(i)
		earners.Go(func() { rows[i] = keepEarning(ctx, t, players[i]) })
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 12 {
		p := players[random.IntN(len(players))]
		moment := p.Stats().Settled + 1 + random.Uint64N(20)
		until(t, "more rows settle", func() bool { return p.Stats().Settled >= moment })
		kill(random)
	}
	stop()
	earners.Wait()
	for i, n := range rows {
		require.NoError(t, players[i].Close())
		assert.Positive(t, players[i].Stats().Settled)
		p := open(i)
		require.NoError(t, p.Warm(t.Context()))
		journal, err := p.Journal(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []int64{n, n, n, n * (n + 1) / 2}, []int64{int64(len(journal)), p.Runs(), p.Counter("saved"), p.Balance("coins")})
		require.NoError(t, p.Close())
	}
	t.Log("rows of each player:", rows)
}

// killAndRestart returns a server on the same address.
func killAndRestart(t *testing.T, s signald, args ...string) signald {
	s.signal(syscall.SIGKILL)
	s.exits(-1)
	p := start(t, "signald", append(args, "--addr", s.addr)...)
	p.await("its address", func() bool { return listening.MatchString(p.stderr.String()) })
	return signald{p, s.addr}
}

func TestNoRowIsLostOrDoubledWhenTheServerIsKilled(t *testing.T) {
	t.Parallel()
	args := []string{"--profiles", t.TempDir()}
	s := startSignald(t, args...)
	earnThroughKills(t, s.addr, func(*rand.Rand) { s = killAndRestart(t, s, args...) })
}

func TestNoRowIsLostOrDoubledWhenANodeOrNATSIsKilled(t *testing.T) {
	t.Parallel()
	nats := natstest.Start(t)
	args := []string{"--profiles", "nats", "--nats", nats.URL, "--secret", "sixteen or more bytes"}
	nodes := []signald{startSignald(t, args...), startSignald(t, args...)}
	var mu sync.Mutex
	turn := 0
	front := balanceBy(t, slices.Clone(nodes), func() []signald {
		mu.Lock()
		defer mu.Unlock()
		turn++
		return slices.Clone(nodes[turn%2:])
	})
	earnThroughKills(t, front.addr, func(random *rand.Rand) {
		if i := random.IntN(5); i < 4 {
			restarted := killAndRestart(t, nodes[i%2], args...)
			mu.Lock()
			defer mu.Unlock()
			nodes[i%2] = restarted
			return
		}
		nats.Stop()
		nats.Resume()
	})
}
