package content_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
)

func (f files) folder(t *testing.T) *content.Set {
	t.Helper()
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = file(text)
	}
	set, err := content.FromFS(fsys)
	require.NoError(t, err)
	return set
}

func TestAFileReadsAndHashesAlikeHoweverItIsSaved(t *testing.T) {
	const object, table = `{"a":2,"b":[1]}`, "né,3\nimp,5\n"
	objects := []string{"\uFEFF{\"b\": [1.0],\r\n\"a\": 2}\r\n", "// map\n{\"a\":2,\"b\":[1,],}"}
	tables := []string{"né,3\r\nimp,5\r\n", "né,3\rimp,5\r", "\uFEFFné,3\r\nimp,5\n", "\uFEFF\uFEFF" + table}
	for name, saved := range map[string][]string{
		"cave.tmj":   append([]string{object, le("\uFEFF" + object), be("\uFEFF" + object)}, objects...),
		"world.LDTK": append([]string{object}, objects...),
		"cave.level": append([]string{object}, objects...),
		"cave.txt":   append([]string{object, le("\uFEFF" + object)}, objects...),
		"seed.jsonc": {"1", "1.0 // one"},
		"waves.csv":  append([]string{table, le("\uFEFFné,3\r\nimp,5\r\n"), be("\uFEFF" + table)}, tables...),
		"waves":      append([]string{table}, tables...),
		"ansi.csv":   {"n\xE9,3\n", "n\xE9,3\r\n"},
		"broken.tmj": {"{\n", "\uFEFF{\r\n"},
		"version":    {"1.10\n", "1.10\r\n"},
	} {
		want := files{name: saved[0]}.folder(t).Hash()
		for _, text := range saved {
			set := files{name: text}.folder(t)
			got, _ := set.Bytes(name)
			assert.Equal(t, saved[0], string(got), "%s: %q", name, text)
			assert.Equal(t, want, set.Hash(), "%s: %q", name, text)
		}
	}
}

func TestAFileOfJSONInBadUTF16IsNotDecoded(t *testing.T) {
	for text, cause := range map[string]string{
		le(`["a"]`):                             "cave.tmj:1:1: the text is UTF-16 with no byte-order mark",
		le("\uFEFF[\"") + "\x3E\xD8" + le(`"]`): "cave.tmj:1:3: invalid UTF-16",
	} {
		assert.ErrorContains(t, files{"cave.tmj": text}.folder(t).Decode("cave.tmj", new([]string)), cause)
	}
}

func TestABinaryFileStaysAsItIs(t *testing.T) {
	for name, data := range map[string]string{
		"tiles.bin":   "\r\n\r(2",
		"tiles.grid":  "\x01\r\n",
		"tiles.high":  "\xC8\r\n",
		"heights.i16": "\xFE\xFF\r\x20",
		"wrong.txt":   "\x00\r\n",
	} {
		got, _ := files{name: data}.folder(t).Bytes(name)
		assert.Equal(t, data, string(got), name)
	}
}

func TestTheHashCoversEveryFileButMediaAndLeftovers(t *testing.T) {
	hashWith := func(name, text string) content.Hash { return files{"hero.json": "1", name: text}.folder(t).Hash() }
	alone := files{"hero": "1"}.set(t).Hash()
	for _, name := range []string{"a.tmj", "a.tmx", "a.ldtk", "a.jsonc", "a/b.csv", "a.bin", "a.glb", "a"} {
		assert.NotEqual(t, alone, hashWith(name, "[0]"), name)
		assert.NotEqual(t, hashWith(name, "[7]"), hashWith(name, "[0]"), name)
	}
	for _, name := range []string{"a.png", "a.JPG", "a.ogg", "a.ttf", "a/Thumbs.db", "a.csv~", "~$a.xlsx", "a.tiled-session", "Icon\r"} {
		assert.Equal(t, alone, hashWith(name, "[0]"), name)
		skipped, err := content.Skipped(fstest.MapFS{"hero.json": file("1"), "a.csv": file("1"), ".hidden": file(""), name: file("")})
		require.NoError(t, err)
		assert.Equal(t, []string{name}, skipped)
	}
	assert.NotEqual(t, alone, files{"hero": "1"}.folder(t).Hash(), "a file is not the document of its name")
}

func TestFilesBesideDocuments(t *testing.T) {
	set := files{"map.csv.json": "1", "map.csv": "a,b", "cafe\u0301.tmj": `{"Width": 2}`, "broken.tmj": "{\n?"}.folder(t)
	assert.Equal(t, []string{"map.csv"}, set.Names())
	assert.Equal(t, []string{"./broken.tmj", "./café.tmj", "./map.csv"}, set.Files())
	for name, want := range map[string]string{"map.csv": "1", "./map.csv": "a,b", "./map.csv.json": "", "café.tmj.json": ""} {
		got, _ := set.Bytes(name)
		assert.Equal(t, want, string(got), name)
	}

	var cave struct{ Width int }
	require.NoError(t, set.Decode("café.tmj", &cave))
	assert.Equal(t, 2, cave.Width)
	assert.ErrorContains(t, set.Decode("broken.tmj", &cave), "broken.tmj:2:1: invalid character")

	_, err := content.FromFS(fstest.MapFS{"é.csv": file("1"), "e\u0301.csv": file("2")})
	assert.ErrorContains(t, err, "one name in two normal forms")
}

func FuzzCanonicalFile(f *testing.F) {
	for _, seed := range []string{"a,b\r\n", "\uFEFF[1,]", le("\uFEFFa\r"), "\x00\r", "\xE9\r"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		before := string(data)
		for _, name := range []string{"a.csv", "a.tmj", "a"} {
			canonical := string(content.CanonicalFile(name, data))
			require.Equal(t, before, string(data))
			if canonical != before {
				require.NotContains(t, canonical, "\r")
			}
		}
		require.Equal(t, before, string(content.CanonicalFile("a.bin", data)))
	})
}
