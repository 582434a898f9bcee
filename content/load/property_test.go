package load_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/content/load"
)

// A trial drives a match whose work waits until the test runs it.
type trial struct {
	t      *rapid.T
	match  *load.Match
	work   []func()
	latest load.RequestID
	last   load.Status
	ended  []load.RequestID
	worlds []load.World
	lives  []*diary // one for each resource
}

func (tr *trial) resource() load.Resource {
	tr.lives = append(tr.lives, new(diary))
	return tr.lives[len(tr.lives)-1].resource("it")
}

// plan takes each byte of the settings for a stage: what it needs, and how it behaves.
func (tr *trial) plan(settings []byte) (plan load.Plan, _ error) {
	for i, b := range settings {
		s := load.Stage{Name: fmt.Sprint(i), Weight: int(b % 3), Run: func(j *load.Job) error {
			j.Register(tr.resource())
			switch b % 16 {
			case 12:
				return errors.New("broken")
			case 13:
				panic("broken")
			case 14:
				tr.match.Teardown()
			case 15:
				tr.tick()
			}
			return errors.Join(j.Progress(float64(b)/200), j.Progress(0))
		}}
		if need := int(b / 64); need < i {
			s.Needs = []string{fmt.Sprint(need)}
		}
		plan.Stages = append(plan.Stages, s)
	}
	return plan, nil
}

func (tr *trial) tick() {
	status := tr.match.Tick()
	assert.Equal(tr.t, tr.latest, status.Request)
	if status.Request == tr.last.Request && status.Phase != load.Absent {
		assert.GreaterOrEqual(tr.t, status.Progress, tr.last.Progress)
	}
	assert.LessOrEqual(tr.t, status.Progress, 1.0)
	if assert.Equal(tr.t, status.Phase == load.Live, status.Ready); status.Ready {
		assert.EqualValues(tr.t, len(tr.worlds), status.Generation)
		assert.Contains(tr.t, tr.ended, tr.latest)
	}
	tr.last = status
}

func (tr *trial) run(i int) {
	work := tr.work[i]
	tr.work = slices.Delete(tr.work, i, i+1)
	work()
}

func TestEveryRequestEndsOnceAndEveryResourceIsReleasedOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tr := &trial{t: t}
		workers, atOnce := rapid.IntRange(1, 3).Draw(t, "workers"), rapid.Bool().Draw(t, "inline")
		tr.match = load.New(load.Options{
			Plan: tr.plan, Workers: workers,
			Announce: func(w load.World) { tr.worlds = append(tr.worlds, w) },
			Ended:    func(o load.Outcome) { tr.ended = append(tr.ended, o.Request) },
			Go: func(work func()) {
				if tr.work = append(tr.work, work); atOnce {
					tr.run(0)
				}
			},
		})
		for _, action := range rapid.SliceOfN(rapid.IntRange(0, 15), 30, 120).Draw(t, "actions") {
			switch {
			case action < 5:
				tr.tick()
			case action < 10 && len(tr.work) > 0:
				tr.run(rapid.IntRange(0, len(tr.work)-1).Draw(t, "work"))
			case action == 10 || action == 11:
				tr.latest = tr.match.Load(rapid.SliceOfN(rapid.Byte(), 0, 4).Draw(t, "stages"))
			case action == 12:
				tr.match.Cancel(tr.latest - load.RequestID(rapid.IntRange(0, 1).Draw(t, "age")))
			case action == 13:
				tr.match.Teardown()
			case action == 14 && len(tr.worlds) > 0:
				rapid.SampledFrom(tr.worlds).Draw(t, "world").BeginRound(tr.resource())
			case action == 15 && len(tr.worlds) > 0:
				tr.worlds[len(tr.worlds)-1].EndRound()
			}
			require.LessOrEqual(t, len(tr.work), workers)
		}
		tr.match.Teardown()
		tr.tick()
		for len(tr.work) > 0 {
			tr.run(0)
		}
		<-tr.match.Idle()

		require.Len(t, tr.ended, int(tr.latest))
		for i, id := range tr.ended {
			require.EqualValues(t, i+1, id)
		}
		for _, life := range tr.lives {
			require.Contains(t, []diary{{"release it"}, {"install it", "exit it", "remove it", "release it"}}, *life)
		}
	})
}

func TestCallsFromManyGoroutines(t *testing.T) {
	var held, ended atomic.Int32
	hold := func(j *load.Job) error {
		held.Add(1)
		j.Register(load.Resource{Release: func() { held.Add(-1) }})
		return j.Progress(0.5)
	}
	options := optionsOf(nil, stage("a", hold), stage("b", hold), stage("c", hold, "a"))
	options.Go, options.Ended = nil, func(load.Outcome) { ended.Add(1) }
	m := load.New(options)
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for i := range 100 {
				m.Load(nil)
				m.Tick()
				if i%3 > 0 {
					<-m.Idle()
				}
				m.Tick()
			}
		})
	}
	callers.Wait()
	m.Teardown()
	m.Tick()
	<-m.Idle()
	assert.Zero(t, held.Load())
	assert.EqualValues(t, 400, ended.Load())
}
