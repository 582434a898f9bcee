package load_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
)

func reading(name string, into *string) load.Stage {
	return stage("read", func(j *load.Job) error {
		data, err := j.Bytes(name)
		*into = string(data)
		return err
	})
}

func zipOf(t testing.TB, pairs ...string) []byte {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for i := 0; i < len(pairs); i += 2 {
		f, err := w.Create(pairs[i])
		require.NoError(t, err)
		_, err = f.Write([]byte(pairs[i+1]))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return data.Bytes()
}

func TestALaterLayerOverrides(t *testing.T) {
	common, err := content.FromBytes(map[string][]byte{"bat": []byte("1"), "imp": []byte("100")})
	require.NoError(t, err)
	var picture string
	status, outcome := finish(t, optionsOf([]load.Layer{
		load.Documents("common", common),
		layer("bat.JSON", "2", "imp.json", "1e2", "caf\u00e9.png", "old", "same.png", "same"),
		layer("cafe\u0301.png", "new", "same.png", "same"),
	}, reading("caf\u00e9.png", &picture)))
	assert.Equal(t, load.Counts{Overrides: 2, Duplicates: 2}, outcome.Counts)
	assert.Equal(t, "new", picture)
	over, _ := status.Content.Bytes("bat")
	under, _ := common.Bytes("bat")
	assert.Equal(t, "2 1", string(over)+" "+string(under))
}

func TestABrokenLayerIsAnError(t *testing.T) {
	var bomb bytes.Buffer
	w := zip.NewWriter(&bomb)
	for _, name := range []string{"a", "b"} {
		_, err := w.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: 200 << 20})
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	dangling := fstest.MapFS{"bat.png": {Mode: fs.ModeSymlink, Data: []byte("gone")}}

	for cause, broken := range map[string]load.Layer{
		"bat.json:1:":               layer("bat.json", "{"),
		`bat.png: in layer "."`:     load.Folder(dangling, "."),
		"holds no files":            layer(),
		`no layer supplies "../up"`: load.Folder(dangling, "../up"),
		`no layer supplies "cave"`:  load.Folder(dangling, "cave"),
		"no layer supplies":         load.Path(filepath.Join(t.TempDir(), "gone")),
		"not a valid zip":           load.Path("layer_test.go"),
		"the zero Layer":            {},
		`"a/../../b" leads out`:     load.Zip("mod", zipOf(t, "a/../../b", "")),
		`"..\\b" leads out`:         load.Zip("mod", zipOf(t, `..\b`, "")),
		`"/b" leads out`:            load.Zip("mod", zipOf(t, "/b", "")),
		`"C:\\b" leads out`:         load.Zip("mod", zipOf(t, `C:\b`, "")),
		`holds "a/b" twice`:         load.Zip("mod", zipOf(t, "a/b", "", `a\b`, "")),
		"past its limit of 256 MiB": load.Zip("mod", bomb.Bytes()),
	} {
		_, err := load.Once(t.Context(), optionsOf([]load.Layer{layer("bat.json", "1", "bat.png", "sound"), broken}), nil)
		assert.ErrorContains(t, err, cause)
	}
}

