package load_test

import (
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content/load"
)

func nothing(*load.Job) error { return nil }

func TestFailuresNameTheirCause(t *testing.T) {
	add := func(j *load.Job) error { return j.Add("mesh", []byte("1")) }
	for cause, stages := range map[string][]load.Stage{
		`stage "a": panic: boom`:          {stage("a", func(*load.Job) error { panic("boom") })},
		`stage "a": its goroutine exited`: {stage("a", func(*load.Job) error { runtime.Goexit(); return nil })},
		"a needs b needs a":               {stage("a", nothing, "b"), stage("b", nothing, "a")},
		`needs "b", which the plan lacks`: {stage("a", nothing, "b")},
		`two stages are named "a"`:        {stage("a", nothing), stage("a", nothing)},
		"has no Run":                      {{Name: "a"}},
		`cannot add the document "mesh"`:  {stage("a", add), stage("b", add)},
	} {
		options := optionsOf(nil, stages...)
		options.Go = nil
		status, outcome := finish(t, options)
		assert.Equal(t, load.Failed, outcome.End)
		assert.ErrorContains(t, status.Err, cause)
		assert.Equal(t, "The match could not be loaded.", status.Message)
		assert.Nil(t, status.Content)
	}
}

func TestAMissingReferenceIsNamed(t *testing.T) {
	for _, run := range []func(*load.Job) error{
		func(j *load.Job) error { return j.Document("rock", new(int)) },
		func(j *load.Job) error {
			_, err := j.Derive(load.Recipe{Inputs: []string{"rock"}}, nil)
			return err
		},
	} {
		status, _ := finish(t, optionsOf([]load.Layer{layer("a.json", "1")}, stage("a", run)))
		missing, ok := errors.AsType[*load.MissingError](status.Err)
		require.True(t, ok)
		assert.Equal(t, "rock", missing.Name)
		assert.Equal(t, `The game's files lack "rock".`, status.Message)
	}
}

func TestAStageSeesOnlyWhatItNeeds(t *testing.T) {
	var seen []string
	adding := func(name string) load.Stage {
		return stage(name, func(j *load.Job) error { return j.Add(name, []byte("1")) })
	}
	status, _ := finish(t, optionsOf([]load.Layer{layer("base.json", "1")},
		stage("last", func(j *load.Job) error { seen = j.Content().Names(); return nil }, "middle"),
		stage("middle", nothing, "first"), adding("aside"), adding("first")))
	assert.Equal(t, []string{"base", "first"}, seen)
	assert.Equal(t, []string{"aside", "base", "first"}, status.Content.Names())
}

func TestStagesShareABoundedPoolAndOneDecode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var begun, decodes atomic.Int32
		gate := make(chan struct{})
		var stages []load.Stage
		for i := range 6 {
			stages = append(stages, stage(fmt.Sprint(i), func(j *load.Job) error {
				begun.Add(1)
				size, err := load.Decode(j, []string{"a.png", "copy.png"}[i%2], "png", func(data []byte) (int, error) {
					decodes.Add(1)
					<-gate
					return len(data), nil
				})
				assert.Equal(t, 6, size)
				return err
			}))
		}
		options := optionsOf([]load.Layer{layer("a.png", "pixels", "copy.png", "pixels")}, stages...)
		options.Go, options.Workers = nil, 3
		m := load.New(options)
		m.Load(nil)
		m.Tick()
		synctest.Wait()
		assert.EqualValues(t, 3, begun.Load())
		close(gate)
		<-m.Idle()
		assert.True(t, m.Tick().Ready)
		assert.EqualValues(t, 1, decodes.Load())
	})
}
