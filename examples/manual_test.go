package examples_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

const kit = "github.com/coopkit/coopkit/"

var (
	imports = []string{
		"context", "errors", "fmt", "io", "io/fs", "log", "os", "time", "math/rand/v2",
		kit + "content", kit + "content/load", kit + "rules", kit + "rules/fixed", kit + "rules/round", kit + "replay", kit + "signal",
		kit + "coop", kit + "coop/rtc", kit + "coop/flow", kit + "coop/smooth", kit + "coop/saves", kit + "coop/profile", kit + "coop/profile/career", kit + "web/page",
	}
	nativeImports  = []string{"testing", kit + "testing/cooptest", kit + "coop/profile/bolt", kit + "web/serve", kit + "coop/dedicated", kit + "coop/profile/remote"}
	browserImports = []string{"syscall/js", kit + "coop/profile/indexeddb"}

	inBrowser   = regexp.MustCompile(`\b(js|indexeddb|page)\.[A-Z]\w+\(`)
	elision     = regexp.MustCompile(`(?m)^\s*\.\.\.$| \.\.\. `)
	declaration = regexp.MustCompile(`(?ms)^(?:type|func|var) [^\n]*[^{\n]$|^(?:type|func) [^\n]*\{$.*?^\}$`)
	declared    = regexp.MustCompile(`(?m)^(?:type|var|const|func(?: \(.*?\))?) (\w+)`)
	literal     = regexp.MustCompile(`^\w+\.\w+\{`)
)

// TestTheManualsCodeCompiles checks the types of every block, with the names that
// testdata/given.go.txt declares. A block may leave things unused, and elide with "...".
func TestTheManualsCodeCompiles(t *testing.T) {
	native, browser := load(t, nil, nativeImports), load(t, []string{"GOOS=js", "GOARCH=wasm"}, browserImports)
	blocks := 0
	for _, page := range pages(t) {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, block := range goBlock.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r", ""), -1) {
			platform := native
			if inBrowser.MatchString(block[1]) {
				platform = browser
			}
			assert.Empty(t, platform.faults(given(t, filepath.Base(page), block[1])+program(block[1])), "%s:\n%s", page, block[1])
			blocks++
		}
	}
	assert.Greater(t, blocks, 20)
	assert.NotEmpty(t, native.faults(program("coop.Missing()")), "a fault is found")
}

// program puts a block's statements in a function.
func program(block string) string {
	block = elision.ReplaceAllString(block, "")
	declarations := strings.Join(declaration.FindAllString(block, -1), "\n")
	switch block = strings.TrimSpace(declaration.ReplaceAllString(block, "")); {
	case strings.HasPrefix(block, "case "):
		block = "switch e := event.(type) {\n" + block + "\n}"
	case literal.MatchString(block):
		block = "_ = " + block
	}
	return declarations + "\nfunc _() error {\n" + block + "\nreturn nil\n}"
}

func given(t *testing.T, page, block string) (text string) {
	lines := map[string]string{}
	for line := range strings.Lines(read(t, "testdata/given.go.txt")) {
		if name := declared.FindStringSubmatch(line); name != nil && (!strings.Contains(line, ".md") || strings.Contains(line, page)) {
			lines[name[1]] = line
		}
	}
	for _, name := range declared.FindAllStringSubmatch(block, -1) {
		delete(lines, name[1])
	}
	for _, line := range lines {
		text += line
	}
	return text
}

// platform is the packages that a block may use, by their paths.
type platform map[string]*types.Package

func load(t *testing.T, env, more []string) platform {
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes, Env: append(os.Environ(), env...)}
	if env != nil { // reading the source is quicker than compiling it
		config.Mode |= packages.NeedImports | packages.NeedDeps | packages.NeedSyntax
	}
	loaded, err := packages.Load(config, slices.Concat(imports, more)...)
	require.NoError(t, err)
	p := platform{}
	for _, pkg := range loaded {
		require.Empty(t, pkg.Errors)
		p[pkg.PkgPath] = pkg.Types
	}
	return p
}

func (p platform) Import(path string) (*types.Package, error) { return p[path], nil }

func (p platform) faults(source string) (faults []string) {
	head := "package manual\n"
	for path := range p {
		head += fmt.Sprintf("import %q\n", path)
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "block", head+source, parser.SkipObjectResolution)
	if err != nil {
		return []string{err.Error()}
	}
	config := types.Config{Importer: p, Error: func(err error) {
		if fault := err.Error(); !strings.Contains(fault, "not used") || strings.Contains(fault, "is not used") {
			faults = append(faults, fault)
		}
	}}
	_, _ = config.Check("manual", files, []*ast.File{file}, nil) // Error has had each
	return faults
}
