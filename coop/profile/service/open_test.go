//go:build !js

package service_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/bolt"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/coop/profile/remote"
	"github.com/coopkit/coopkit/coop/profile/service"
	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/testing/profiletest"
)

// alone plays on a machine without the server.
func alone(t *testing.T, machine *profiletest.DB, play func(p *profile.Profile)) {
	p, err := profile.Open(t.Context(), kv.New(machine), profile.Options{Secret: ann})
	require.NoError(t, err)
	play(p)
	require.NoError(t, p.Close())
}

func run(t *testing.T, key profile.RowKey, more ...profile.Change) func(*profile.Profile) {
	return func(p *profile.Profile) {
		post(t, p, key, append(more, coins(10), profile.GainExperience(20), profile.CountRun())...)
	}
}

func totals(p *profile.Profile) []int64 { return []int64{p.Balance("coins"), p.Experience(), p.Runs()} }

func TestOfflineAProfileIsColdAndItsEarningsLandLater(t *testing.T) {
	n, machine := plainNode(t), &profiletest.DB{}
	p := n.playOn(machine, ann)
	run(t, "online")(p)
	require.NoError(t, p.Close())

	n.stop()
	p = n.playOn(machine, ann)
	assert.False(t, p.Stats().Warm)
	run(t, "offline")(p)
	require.NoError(t, p.Close())

	p = n.playOn(machine, ann)
	n.resume()
	require.NoError(t, p.Flush(t.Context()))
	assert.Equal(t, []int64{20, 40, 2}, totals(p))
	_, err := n.tryOn(machine, profile.Options{Secret: ann})
	assert.ErrorIs(t, err, profile.ErrInUse, "on the same machine")
	_, err = n.tryOn(&profiletest.DB{}, profile.Options{Secret: ann})
	assert.ErrorIs(t, err, profile.ErrInUse, "on another")
}

func TestAFolderOfTheFirstReleaseMovesWhole(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("../bolt/testdata/format1")))
	p, err := bolt.Open(dir, profile.Options{})
	require.NoError(t, err)
	want, err := p.Export(t.Context())
	require.NoError(t, err)
	require.NotEmpty(t, p.Balances())
	require.NoError(t, p.Close())

	n := plainNode(t)
	for range 2 {
		local, err := bolt.OpenStore(dir)
		require.NoError(t, err)
		p, err := remote.Open(t.Context(), local, n.remote(), profile.Options{})
		require.NoError(t, err)
		got, err := p.Export(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, got)
		require.NoError(t, p.Close())
	}
	p, err = bolt.Open(dir, profile.Options{})
	require.NoError(t, err)
	assert.Empty(t, p.Balances(), "the folder holds only the key")
	require.NoError(t, p.Close())
}

func TestALocalProfileStaysUntilAServerCanTakeIt(t *testing.T) {
	machine := &profiletest.DB{}
	alone(t, machine, run(t, "first", chest.Put("a", make([]byte, 5000))))

	rooms, err := server.New(server.Options{})
	require.NoError(t, err)
	web := httptest.NewServer(rooms)
	_, err = remote.Open(t.Context(), kv.New(machine), remote.Options{Server: web.URL}, profile.Options{Secret: ann})
	assert.ErrorIs(t, err, remote.ErrNoProfiles)
	require.NoError(t, rooms.Shutdown(context.Background()))
	web.Close()

	small := startNode(t, inMemory(t), service.Limits{ProfileBytes: 5000}, server.Options{})
	_, err = small.tryOn(machine, profile.Options{Secret: ann})
	assert.ErrorIs(t, err, profile.ErrFull)

	full, n := startNode(t, inMemory(t), service.Limits{TotalBytes: 10}, server.Options{}), plainNode(t)
	n.stop()
	for key, away := range map[profile.RowKey]*node{"second": full, "third": n} {
		p := away.playOn(machine, ann)
		assert.True(t, p.Posted("first"))
		run(t, key)(p)
		require.NoError(t, p.Close())
	}
	n.resume()
	require.NoError(t, n.playOn(machine, ann).Close())
	assert.Equal(t, []int64{30, 60, 3}, totals(n.play(ann)))
}

func tie(t *testing.T, p *profile.Profile, player byte, kind profile.TieKind) {
	_, err := p.SetTie(profile.Tie{Player: coop.PlayerKey{player}, Kind: kind})
	require.NoError(t, err)
}

func TestPlayWithoutTheServerIsAddedToIt(t *testing.T) {
	n, machine := plainNode(t), &profiletest.DB{}
	p := n.playOn(machine, ann)
	run(t, "online", profile.Count("slain", 5), profile.Unlock("hat"), chest.Put("a", []byte("server")))(p)
	tie(t, p, 1, profile.Friend)
	tie(t, p, 2, profile.Blocked)
	require.NoError(t, p.Close())
	alone(t, machine, func(p *profile.Profile) {
		run(t, "alone", profile.Count("slain", 3), profile.Unlock("boots"), chest.Put("a", []byte("local")))(p)
		tie(t, p, 1, profile.Blocked)
		tie(t, p, 2, profile.Friend)
		tie(t, p, 3, profile.Friend)
	})

	p = n.playOn(machine, ann)
	assert.Equal(t, []int64{20, 40, 2}, totals(p))
	assert.Equal(t, []string{"boots", "hat"}, p.Unlocks())
	assert.Equal(t, [][]coop.PlayerKey{{{1}, {2}}, {{3}}}, [][]coop.PlayerKey{p.Blocked(), p.Friends()})
	contested := func() []any {
		value, err := chest.Get(p, "a")
		require.NoError(t, err)
		return []any{p.Counter("slain"), string(value)}
	}
	assert.Equal(t, []any{int64(5), "server"}, contested())
	require.Len(t, p.SetAside(), 1)
	assert.Equal(t, profile.Conflicting, p.SetAside()[0].Verdict)
	durably(t, p)(p.Retry(p.SetAside()[0].Key))
	assert.Equal(t, []any{int64(8), "local"}, contested())
}

