package replay_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/testing/cooptest"
)

// mixedFolder is what the samples "folder" and "match" were recorded with, by a release
// that hashed only the ".json" files. It must never change.
var mixedFolder = fstest.MapFS{
	"rules.json":   {Data: []byte("1")},
	"cave.tmj":     {Data: []byte(`{"width": 2, "data": [0, 7]}`)},
	"waves.csv":    {Data: []byte("bat,3\r\nimp,5\r\n")},
	"draft.jsonc":  {Data: []byte(`{"unfinished": `)},
	"heights.png":  {Data: []byte("\x89PNG\r\n")},
	"notes\r.txt":  {Data: []byte("a name that no document may have")},
	"tiles.layout": {Data: []byte{0, 13, 10}},
}

// matchOf loads a folder with a stage that makes a document of a table and a picture.
func matchOf(folder fstest.MapFS) load.Options {
	count := func(job *load.Job) error {
		recipe := load.Recipe{Name: "counts", Inputs: []string{"waves.csv", "heights.png"}}
		counts, err := job.Derive(recipe, func(inputs [][]byte) ([]byte, error) {
			return fmt.Appendf(nil, "[%d,%d]", bytes.Count(inputs[0], []byte("\n")), len(inputs[1])), nil
		})
		if err != nil {
			return err
		}
		return job.Add("counts", counts)
	}
	plan := load.Plan{Layers: []load.Layer{load.Folder(folder, ".")}, Stages: []load.Stage{{Name: "count", Run: count}}}
	return load.Options{
		Go:   func(work func()) { work() },
		Plan: func([]byte) (load.Plan, error) { return plan, nil },
	}
}

// contentsOf returns a folder's content, as it is read and as a match loads it.
func contentsOf(t *testing.T, folder fstest.MapFS) map[string]*content.Set {
	plain, err := content.FromFS(folder)
	require.NoError(t, err)
	loaded, err := load.Once(t.Context(), matchOf(folder), nil)
	require.NoError(t, err)
	return map[string]*content.Set{"folder": plain, "match": loaded}
}

func edited(name, text string) fstest.MapFS {
	folder := maps.Clone(mixedFolder)
	folder[name] = &fstest.MapFile{Data: []byte(text)}
	return folder
}

func recordWith(t *testing.T, options coop.Options) []byte {
	var file buffer
	options.Record = func() (io.WriteCloser, error) { return &file, nil }
	tb := cooptest.NewTable(t, game, cooptest.TableOptions{
		Players: 1, Seed: 7, Content: options.Content,
		Match: func(int) coop.MatchLoader {
			if options.Match == nil {
				return nil
			}
			return load.New(matchOf(mixedFolder))
		},
	})
	tb.Add(game, options).Join(string(tb.Code), coop.JoinOptions{})
	tb.Until("the guest is linked", func() bool { return tb.Players[0].Lobby().CanStart })
	tb.Start()
	tb.Finish()
	return file.Bytes()
}

func TestFormat1FindsContentThatItHashedInPart(t *testing.T) {
	for name, set := range contentsOf(t, mixedFolder) {
		recorded := read(t, golden(t, name))
		assert.NotEqual(t, set.Hash(), recorded.Header.Content, name)
		p, err := replay.NewPlayer(recorded, game, set)
		require.NoError(t, err, name)
		require.ErrorIs(t, playOn(p), io.EOF, name)
		assert.EqualValues(t, tallySteps, p.Step(), name)
	}
	for name, set := range contentsOf(t, edited("rules.json", "2")) {
		_, err := replay.NewPlayer(read(t, golden(t, name)), game, set)
		assert.ErrorIs(t, err, replay.ErrContent, name)
	}
}

func TestAReplayOfNoDocumentsFindsAFolderOfOtherFiles(t *testing.T) {
	tables, err := content.FromFS(fstest.MapFS{"waves.csv": mixedFolder["waves.csv"]})
	require.NoError(t, err)
	_, err = replay.NewPlayer(read(t, recordWith(t, coop.Options{})), game, tables)
	assert.NoError(t, err)
}

func TestANewReplayNeedsEveryFileOfItsContent(t *testing.T) {
	same, other := contentsOf(t, mixedFolder), contentsOf(t, edited("cave.tmj", "{}"))
	for name, options := range map[string]coop.Options{
		"folder": {Content: coop.ContentFS(mixedFolder)},
		"match":  {Match: load.New(matchOf(mixedFolder))},
	} {
		recorded := read(t, recordWith(t, options))
		_, err := replay.NewPlayer(recorded, game, same[name])
		require.NoError(t, err, name)
		_, err = replay.NewPlayer(recorded, game, other[name])
		assert.ErrorIs(t, err, replay.ErrContent, name)
	}
}
