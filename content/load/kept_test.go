package load_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content/load"
)

func foldersOf(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return files
}

func settled(m *load.Match) load.Status {
	m.Tick()
	m.Tick()
	return m.Tick()
}

func TestAKeptLayerIsReadAndDecodedOnce(t *testing.T) {
	files := foldersOf("common/a.txt", "a", "common/b.png", "b", "cave/map.txt", "cave", "mod/map.txt", "mod", "mod/b.png", "other b")
	var decoded, seen diary
	var line string
	decode := stage("decode", func(j *load.Job) error {
		for _, name := range []string{"a.txt", "b.png", "map.txt"} {
			text, err := load.Decode(j, name, "text", func(data []byte) (string, error) {
				decoded = append(decoded, name)
				return string(data), nil
			})
			if err != nil {
				return err
			}
			seen = append(seen, text)
		}
		return nil
	})
	common := load.Kept(load.Folder(files, "common"))
	m := load.New(load.Options{Go: inline, Log: func(l string) { line = l }, Plan: func(settings []byte) (load.Plan, error) {
		return load.Plan{Layers: []load.Layer{common, load.Folder(files, string(settings))}, Stages: []load.Stage{decode}}, nil
	}})
	play := func(name string) {
		m.Load([]byte(name))
		require.NoError(t, settled(m).Err)
		m.Teardown()
		m.Tick()
	}

	play("cave")
	assert.Equal(t, []string{"a.txt", "b.png", "map.txt"}, decoded.take())
	assert.NotContains(t, line, "reused the layers")

	files["common/a.txt"].Data = []byte("changed")
	play("cave")
	assert.Equal(t, []string{"map.txt"}, decoded.take())
	assert.Contains(t, line, `reused the layers ["common"] and 2 decodes`)

	seen = nil
	play("mod")
	assert.Equal(t, []string{"a", "other b", "mod"}, seen.take(), "a later layer still overrides it")

	common = load.Folder(files, "common")
	play("cave")
	assert.Equal(t, []string{"changed", "b", "cave"}, seen.take(), "a plan that does not keep it lets go")
}

func TestAStatusNamesItsStage(t *testing.T) {
	var m *load.Match
	var stages []string
	look := func(*load.Job) error {
		stages = append(stages, m.Tick().Stage)
		return nil
	}
	m = load.New(optionsOf(nil, stage("bake", look, "carve"), stage("carve", look)))
	m.Load(nil)
	assert.Empty(t, settled(m).Stage)
	assert.Equal(t, []string{"carve", "bake"}, stages)

	var work func()
	options := optionsOf(nil)
	options.Go = func(w func()) { work = w }
	m = load.New(options)
	m.Load(nil)
	assert.Equal(t, "layers", m.Tick().Stage)
	work()
	assert.True(t, m.Tick().Ready)
}

func TestSetRoundOpensEachScopeOnce(t *testing.T) {
	var d diary
	options := optionsOf(nil)
	options.Round = func(_ load.World, number uint32) []load.Resource {
		return []load.Resource{d.resource(fmt.Sprint(number))}
	}
	m := load.New(options)
	m.SetRound(7)
	m.Load(nil)
	require.True(t, settled(m).Ready)
	for _, number := range []uint32{1, 1, 2, 0, 0, 3} {
		m.SetRound(number)
		m.Tick()
	}
	m.Teardown()
	m.Tick()
	var want []string
	for _, name := range []string{"1", "2", "3"} {
		want = append(want, "install "+name, "exit "+name, "remove "+name, "release "+name)
	}
	assert.Equal(t, want, d.take())

	r := newRig(load.Policy{})
	r.goLive()
	r.world.BeginRound(r.resource("own"))
	r.Tick()
	r.take()
	r.SetRound(1)
	r.Tick()
	assert.Empty(t, r.take(), "without the option the rounds are the game's")
}

func TestLoadFromTakesAnotherPlayersLayers(t *testing.T) {
	var tiles, picture string
	matchOn := func(files fstest.MapFS) *load.Match {
		layers := []load.Layer{load.Folder(files, "common"), load.Folder(files, "cave")}
		draw := stage("draw", reading("hero.png", &picture).Run)
		return load.New(optionsOf(layers, reading("tiles.txt", &tiles), draw))
	}
	host := matchOn(foldersOf("common/hero.png", "theirs", "cave/tiles.txt", "cave"))
	host.Load(nil)
	theirs := settled(host)
	require.NoError(t, theirs.Err)

	guest := matchOn(foldersOf("common/hero.png", "own", "common/more.txt", "more"))
	guest.Load(nil)
	own := settled(guest)
	require.Error(t, own.Err)
	assert.Len(t, own.Layers.Listing(), 1, "what could be read need not be fetched")

	tiles = ""
	guest.LoadFrom(nil, theirs.Layers)
	own = settled(guest)
	require.NoError(t, own.Err)
	assert.Equal(t, theirs.Content.Hash(), own.Content.Hash())
	assert.Equal(t, []string{"cave", "own"}, []string{tiles, picture})
}
