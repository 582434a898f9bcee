package load_test

import (
	"errors"
	"fmt"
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

func TestAPictureIsComparedOnlyAsWhatAStageAddsOfIt(t *testing.T) {
	flat := []load.Layer{layer("a.json", "1", "heights.png", "\x89flat")}
	steep := []load.Layer{layer("a.json", "1", "heights.png", "\x89steep")}
	show := reading("heights.png", new(string))
	assert.Equal(t, hashOf(t, flat, show), hashOf(t, steep, show))

	measure := stage("measure", func(j *load.Job) error {
		picture, err := j.Bytes("heights.png")
		return errors.Join(err, j.Add("heights", fmt.Append(nil, len(picture))))
	})
	assert.NotEqual(t, hashOf(t, flat, measure), hashOf(t, steep, measure))
}

func TestABrokenLinkCannotOverrideAFile(t *testing.T) {
	dangling := fstest.MapFS{"waves.csv": {Mode: fs.ModeSymlink, Data: []byte("gone")}}
	status, _ := finish(t, optionsOf([]load.Layer{layer("waves.csv", "bat"), load.Folder(dangling, ".")}))
	assert.Equal(t, `The file "waves.csv" is broken.`, status.Message)
}
