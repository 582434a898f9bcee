package profile_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/testing/profiletest"
)

// evening is a session that makes every kind of call of a store. It posts a row for each of
// its keys, and tells durable of those that settle. It returns whether it came to its end.
func evening(w world, store profile.Store, durable func(profile.RowKey)) bool {
	ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
	defer cancel()
	p, err := profile.Open(ctx, store, profile.Options{})
	if err != nil {
		return false
	}
	defer func() { _ = p.Close() }()
	post := func(key profile.RowKey, change profile.Change) bool {
		if p.Posted(key) {
			return true
		}
		ticket, err := p.Post(key, change, profile.CountRun())
		require.NoError(w, err)
		if p.Wait(ctx, ticket) != nil {
			return false
		}
		durable(key)
		return true
	}
	if !post("a", coins(10)) || !post("b", spend(3)) {
		return false
	}
	if crew, _ := p.Crew(); crew.Name == "" {
		require.NoError(w, errOf(p.FoundCrew("Owls")))
		synctest.Wait()
	}
	require.NoError(w, errOf(p.SetTie(profile.Tie{Player: cat.Key(), Kind: profile.Blocked})))
	if p.Flush(ctx) != nil || p.Warm(ctx) != nil || !post("c", coins(100)) {
		return false
	}
	require.NoError(w, p.Save(profile.Count("steps", 5-p.Counter("steps"))))
	err = p.Close()
	assert.Empty(w, p.SetAside())
	return err == nil
}

func checkEvening(w world) {
	p := w.open(profile.Secret{})
	assert.Equal(w, []int64{107, 3, 5}, []int64{p.Balance("coins"), p.Runs(), p.Counter("steps")})
	assert.Equal(w, "Owls", crewOf(p).Name)
	assert.Len(w, p.Ties(), 1)
	rows, err := p.Journal(w.Context())
	require.NoError(w, err)
	assert.Len(w, rows, 3)
}

// eachFault runs a test for each call that use makes of a sound store, and each way to fail.
func eachFault(t *testing.T, atLeast int, use func(world, *profiletest.Store), test func(world, int, profiletest.Fault)) {
	var calls int
	simulate(t, func(w world) {
		store := w.store()
		use(w, store)
		calls = store.Calls()
	})
	require.GreaterOrEqual(t, calls, atLeast)
	for n := 1; n <= calls; n++ {
		for name, fault := range map[string]profiletest.Fault{"before": profiletest.FailBefore, "after": profiletest.FailAfter} {
			t.Run(fmt.Sprint(n, name), func(t *testing.T) { simulate(t, func(w world) { test(w, n, fault) }) })
		}
	}
}

// failAt fails one call in a way, and gives those after it another fault.
func failAt(n int, fault, later profiletest.Fault) func(profiletest.Call) profiletest.Fault {
	return func(c profiletest.Call) profiletest.Fault {
		switch {
		case c.Number == n:
			return fault
		case c.Number > n:
			return later
		}
		return profiletest.NoFault
	}
}

func soundEvening(w world, store *profiletest.Store) {
	require.True(w, evening(w, store, func(profile.RowKey) {}))
}

func TestEveryCallFailsInTurn(t *testing.T) {
	eachFault(t, 11, soundEvening, func(w world, n int, fault profiletest.Fault) {
		store := w.store()
		store.SetFaults(failAt(n, fault, profiletest.NoFault))
		if !evening(w, store, func(profile.RowKey) {}) {
			require.LessOrEqual(w, n, 3, "only Open gives up")
			soundEvening(w, store)
		}
		checkEvening(w)
	})
}

func TestTheProcessDiesAtEveryCall(t *testing.T) {
	eachFault(t, 11, soundEvening, func(w world, n int, fault profiletest.Fault) {
		store := w.store()
		store.SetFaults(failAt(n, fault, profiletest.FailBefore))
		var settled []profile.RowKey
		require.False(w, evening(w, store, func(key profile.RowKey) { settled = append(settled, key) }))
		store.Crash()

		p := w.open(profile.Secret{})
		for _, key := range settled {
			assert.True(w, p.Posted(key), key)
		}
		p.close()
		soundEvening(w, w.store())
		checkEvening(w)
	})
}

func TestAnImportThatFailsCanBeTriedAgain(t *testing.T) {
	export := golden(t)
	for _, replace := range []bool{false, true} {
		attempt := func(w world, store *profiletest.Store) error {
			if replace {
				w.open(profile.Secret{}).close()
			}
			_, err := profile.Import(w.Context(), store, export, profile.ImportOptions{Replace: replace})
			return err
		}
		sound := func(w world, store *profiletest.Store) { require.NoError(w, attempt(w, store)) }
		eachFault(t, 6, sound, func(w world, n int, fault profiletest.Fault) {
			store := w.store()
			store.SetFaults(failAt(n, fault, profiletest.FailBefore))
			assert.ErrorIs(w, attempt(w, store), profiletest.ErrInjected)
			store.Crash()
			sound(w, w.store())
			assert.Equal(w, export, w.open(profile.Secret{}).export())
		})
	}
}
