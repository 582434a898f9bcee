//go:build integration && unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// writeContent returns a folder of the demo's content, with its heroes edited.
func writeContent(t *testing.T, edit func(heroes string) string) (dir string) {
	dir = filepath.Join(t.TempDir(), "my content")
	path := filepath.Join(dir, "heroes.json")
	require.Contains(t, start(t, "coopdemo", "content", dir).exits(0).stdout.Lines(), path)
	heroes, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, []byte(edit(string(heroes))), 0o600))
	return dir
}

var (
	unchanged = strings.NewReplacer().Replace
	stronger  = strings.NewReplacer(`"health": 90`, `"health": 91`).Replace
	renamed   = strings.NewReplacer(`"id": "monk"`, `"id": "friar"`).Replace
)

// resaved changes the spelling and none of the data.
func resaved(heroes string) string {
	heroes = regexp.MustCompile(`(?m)^//.*\n`).ReplaceAllString(heroes, "")
	return "\uFEFF" + strings.NewReplacer(
		"\n", "\r\n", "  ", "\t", `"health": 90, "speed": 165`, `"speed":1.65e2,"health":90.0`,
	).Replace(heroes)
}

func TestResavedContentPlaysWithTheBuiltIn(t *testing.T) {
	t.Parallel()
	s := startSignald(t)
	host, code := s.host("--steps", "20")
	agree(20, host, s.join(code, "--content", writeContent(t, resaved)))
	assert.Equal(t, []any{true, true}, column(host.members(), "matches"))
}

func TestEditedContentPlaysOnlyWithItsLike(t *testing.T) {
	t.Parallel()
	for reason, edit := range map[string]func(string) string{"contentMismatch": stronger, "unknownPick": renamed} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			s, dir := startSignald(t), writeContent(t, edit)
			host, code := s.host("--players", "3", "--steps", "20", "--content", dir, "--pick", "friar")
			alike, other := s.join(code, "--content", dir), s.join(code)

			other.fails(reason)
			agree(20, host, alike)
			assert.Equal(t, []any{true, true, false}, column(host.members(), "matches"))
			assert.Equal(t, []line{{"event": "left", "slot": 2.0, "step": 0.0, "name": "Guest 3", "final": true}}, alike.lines("left"))
		})
	}
}

func TestBrokenContentIsNamed(t *testing.T) {
	t.Parallel()
	s := startSignald(t)
	broken := writeContent(t, func(string) string { return "[\n  {\n    \"id\" \"ranger\"\n  }\n]" })
	host := s.coopdemo("host", "--json", "--content", broken)
	assert.Contains(t, host.fails("content")["message"], "heroes.json:3:")
	assert.Empty(t, host.lines("lobby"))
	assert.Contains(t, start(t, "coopdemo", "bots", "--content", broken).exits(1).stderr.String(), "heroes.json:3:")
	assert.Contains(t, start(t, "coopkit", "hash", broken).exits(1).stderr.String(), filepath.Join(broken, "heroes.json:3:"))

	unsound := writeContent(t, strings.NewReplacer(`"weapon": "bow"`, `"weapon": "spoon"`).Replace)
	assert.Regexp(t, `heroes\.json.*spoon`, s.join("ABCDEF", "--content", unsound).fails("content")["message"])
}

func TestContentReplacesNoFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "waves.json")
	require.NoError(t, os.WriteFile(path, []byte("mine"), 0o600))
	assert.Contains(t, start(t, "coopdemo", "content", dir).exits(1).stderr.String(), path)

	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "mine", string(kept))
	assert.NoFileExists(t, filepath.Join(dir, "heroes.json"))
}

func TestHashFollowsTheDataAlone(t *testing.T) {
	t.Parallel()
	hash := func(path string) []string { return start(t, "coopkit", "hash", path).exits(0).stdout.Lines() }
	dir := writeContent(t, unchanged)
	original, edited := hash(dir), hash(writeContent(t, stronger))
	assert.Equal(t, original, hash(writeContent(t, resaved)))
	assert.NotEqual(t, original[len(original)-1], edited[len(edited)-1])
	assert.Contains(t, strings.Join(original, "\n"), hash(filepath.Join(dir, "heroes.json"))[0]+"  heroes")

	file := filepath.Join(t.TempDir(), "small.json")
	require.NoError(t, os.WriteFile(file, []byte(`{"b": 1.0, "a": [],}`), 0o600))
	assert.Equal(t, []string{fmt.Sprintf("%x", sha256.Sum256([]byte(`{"a":[],"b":1}`)))}, hash(file))
}
