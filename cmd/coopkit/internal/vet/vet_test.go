package vet

import (
	"fmt"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// said holds what was reported, by file and line.
type said map[string]string

func (s said) add(at token.Position, text string) {
	s[fmt.Sprintf("%s:%d", at.Filename, at.Line)] += text
}

// assertWanted compares with the comments "// want PATTERN" in a folder. A line
// with none must have nothing said of it.
func (s said) assertWanted(t *testing.T, folder string) {
	folder, err := filepath.Abs(folder)
	require.NoError(t, err)
	require.NotEmpty(t, s)
	require.NoError(t, filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := os.ReadFile(file)
		for i, line := range strings.Split(string(source), "\n") {
			if _, pattern, ok := strings.Cut(line, "// want "); ok {
				at := fmt.Sprintf("%s:%d", file, i+1)
				assert.Regexp(t, strings.TrimSpace(pattern), s[at], at)
				delete(s, at)
			}
		}
		return err
	}))
	assert.Empty(t, s, "not wanted")
}

func TestHazardsAreToldFromHarmlessCode(t *testing.T) {
	t.Parallel()
	p, err := load(t.Context(), []string{"./testdata/hazards"})
	require.NoError(t, err)
	s := said{}
	for _, hazard := range findHazards(p) {
		s.add(p.fset.Position(hazard.pos), hazard.message)
	}
	s.assertWanted(t, "testdata/hazards")
}

func assertFindings(t *testing.T, folder string) {
	findings, err := Check(t.Context(), folder)
	require.NoError(t, err)
	s := said{}
	for _, f := range findings {
		s.add(f.Position, f.Message+" by "+strings.Join(f.Path, " > "))
	}
	s.assertWanted(t, folder)
}

func TestOnlyWhatAGameReachesIsReported(t *testing.T) {
	t.Parallel()
	assertFindings(t, "./testdata/game")
}

func TestPlantedDesyncsAreToldFromTheirLookAlikes(t *testing.T) {
	t.Parallel()
	assertFindings(t, "./testdata/planted")

	p, err := load(t.Context(), []string{"./testdata/planted"})
	require.NoError(t, err)
	reached := reach(p, findGames(p.named), nil)
	scope := p.named[0].Types.Scope()
	for _, name := range scope.Names() {
		if strings.HasPrefix(name, "innocent") {
			assert.NotEmpty(t, reached.pathTo(scope.Lookup(name).Pos()), "%s passes only because nothing calls it", name)
		}
	}
}

func TestTheKitsOwnGamesAreSound(t *testing.T) {
	// The rules packages are read too, which a game takes on trust.
	trusted := trustedFolders
	trustedFolders = slices.DeleteFunc(slices.Clone(trusted), func(folder string) bool { return folder == "rules" })
	t.Cleanup(func() { trustedFolders = trusted })
	findings, err := Check(t.Context(), "../../../../internal/demo", "../../../../testing/testgame", "../../../../examples/...")
	require.NoError(t, err)
	assert.Empty(t, findings)
}
