package demo

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
)

func builtInFiles(t require.TestingT) map[string][]byte {
	entries, err := fs.ReadDir(Files(), ".")
	require.NoError(t, err)
	files := map[string][]byte{}
	for _, entry := range entries {
		files[entry.Name()], err = fs.ReadFile(Files(), entry.Name())
		require.NoError(t, err)
	}
	return files
}

func TestTheBuiltInContentPassesAndExplainsItself(t *testing.T) {
	set, err := Content()
	require.NoError(t, err)
	require.NoError(t, Check(set))
	assert.Equal(t, []string{"ranger", "knight", "witch", "monk", "stormcaller"}, Rules{}.Picks(set))
	for name, text := range builtInFiles(t) {
		assert.True(t, strings.HasPrefix(string(text), "// "), name)
	}
}

func TestAMistakeIsReportedWithItsDocumentAndField(t *testing.T) {
	for _, c := range []struct{ document, old, typed, want string }{
		{"heroes.json", `"speed": 140`, `"speed": 0`, "/1/speed is 0, and must be from 10 to 1000"},
		{"heroes.json", `"speed": 140`, `"speed": 9.99`, "/1/speed is 9.99, and must be from 10 to 1000"},
		{"heroes.json", `"speed": 140`, `"speed": 140.0000000001`, "more than 9 decimal places"},
		{"heroes.json", `"health": 130`, `"health": 1.5`, "/1/health"},
		{"heroes.json", `"speed": 140`, `"speed": 99999999999`, "/1/speed"},
		{"heroes.json", `"armor": 25`, `"armour": 25`, `unknown field "armour"`},
		{"heroes.json", `"armor": 25`, `"armor": -100`, "/1/bonus/armor is -100"},
		{"heroes.json", `"weapon": "bow"`, `"weapon": "gun"`, `/0/weapon is "gun", which is not an id in weapons.json`},
		{"heroes.json", `"id": "knight"`, `"id": "ranger"`, `/1/id is "ranger", which an earlier entry has taken`},
		{"heroes.json", `"name": "Ranger",`, ``, "/0/name has 0 characters"},
		{"heroes.json", `"#6fdc7c"`, `"green"`, `/0/color is "green"`},
		{"heroes.json", ``, `[]`, "has 0 entries, and must have from 1 to 32"},
		{"heroes.json", ``, `[null]`, "/0/id has 0 characters"},
		{"weapons.json", `"attack": "bolt"`, `"attack": "laser"`, `/0/attack is "laser"`},
		{"weapons.json", `"count": 1,`, ``, "/0/levels/0/count is 0"},
		{"weapons.json", `"range": 88,  "text"`, `"range": 88, "count": 2, "text"`, "/2/levels/0/count is 2, but has no use here"},
		{"enemies.json", `"speed": 380`, `"speed": 0`, "/2/charge/speed is 0"},
		{"upgrades.json", `"heal": 80`, `"limit": 1`, `has 2 upgrades without a "limit", and needs 3`},
		{"waves.json", `"enemy": "bat"`, `"enemy": "cat"`, `/1/spawns/1/enemy is "cat"`},
		{"waves.json", `"boss": "king",`, ``, "/7/boss is missing"},
		{"waves.json", `"boss": "king"`, `"boss": "queen"`, `/7/boss is "queen"`},
		{"waves.json", `"boss": "king"`, `"boss": "king", "seconds": 9`, "/7/seconds is 9"},
		{"waves.json", `"seconds": 30`, `"boss": "king"`, "/0/boss"},
	} {
		files := builtInFiles(t)
		edited := c.typed
		if c.old != "" {
			edited = strings.Replace(string(files[c.document]), c.old, c.typed, 1)
		}
		files[c.document] = []byte(edited)
		set, err := content.FromBytes(files)
		require.NoError(t, err)
		err = Check(set)
		assert.ErrorContains(t, err, c.document)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestNewReportsContentThatPicksCannot(t *testing.T) {
	s := setup(t, 1, 1)
	s.Content = nil
	assert.Equal(t, []string{"default"}, Rules{}.Picks(s.Content))
	_, err := Rules{}.New(s, nil)
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.ErrorContains(t, err, "heroes")
}
