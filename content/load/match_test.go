package load_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content/load"
)

// A rig is a match of two resources.
type rig struct {
	*load.Match
	diary
	world load.World
}

func newRig(policy load.Policy, more ...load.Resource) *rig {
	r := new(rig)
	options := optionsOf(nil, stage("both", func(j *load.Job) error {
		for _, resource := range append([]load.Resource{r.resource("a"), r.resource("b")}, more...) {
			j.Register(resource)
		}
		return nil
	}))
	options.Readiness = policy
	options.Announce = func(w load.World) { r.world, r.diary = w, append(r.diary, fmt.Sprint("announce ", w.Generation)) }
	options.Ended = func(o load.Outcome) {
		r.diary = append(r.diary, fmt.Sprint([]string{load.Ready: "ready ", load.Failed: "failed ", load.Cancelled: "cancelled "}[o.End], o.Request))
	}
	r.Match = load.New(options)
	return r
}

func (r *rig) goLive() load.Status {
	r.Load(nil)
	r.Tick()
	return r.Tick()
}

var wayOut = []string{"exit b", "exit a", "remove b", "release b", "remove a", "release a"}

func TestTheOrderInAndOut(t *testing.T) {
	r := newRig(load.Policy{})
	assert.True(t, r.goLive().Ready)
	assert.Equal(t, []string{"install a", "install b", "announce 1", "ready 1"}, r.take())

	r.world.BeginRound(r.resource("one"))
	r.Tick()
	r.world.BeginRound(r.resource("two"))
	r.Tick()
	assert.Equal(t, []string{"install one", "exit one", "remove one", "release one", "install two"}, r.take())

	r.Teardown()
	assert.Equal(t, load.Status{Request: 1}, r.Tick())
	assert.Equal(t, []string{
		"exit two", "exit b", "exit a", "remove two", "release two", "remove b", "release b", "remove a", "release a",
	}, r.take())
}

func TestTeardownWinsOverInstall(t *testing.T) {
	r := newRig(load.Policy{})
	r.Load(nil)
	r.Tick()
	r.Teardown()
	assert.Equal(t, load.Absent, r.Tick().Phase)
	assert.Equal(t, []string{"release b", "release a", "cancelled 1"}, r.take())
}

func TestInstallWinsOverANewLoad(t *testing.T) {
	r := newRig(load.Policy{})
	r.Load(nil)
	r.Tick()
	r.Load(nil)
	r.Load(nil)
	assert.Equal(t, load.Status{Request: 3, Phase: load.Loading}, r.Tick())
	assert.Equal(t, []string{"install a", "install b", "announce 1", "ready 1"}, r.take())
	r.Tick()
	assert.Equal(t, append(wayOut, "cancelled 2"), r.take())
	assert.EqualValues(t, 2, r.Tick().Generation)
}

func TestAHookThatPanicsLeavesNothingIn(t *testing.T) {
	r := newRig(load.Policy{}, load.Resource{Name: "c", Install: func(load.World) { panic("no GPU") }, Release: func() { panic("again") }})
	assert.ErrorContains(t, r.goLive().Err, `resource "c": panic: no GPU`)
	assert.Equal(t, append(wayOut, "failed 1"), r.take()[2:])
}

func TestReadiness(t *testing.T) {
	policy := load.Policy{Required: []string{"navigation"}, Presentation: []string{"sound"}}
	r := newRig(policy)
	assert.Equal(t, []string{"navigation", "sound"}, r.goLive().Waiting)
	old := r.world

	r.goLive()
	old.Report("navigation", nil)
	r.SetOff("navigation", true)
	r.SetOff("sound", true)
	assert.False(t, r.Tick().Ready, "neither an old report nor a switch stands in for a required service")
	r.world.Report("navigation", nil)
	assert.True(t, r.Tick().Ready)

	r.SetOff("sound", false)
	r.world.Report("sound", &load.Error{Message: "No sound.", Err: errors.New("no device")})
	status := r.Tick()
	assert.False(t, status.Ready)
	assert.Equal(t, "No sound.", status.Message)
	assert.EqualError(t, status.Err, `service "sound": no device`)

	policy.Headless = true
	assert.Equal(t, []string{"navigation"}, newRig(policy).goLive().Waiting)
}

func TestACancelKeepsWhatWasFinished(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	builds := 0
	options := optionsOf(nil, stage("bake", func(j *load.Job) error {
		_, err := j.Derive(load.Recipe{Name: "mesh"}, func([][]byte) ([]byte, error) {
			builds++
			cancel()
			<-j.Context().Done()
			return []byte("mesh"), nil
		})
		return errors.Join(err, j.Progress(1))
	}))
	options.Cache = load.MemoryCache(0)
	_, err := load.Once(ctx, options, nil)
	require.ErrorIs(t, err, context.Canceled)
	_, err = load.Once(t.Context(), options, nil)
	require.NoError(t, err)
	assert.Equal(t, 1, builds)
}

func TestALoadThatIsCancelledAtOnceStillReplacesTheLiveMatch(t *testing.T) {
	r := newRig(load.Policy{})
	r.goLive()
	r.take()
	r.Cancel(r.Load(nil))
	assert.Equal(t, load.Absent, r.Tick().Phase)
	assert.Equal(t, append(wayOut, "cancelled 2"), r.take())
}