func TestNewPlayInACopiedFolderIsAddedOnce(t *testing.T) {
	n, machine, twin := plainNode(t), &profiletest.DB{}, &profiletest.DB{}
	for _, m := range []*profiletest.DB{machine, twin} {
		require.NoError(t, n.playOn(m, ann).Close())
		alone(t, m, run(t, "alone"))
	}
	require.NoError(t, n.playOn(machine, ann).Close())
	assert.Equal(t, []int64{10, 20, 1}, totals(n.playOn(twin, ann)))
}

func TestTwoCopiesOfOneProfileCountOnce(t *testing.T) {
	n, first, second := plainNode(t), &profiletest.DB{}, &profiletest.DB{}
	for _, machine := range []*profiletest.DB{first, second} {
		alone(t, machine, run(t, "shared"))
	}
	alone(t, second, run(t, "later"))
	require.NoError(t, n.playOn(first, ann).Close())
	p := n.playOn(second, ann)
	assert.Equal(t, []int64{20, 40, 2}, totals(p))
	assert.Empty(t, p.SetAside())
	export, err := p.Export(t.Context())
	require.NoError(t, err)
	require.NoError(t, p.Close())

	_, err = profile.Import(t.Context(), kv.New(first), export, profile.ImportOptions{})
	require.NoError(t, err)
	assert.Equal(t, []int64{20, 40, 2}, totals(n.playOn(first, ann)), "an import into a folder that has moved is a copy too")

	other := plainNode(t)
	secret, err := profile.ExportedSecret(export)
	require.NoError(t, err)
	_, err = profile.Import(t.Context(), newStore(t, secret, other.remote()), export, profile.ImportOptions{})
	require.NoError(t, err)
	assert.Equal(t, []int64{20, 40, 2}, totals(other.play(ann)))
}

// fill puts 200 KiB in each of so many entries.
func fill(entries int, with byte) (changes []profile.Change) {
	for i := range entries {
		changes = append(changes, chest.Put(fmt.Sprint(i), bytes.Repeat([]byte{with}, 200<<10)))
	}
	return changes
}

func TestALocalProfileStaysIfItsConflictsCannotBeSetAside(t *testing.T) {
	n, first, second := plainNode(t), &profiletest.DB{}, &profiletest.DB{}
	require.NoError(t, n.playOn(second, ann).Close())
	p := n.playOn(first, ann)
	run(t, "online", fill(3, 1)...)(p)
	require.NoError(t, p.Close())

	alone(t, first, run(t, "fits", fill(3, 2)...))
	p = n.playOn(first, ann)
	assert.Equal(t, []int64{20, 40, 2}, totals(p))
	assert.Len(t, p.SetAside(), 1)
	require.NoError(t, p.Close())

	alone(t, second, run(t, "too much", fill(3, 3)...))
	_, err := n.tryOn(second, profile.Options{Secret: ann})
	require.ErrorIs(t, err, profile.ErrFull)

	p = n.playOn(first, ann)
	durably(t, p)(p.Discard(p.SetAside()[0].Key))
	require.NoError(t, p.Close())
	assert.Equal(t, []int64{30, 60, 3}, totals(n.playOn(second, ann)))
}

func TestNewPlayWithOnlyKnownRowsIsNotDropped(t *testing.T) {
	n, machine := plainNode(t), &profiletest.DB{}
	play := func(p *profile.Profile, experience int64) {
		post(t, p, "welcome", coins(5))
		require.NoError(t, p.Save(profile.GainExperience(experience), profile.Count("slain", 3)))
	}
	p := n.playOn(machine, ann)
	play(p, 100)
	require.NoError(t, p.Close())
	alone(t, machine, func(p *profile.Profile) { play(p, 70) })

	p = n.playOn(machine, ann)
	assert.Equal(t, []int64{5, 100, 0}, totals(p), "it may be a copy")
	require.Len(t, p.SetAside(), 1)
	durably(t, p)(p.Retry(p.SetAside()[0].Key))
	assert.Equal(t, []int64{5, 170, 0}, totals(p))
	assert.EqualValues(t, 6, p.Counter("slain"))
}

func TestANewcomerToAFullServerAdmitsGuests(t *testing.T) {
	guest := coop.Applicant{Key: bob.Key()}
	full := startNode(t, inMemory(t), service.Limits{TotalBytes: 10}, server.Options{})
	p := full.play(ann)
	require.Eventually(t, func() bool { return p.Stats().Failing }, patience, poll)
	assert.False(t, p.Stats().Warm)
	assert.NoError(t, p.Admit(guest), "the server has no profile of this key, and so no blocks")

	away := plainNode(t)
	away.stop()
	p = away.play(ann)
	require.Eventually(t, func() bool { return p.Stats().Failing }, patience, poll)
	assert.ErrorIs(t, p.Admit(guest), profile.ErrCold)
}
