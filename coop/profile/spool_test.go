package profile_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/testing/profiletest"
)

// disk is a process's spool. A dead process's writes nothing more.
type disk struct {
	*kv.Spool
	dead atomic.Bool
}

func (d *disk) Update(ctx context.Context, records map[profile.Ticket][]byte) error {
	if d.dead.Load() {
		return profiletest.ErrInjected
	}
	return d.Spool.Update(ctx, records)
}

// spooled is a profile whose store is w's, and whose spool is on another machine.
type spooled struct {
	player
	disk *disk
}

func (w world) spooled(machine world, faults func(profiletest.Call) profiletest.Fault) spooled {
	spool, err := kv.New(machine.db).OpenSpool(w.Context(), ann.Key())
	require.NoError(w, err)
	store, d := w.store(), &disk{Spool: spool}
	store.SetFaults(faults)
	return spooled{w.openOn(store, profile.Options{Secret: ann, Spool: d, Background: true}), d}
}

func (s spooled) quit() {
	s.t.Helper()
	s.close()
	s.store.Crash()
	s.disk.Close()
}

func (s spooled) kill() {
	s.disk.dead.Store(true)
	s.store.Crash()
	_ = s.Close() // it can do nothing more
	s.disk.Close()
}

func TestWhatIsEarnedOfflineWaitsThroughRestarts(t *testing.T) {
	simulate(t, func(w world) {
		machine := w.elsewhere()
		for i := range 3 {
			p := w.spooled(machine, failing)
			p.post(profile.RowKey(fmt.Sprint("run ", i)), coins(10), profile.CountRun())
			assert.ErrorIs(t, errOf(p.Post("run 0", coins(10))), profile.ErrDuplicate)
			p.save(profile.Count("steps", 100))
			p.quit()
		}
		assert.Empty(t, w.stored(ann).Journal)

		p := w.spooled(machine, nil)
		p.flush()
		p.warm()
		assert.Equal(t, []int64{30, 3, 300}, []int64{p.Balance("coins"), p.Runs(), p.Counter("steps")})
		p.quit()
		left, err := p.disk.Read(t.Context())
		require.NoError(t, err)
		assert.Empty(t, left)
	})
}

func TestASavedChangeReachesTheSpoolWithinASecond(t *testing.T) {
	simulate(t, func(w world) {
		machine := w.elsewhere()
		p := w.spooled(machine, stalled)
		for range 5 {
			p.save(profile.Count("steps", 1))
			synctest.Wait()
		}
		pass(time.Second)
		p.kill()
		p = w.spooled(machine, nil)
		p.warm()
		assert.EqualValues(t, 5, p.Counter("steps"))
	})
}

func TestASpoolThatFailsIsAnErrorOfClose(t *testing.T) {
	simulate(t, func(w world) {
		p := w.spooled(w.elsewhere(), failing)
		p.disk.dead.Store(true)
		p.post("a", coins(1))
		assert.ErrorIs(t, p.Close(), profile.ErrUnsaved)
		assert.Len(t, p.Waiting(), 1)
	})
}

// A counter has no key, so only its writer and ticket keep it from landing twice.
func TestSpooledWritesLandOnceWhereverTheProcessDies(t *testing.T) {
	for seed := range uint64(150) {
		simulate(t, func(w world) {
			random, machine := rand.New(rand.NewPCG(seed, 0)), w.elsewhere()
			var posted int64
			for life := range uint64(6) {
				dice := rand.New(rand.NewPCG(seed, life+1))
				var process atomic.Pointer[disk]
				p := w.spooled(machine, func(profiletest.Call) profiletest.Fault {
					fault := []profiletest.Fault{0, 0, 0, profiletest.FailBefore, profiletest.FailAfter}[dice.IntN(5)]
					if d := process.Load(); d != nil && d.dead.Load() {
						return profiletest.FailBefore
					} else if d != nil && dice.IntN(8) == 0 {
						d.dead.Store(true) // it dies during this call
					}
					return fault
				})
				for range random.IntN(4) {
					posted++
					p.save(profile.Count("saved", 1))
					p.post(profile.RowKey(fmt.Sprint(posted)), coins(1), profile.CountRun())
					synctest.Wait()
				}
				process.Store(p.disk)
				pass(time.Duration(random.IntN(3)) * 20 * time.Second)
				p.kill()
			}
			p := w.spooled(machine, nil)
			p.flush()
			p.warm()
			assert.Equal(t, []int64{posted, posted, posted}, []int64{p.Balance("coins"), p.Runs(), p.Counter("saved")}, "seed %d", seed)
		})
	}
}
