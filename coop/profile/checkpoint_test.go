package profile_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/testing/profiletest"
)

func TestCountersAreWrittenOnACadence(t *testing.T) {
	simulate(t, func(w world) {
		p := w.open(ann)
		calls := p.store.Calls()
		pass(time.Millisecond)
		for range 100 {
			p.save(profile.Count("steps", 1))
			pass(time.Second + time.Millisecond)
		}
		assert.Equal(w, 3, p.store.Calls()-calls)
		assert.EqualValues(w, 100, p.Counter("steps"))
		p.store.Crash()
		assert.EqualValues(w, 90, w.open(ann).Counter("steps"), "a crash costs what changed since the last checkpoint")
	})
}

func TestOnlyAChangeIsWritten(t *testing.T) {
	simulate(t, func(w world) {
		p := w.open(ann)
		same := func() {
			p.save(profile.Discover("cave"), profile.Best("wave", 9), profile.Wear("head", "cap"), oldPets.Put("rex", oldPet{Level: 2}))
			p.ok(p.SetTie(profile.Tie{Player: bob.Key(), Kind: profile.Friend}))
		}
		same()
		p.close()

		p = w.open(ann)
		p.store.SetFaults(failing)
		same()
		p.save(profile.Best("wave", 3), profile.Count("steps", 0), profile.Hit("chest"))
		p.save(profile.Wear("head", "crown"), profile.Count("steps", 1))
		p.save(profile.Wear("head", "cap"), profile.Count("steps", -1))
		pass(time.Hour)
		p.flush()
		p.store.SetFaults(only("Apply", profiletest.FailBefore))
		p.close()
		assert.Equal(w, profile.Stats{Warm: true}, p.Stats())
	})
}

func TestAFailedCheckpointStaysOverdue(t *testing.T) {
	simulate(t, func(w world) {
		p := w.openOn(w.store(), profile.Options{Secret: ann, Checkpoint: time.Minute})
		p.store.SetFaults(failing)
		p.save(profile.Count("steps", 1))
		assert.False(w, p.Stats().Overdue)
		for range 10 {
			pass(61 * time.Second)
			assert.True(w, p.Stats().Overdue)
			p.save(profile.Count("steps", 1))
		}
		pass(61 * time.Second)
		assert.Equal(w, []int{1, 1}, []int{p.Stats().Waiting, p.Stats().Unsaved}, "checkpoints do not pile up")

		p.store.SetFaults(nil)
		pass(2 * time.Second)
		assert.False(w, p.Stats().Overdue)
		p.store.Crash()
		assert.EqualValues(w, 11, w.open(ann).Counter("steps"))
	})
}

func TestAPostDoesNotOvertakeASave(t *testing.T) {
	simulate(t, func(w world) {
		p := w.open(ann)
		p.save(profile.Miss("chest"), profile.Miss("chest"))
		p.post("prize", profile.Earn("sword", 1), profile.Hit("chest"))
		p.save(profile.Miss("chest"))
		p.close()
		assert.EqualValues(w, 1, w.open(ann).Pity("chest"))
	})
}

func TestACounterStopsAtItsEnds(t *testing.T) {
	simulate(t, func(w world) {
		p := w.open(ann)
		p.post("a", profile.Count("n", 5))
		p.save(profile.Count("n", math.MaxInt64), profile.Count("n", -1), profile.Count("low", math.MinInt64), profile.Count("low", -1))
		for range 2 {
			assert.Equal(w, []int64{math.MaxInt64 - 1, math.MinInt64}, []int64{p.Counter("n"), p.Counter("low")})
			p.close()
			p = w.open(ann)
		}
	})
}

func TestEntriesAreBounded(t *testing.T) {
	simulate(t, func(w world) {
		p := w.open(ann)
		changes := make([]profile.Change, profile.MaxEntries)
		for i := range changes {
			changes[i] = profile.Discover(fmt.Sprint(i))
		}
		p.save(changes...)
		assert.ErrorIs(w, p.Save(profile.Discover("more")), profile.ErrFull)
		assert.ErrorIs(w, errOf(p.Post("k", profile.Discover("more"))), profile.ErrFull)
		p.save(profile.Discover("7"))
		p.store.Crash()
	})
}

func TestLockouts(t *testing.T) {
	simulate(t, func(w world) {
		state := func(p player, name string) profile.LockState {
			state, _ := p.Lockout(name)
			return state
		}
		p := w.cold(ann)
		for range 3 {
			assert.Equal(w, profile.NotLoaded, state(p, "daily"))
		}
		events := p.events()
		assert.Len(w, events, 1)
		assert.Equal(w, profile.ColdRead, events[0].Kind)
		assert.ErrorContains(w, events[0].Err, "lockouts")
		assert.EqualValues(w, 3, p.Stats().ColdReads)

		p.store.SetFaults(nil)
		p.warm()
		assert.Equal(w, profile.NotLocked, state(p, "daily"), "warming with nothing is warm")
		end := time.Now().Add(24 * time.Hour)
		p.save(profile.Lock("daily", end), profile.Lock("daily", end.Add(-time.Hour)), profile.Lock("raid", end))
		pass(0)
		p.store.Crash()

		p = w.open(ann)
		locked, until := p.Lockout("daily")
		assert.Equal(w, profile.Locked, locked, "a lock does not wait for a checkpoint")
		assert.WithinDuration(w, end, until, 0)
		p.save(profile.Lift("raid"))
		assert.Equal(w, profile.NotLocked, state(p, "raid"))
		p.close()

		p = w.openOn(w.store(), profile.Options{Secret: ann, Now: func() time.Time { return end }})
		assert.Equal(w, profile.NotLocked, state(p, "daily"))
	})
}

func TestCountersOfAColdProfileLeaveRoomForAReward(t *testing.T) {
	simulate(t, func(w world) {
		p := w.open(ann)
		p.save(profile.Count("steps", 7), profile.Best("wave", 20), profile.Count("mixed", 10))
		p.close()

		p = w.cold(ann)
		const frames = 10 * 60 * 60
		for frame := range int64(frames) {
			p.save(profile.Count("steps", 1), profile.Best("wave", 9-frame%10), profile.Best("height", 9-frame%10))
		}
		p.save(profile.Count("mixed", 1), profile.Best("mixed", 5), profile.Count("mixed", 1))
		p.post("run", coins(30), profile.Count("steps", 1))
		p.save(profile.Count("steps", 1))

		p.store.SetFaults(nil)
		p.warm()
		for range 2 {
			assert.Equal(w, []int64{30, 7 + frames + 2, 20, 9, 12},
				[]int64{p.Balance("coins"), p.Counter("steps"), p.Counter("wave"), p.Counter("height"), p.Counter("mixed")})
			p.close()
			p = w.open(ann)
		}
	})
}

func TestALockForEverHolds(t *testing.T) {
	simulate(t, func(w world) {
		p := w.open(ann)
		p.save(profile.Lock("once", time.Unix(1<<62, 0)))
		state, _ := p.Lockout("once")
		assert.Equal(w, profile.Locked, state)
	})
}
