package load_test

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
)

func hashOf(t *testing.T, layers []load.Layer, stages ...load.Stage) content.Hash {
	t.Helper()
	status, _ := finish(t, optionsOf(layers, stages...))
	require.NoError(t, status.Err)
	return status.Content.Hash()
}

func TestAStageReadsAFileAsItIsComparedFromEveryKindOfLayer(t *testing.T) {
	const clean, windows = "bat,3\n", "\uFEFFbat,3\r\n"
	common := layer("waves.csv", "imp,1\n")
	want := hashOf(t, []load.Layer{layer("waves.csv", clean)})
	assert.NotEqual(t, want, hashOf(t, []load.Layer{common}))

	set, err := content.FromFS(fstest.MapFS{"waves.csv": {Data: []byte(windows)}})
	require.NoError(t, err)
	for name, mod := range map[string]load.Layer{
		"folder": layer("waves.csv", windows),
		"zip":    load.Zip("mod", zipOf(t, "hard/waves.csv", windows)),
		"set":    load.Documents("mod", set),
	} {
		var got string
		assert.Equal(t, want, hashOf(t, []load.Layer{common, mod}, reading("waves.csv", &got)), name)
		assert.Equal(t, clean, got, name)
	}

	_, outcome := finish(t, optionsOf([]load.Layer{common, layer("waves.csv", clean), layer("waves.csv", windows)}))
	assert.Equal(t, load.Counts{Overrides: 1, Duplicates: 1}, outcome.Counts)
}

func TestAPictureIsComparedOnceAStageReadsIt(t *testing.T) {
	flat := []load.Layer{layer("a.json", "1", "heights.png", "\x89flat")}
	steep := []load.Layer{layer("a.json", "1", "heights.png", "\x89steep")}
	assert.Equal(t, hashOf(t, flat), hashOf(t, steep))

	for name, read := range map[string]load.Stage{
		"Bytes": reading("heights.png", new(string)),
		"Decode": stage("decode", func(j *load.Job) error {
			_, err := load.Decode(j, "heights.png", "png", func([]byte) (int, error) { return 0, nil })
			return err
		}),
		"Derive": stage("derive", func(j *load.Job) error {
			_, err := j.Derive(load.Recipe{Inputs: []string{"heights.png"}}, func([][]byte) ([]byte, error) { return nil, nil })
			return err
		}),
	} {
		assert.NotEqual(t, hashOf(t, flat, read), hashOf(t, steep, read), name)
		read.Presentation = true
		assert.Equal(t, hashOf(t, flat), hashOf(t, steep, read), name)
	}
}

func TestAPictureThatChangesBetweenTwoReadsFailsTheLoad(t *testing.T) {
	files := fstest.MapFS{"heights.png": {Data: []byte("flat")}}
	edit := stage("edit", func(j *load.Job) error {
		files["heights.png"].Data = []byte("steep")
		_, err := j.Bytes("heights.png")
		return err
	}, "read")
	status, _ := finish(t, optionsOf([]load.Layer{load.Folder(files, ".")}, reading("heights.png", new(string)), edit))
	assert.ErrorContains(t, status.Err, "heights.png: the file changed during the load")
}

func TestABrokenLinkCannotOverrideAFile(t *testing.T) {
	dangling := fstest.MapFS{"waves.csv": {Mode: fs.ModeSymlink, Data: []byte("gone")}}
	status, _ := finish(t, optionsOf([]load.Layer{layer("waves.csv", "bat"), load.Folder(dangling, ".")}))
	assert.Equal(t, `The file "waves.csv" is broken.`, status.Message)
}