func TestAZipReadsAsItsFolder(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, fstest.MapFS{"enemies/bat.json": {Data: []byte("2")}, "enemies/bat.png": {Data: []byte("new")}}))
	paths := map[string]string{"folder": folder}
	for name, data := range map[string][]byte{
		"plain":   zipOf(t, "enemies/bat.json", "2", "enemies/bat.png", "new"),
		"dotted":  zipOf(t, "./", "", "./enemies/bat.json", "2", "./enemies/bat.png", "new"),
		"macOS":   zipOf(t, "mod/", "", "mod/enemies/bat.json", "2", "mod/enemies/bat.png", "new", "__MACOSX/mod/._bat.json", "\x00", ".DS_Store", "x"),
		"Windows": zipOf(t, `mod\`, "", `mod\enemies\bat.json`, "2", `mod\enemies\bat.png`, "new", "Thumbs.db", "x"),
	} {
		paths[name] = filepath.Join(t.TempDir(), "mod.zip")
		require.NoError(t, os.WriteFile(paths[name], data, 0o600))
	}
	want, err := content.FromFS(os.DirFS(folder))
	require.NoError(t, err)
	for name, path := range paths {
		var picture string
		layers := []load.Layer{layer("enemies/bat.json", "1"), load.Path(path)}
		set, err := load.Once(t.Context(), optionsOf(layers, reading("enemies/bat.png", &picture)), nil)
		require.NoError(t, err, name)
		assert.Equal(t, want.Hash(), set.Hash(), name)
		assert.Equal(t, "new", picture, name)
	}
}

func TestAZipLosesOnlyTheFolderThatWrapsIt(t *testing.T) {
	common := layer("rules.JSON", "1", "enemies/bat.json", "1", "art/bat.png", "", "README.md", "")
	for _, test := range []struct {
		zip  string
		held []string
		want string
	}{
		{"mod.zip", []string{"bosses/dragon.json"}, "bosses/dragon"},
		{"mod.zip", []string{"bosses/fire/dragon.json"}, "bosses/fire/dragon"},
		{"mod.zip", []string{"bosses/dragon.json", "bosses/README.md"}, "bosses/dragon"},
		{"mod.zip", []string{"bosses/enemies.json"}, "bosses/enemies"},
		{"bossesque.zip", []string{"bosses/dragon.json"}, "bosses/dragon"},
		{"enemies.zip", []string{"enemies/imp.json"}, "enemies/imp"},
		{"mod.zip", []string{"hard/dragon.json", "hard/rules.json"}, "dragon"},
		{"mod.zip", []string{"hard/dragon.json", "hard/art/dragon.png"}, "dragon"},
		{"mod.zip", []string{"hard/enemies/imp.json"}, "enemies/imp"},
		{"mods/hard.zip", []string{"hard/bosses/dragon.json"}, "bosses/dragon"},
		{`C:\mods\Hard (1).ZIP`, []string{"hard/dragon.json"}, "dragon"},
	} {
		var pairs []string
		for _, name := range test.held {
			pairs = append(pairs, name, "2")
		}
		set, err := load.Once(t.Context(), optionsOf([]load.Layer{common, load.Zip(test.zip, zipOf(t, pairs...))}), nil)
		require.NoError(t, err)
		assert.ElementsMatch(t, []string{"rules", "enemies/bat", test.want}, set.Names(), test)
	}

	set, err := load.Once(t.Context(), optionsOf([]load.Layer{load.Zip("game", zipOf(t, "data/rules.json", "1"))}), nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"rules"}, set.Names(), "the first layer is a whole game")
}

func FuzzZip(f *testing.F) {
	f.Add(zipOf(f, "mod/a.json", "1", `mod\a.png`, "x"))
	f.Add(zipOf(f, "a", "1", "a/b.json", "1", "../c", ""))
	f.Fuzz(func(t *testing.T, data []byte) {
		set, err := load.Once(t.Context(), optionsOf([]load.Layer{layer("a.png", "y"), load.Zip("mod", data)}), nil)
		if err != nil {
			require.NotContains(t, err.Error(), "\ngoroutine ", "a load turns a panic into an error")
		}
		for _, name := range set.Names() {
			require.True(t, fs.ValidPath(name), name)
		}
	})
}

func TestLitterIsNoFileAndAStageCannotHideOne(t *testing.T) {
	layers := []load.Layer{layer("pic.png", "a", "Thumbs.db", "1"), layer("map.json", "1", "Thumbs.db", "2")}
	_, outcome := finish(t, optionsOf(layers))
	assert.Equal(t, load.Ready, outcome.End)
	assert.Zero(t, outcome.Counts.Overrides)

	status, _ := finish(t, optionsOf(layers, stage("add", func(j *load.Job) error { return j.Add("pic.png", []byte("1")) })))
	assert.ErrorContains(t, status.Err, "a layer or a stage has supplied it")
}
