package profile_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/testing/profiletest"
)

func TestASecondWriterIsToldAndDamagesNothing(t *testing.T) {
	simulate(t, func(w world) {
		first := w.open(profile.Secret{})
		first.durably(first.Post("a", coins(1)))
		rows := w.db.Rows()
		_, err := profile.Open(w.Context(), w.store(), profile.Options{})
		assert.ErrorIs(w, err, profile.ErrInUse)
		assert.Equal(w, rows, w.db.Rows())
		first.durably(first.Post("b", coins(1)))

		second := w.openOn(w.store(), profile.Options{Background: true})
		events := second.events()
		assert.Equal(w, profile.LeaseLost, events[0].Kind)
		assert.ErrorIs(w, events[0].Err, profile.ErrInUse)
		first.store.Crash()
		second.warm()
		assert.EqualValues(w, 2, second.Balance("coins"))
	})
}

func TestASupersededWriterKeepsItsWrites(t *testing.T) {
	simulate(t, func(w world) {
		old := w.openOn(w.store(), profile.Options{Secret: ann, TakeOver: true})
		old.durably(old.Post("start", coins(10)))
		old.store.SetFaults(profiletest.Always(profiletest.FailAfter))
		old.save(profile.Count("steps", 1))
		pass(time.Minute) // that checkpoint is stored, and the writer does not know
		old.store.SetFaults(stalled)
		old.post("both", coins(100), profile.CountRun())
		old.post("mine", coins(1), profile.CountRun())
		twice := old.post("buy", profile.Spend("coins", 111), profile.Collect("cap"))
		old.ok(old.SetTie(profile.Tie{Player: bob.Key(), Kind: profile.Friend}))
		old.save(profile.Count("steps", 10))
		old.events()

		next := w.openOn(w.store(), profile.Options{Secret: ann, TakeOver: true})
		next.post("both", coins(100), profile.CountRun())
		next.post("theirs", spend(5), profile.Count("steps", 100))
		next.durably(next.SetTie(profile.Tie{Player: cat.Key(), Kind: profile.Blocked}))
		old.store.SetFaults(nil)
		pass(time.Hour)
		assert.Equal(w, []profile.EventKind{profile.StoreRecovered, profile.LeaseLost}, old.told(), "the last word is the state")
		assert.True(w, old.Stats().Superseded)
		old.post("late", coins(1000))
		assert.ErrorIs(w, errOf(old.Post("buy more", spend(1))), profile.ErrSuperseded)
		assert.EqualValues(w, 105, w.stored(ann).Balances[0].Amount)

		next.close()
		assert.ErrorIs(w, old.Flush(w.Context()), profile.Overdrawn)
		assert.Contains(w, old.told(), profile.LeaseRegained)
		assert.ErrorIs(w, old.Wait(w.Context(), twice), profile.Overdrawn)
		assert.ErrorIs(w, old.Wait(w.Context(), twice), profile.ErrInsufficient, "as if the view had refused it")
		old.durably(old.Discard("buy"))
		for range 2 {
			assert.Equal(w, []int64{1106, 2, 111}, []int64{old.Balance("coins"), old.Runs(), old.Counter("steps")})
			assert.Empty(w, old.Wardrobe())
			assert.Equal(w, []profile.TieKind{profile.Friend, profile.Blocked}, []profile.TieKind{old.Tie(bob.Key()), old.Tie(cat.Key())})
			old.close()
			old = w.open(ann)
		}
	})
}

func TestASupersededWriterDoesNotVouchForALockout(t *testing.T) {
	simulate(t, func(w world) {
		state := func(p player, name string) profile.LockState {
			state, _ := p.Lockout(name)
			return state
		}
		tomorrow := time.Now().Add(24 * time.Hour)
		old := w.open(ann)
		old.durably(old.Post("raid", profile.Lock("raid", tomorrow)))
		next := w.openOn(w.store(), profile.Options{Secret: ann, TakeOver: true})
		next.durably(next.Post("run/1", coins(50), profile.Lock("daily", tomorrow)))
		old.Refresh()
		assert.Contains(w, old.told(), profile.LeaseLost)
		assert.Equal(w, profile.NotLoaded, state(old, "daily"), "or the day's bonus is paid twice")
		assert.Equal(w, profile.Locked, state(old, "raid"))

		next.close()
		old.warm()
		assert.Equal(w, profile.Locked, state(old, "daily"))
		assert.Equal(w, profile.NotLocked, state(old, "weekly"))
	})
}
