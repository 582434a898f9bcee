package maps_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/maps"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/testing/cooptest"
)

var ruins = demo.Settings{Map: "ruins"}.Encode()

func TestAMapStaysInSyncAndLoadsAlikeFromTheCache(t *testing.T) {
	var log []string
	source := maps.Source{Cache: load.DiskCache(t.TempDir(), 0), Log: func(line string) { log = append(log, line) }}
	cold, err := source.Load(t.Context(), ruins)
	require.NoError(t, err)
	warm, err := source.Load(t.Context(), ruins)
	require.NoError(t, err)
	assert.Equal(t, cold.Hash(), warm.Hash())
	assert.Contains(t, log[0], `built ["navigation"]`)
	assert.Contains(t, log[1], `reused ["navigation"]`)

	bake, _ := cold.DocumentHash(demo.NavigationDocument)
	assert.Equal(t, "1 0ccd1b51", fmt.Sprint(demo.NavigationVersion, " ", bake.String()[:8]), "another bake needs another version")

	loaded := func(context.Context) (*content.Set, error) { return warm, nil }
	cooptest.SyncTest(t, demo.Rules{}, cooptest.SyncOptions{Content: loaded, Settings: ruins, Players: 2, Seeds: 1, Steps: 100})
}

func TestABrokenMapIsNamed(t *testing.T) {
	open := strings.Repeat(`,"`+strings.Repeat(".", 32)+`"`, 30)
	for cause, rows := range map[string]string{
		`the document has the unknown field "size"`: `], "size": [`,
		"/rows has 1 entries":                       `"."`,
		"/rows/0 must be 32 characters":             `"x","x"` + open,
		"walled off":                                `"` + strings.Repeat(".", 32) + `","` + strings.Repeat("#", 32) + `"` + open,
	} {
		mod := fstest.MapFS{"map.json": {Data: []byte(`{"name": "Mine", "rows": [` + rows + `]}`)}}
		_, err := maps.Source{Mods: []load.Layer{load.Folder(mod, ".")}}.Load(t.Context(), ruins)
		assert.ErrorContains(t, err, cause)
	}
	_, err := maps.Source{}.Load(t.Context(), demo.Settings{Map: "../keep"}.Encode())
	assert.ErrorAs(t, err, new(*load.MissingError))
}

func BenchmarkLoad(b *testing.B) {
	for _, kind := range []string{"cold", "warm"} {
		b.Run(kind, func(b *testing.B) {
			source := maps.Source{Cache: load.DiskCache(b.TempDir(), 0)}
			_, err := source.Load(b.Context(), ruins)
			require.NoError(b, err)
			for b.Loop() {
				if kind == "cold" {
					source.Cache = load.DiskCache(b.TempDir(), 0)
				}
				_, err := source.Load(b.Context(), ruins)
				require.NoError(b, err)
			}
		})
	}
}

// The first release has recorded it, so a new field or rule must leave its hashes alone.
func TestATimedRunOfFormat1StillPlays(t *testing.T) {
	data, err := os.ReadFile("testdata/format1.replay")
	require.NoError(t, err)
	file, err := replay.Read(bytes.NewReader(data))
	require.NoError(t, err)
	set, err := maps.Source{}.Recorded(t.Context(), file.Header.Settings)
	require.NoError(t, err)
	player, err := replay.NewPlayer(file, demo.Rules{}, set)
	for err == nil {
		err = player.Next()
	}
	require.ErrorIs(t, err, io.EOF)
	assert.Equal(t, "10d293b0d4e568cf", player.Hash().String())
}
