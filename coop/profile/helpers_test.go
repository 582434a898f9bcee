package profile_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
	_ "github.com/coopkit/coopkit/internal/seeded"
	"github.com/coopkit/coopkit/testing/profiletest"
)

var ann, bob, cat = profile.Secret{1}, profile.Secret{2}, profile.Secret{3}

var (
	stalled = profiletest.Always(profiletest.Stall)
	failing = profiletest.Always(profiletest.FailBefore)
)

// world is one database, on simulated time. Each profile that it opens is as a process of
// its own.
type world struct {
	*testing.T
	db *profiletest.DB
}

func simulate(t *testing.T, test func(w world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(world{t, &profiletest.DB{}}) })
}

type player struct {
	*profile.Profile
	t     *testing.T
	store *profiletest.Store
}

func (w world) store() *profiletest.Store { return profiletest.NewStoreOn(w.db) }

func (w world) open(secret profile.Secret) player {
	w.Helper()
	return w.openOn(w.store(), profile.Options{Secret: secret})
}

func (w world) openOn(store *profiletest.Store, options profile.Options) player {
	w.Helper()
	p, err := profile.Open(w.Context(), store, options)
	require.NoError(w, err)
	w.Cleanup(func() { _ = p.Close() })
	return player{p, w.T, store}
}

// cold opens a profile whose store has not answered yet.
func (w world) cold(secret profile.Secret) player {
	store := w.store()
	store.SetFaults(stalled)
	return w.openOn(store, profile.Options{Secret: secret, Background: true})
}

func (w world) stored(secret profile.Secret) profile.Snapshot {
	w.Helper()
	s, err := w.store().Load(w.Context(), profile.Lease{Player: secret.Key()}, true)
	require.NoError(w, err)
	return s
}

// behindItsBack writes to a profile as another build or a broken server might.
func (w world) behindItsBack(secret profile.Secret, writes ...profile.Write) {
	w.Helper()
	store := w.store()
	lease, err := store.Acquire(w.Context(), secret.Key(), profile.WriterID{1}, true)
	require.NoError(w, err)
	for i := range writes {
		writes[i].Ticket = profile.Ticket(i + 1)
	}
	_, err = store.Apply(w.Context(), lease, writes)
	require.NoError(w, err)
	require.NoError(w, store.Release(w.Context(), lease))
}

func (p player) post(key profile.RowKey, changes ...profile.Change) profile.Ticket {
	p.t.Helper()
	return p.ok(p.Post(key, changes...))
}

func (p player) ok(ticket profile.Ticket, err error) profile.Ticket {
	p.t.Helper()
	require.NoError(p.t, err)
	return ticket
}

func (p player) durably(ticket profile.Ticket, err error) {
	p.t.Helper()
	require.NoError(p.t, p.Wait(p.t.Context(), p.ok(ticket, err)))
}

func (p player) save(changes ...profile.Change) {
	p.t.Helper()
	require.NoError(p.t, p.Save(changes...))
}

func (p player) flush() {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), time.Minute)
	defer cancel()
	require.NoError(p.t, p.Flush(ctx))
}

func (p player) warm() {
	p.t.Helper()
	require.NoError(p.t, p.Warm(p.t.Context()))
}

func (p player) close() {
	p.t.Helper()
	require.NoError(p.t, p.Close())
}

func (p player) events() (events []profile.Event) {
	synctest.Wait()
	for e, ok := p.Poll(); ok; e, ok = p.Poll() {
		events = append(events, e)
	}
	return events
}

func (p player) told() (kinds []profile.EventKind) {
	for _, e := range p.events() {
		kinds = append(kinds, e.Kind)
	}
	return kinds
}

func errOf(_ profile.Ticket, err error) error { return err }

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func coins(n int64) profile.Change { return profile.Earn("coins", n) }
func spend(n int64) profile.Change { return profile.Spend("coins", n) }

// elsewhere is another machine, with an empty database.
func (w world) elsewhere() world { return world{w.T, &profiletest.DB{}} }
