package load_test

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/content/load"
	_ "github.com/coopkit/coopkit/internal/seeded"
)

func TestMain(m *testing.M) {
	if folder := os.Getenv(sharedCacheVariable); folder != "" {
		os.Exit(hammerCache(folder))
	}
	goleak.VerifyTestMain(m)
}

func inline(work func()) { work() }

// layer is made of names, each followed by its text.
func layer(pairs ...string) load.Layer {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return load.Folder(files, ".")
}

func optionsOf(layers []load.Layer, stages ...load.Stage) load.Options {
	return load.Options{Go: inline, Plan: func([]byte) (load.Plan, error) {
		return load.Plan{Layers: layers, Stages: stages}, nil
	}}
}

func stage(name string, run func(*load.Job) error, needs ...string) load.Stage {
	return load.Stage{Name: name, Run: run, Needs: needs}
}

// finish loads one match on any kind of pool.
func finish(t *testing.T, options load.Options) (load.Status, load.Outcome) {
	var outcomes []load.Outcome
	options.Ended = func(o load.Outcome) { outcomes = append(outcomes, o) }
	m := load.New(options)
	m.Load(nil)
	m.Tick()
	<-m.Idle()
	status := m.Tick()
	require.Len(t, outcomes, 1)
	return status, outcomes[0]
}

// A diary notes the hooks that ran.
type diary []string

func (d *diary) resource(name string) load.Resource {
	note := func(verb string) func() { return func() { *d = append(*d, verb+" "+name) } }
	return load.Resource{
		Name: name, Install: func(load.World) { note("install")() },
		Exit: note("exit"), Remove: note("remove"), Release: note("release"),
	}
}

func (d *diary) take() (entries []string) {
	entries, *d = *d, nil
	return entries
}
