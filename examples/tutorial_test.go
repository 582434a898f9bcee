package examples_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	goBlock = regexp.MustCompile("(?s)```go\n(.*?)```")
	indent  = regexp.MustCompile(`(?m)^\t+|\r`)
)

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return indent.ReplaceAllString(string(data), "")
}

func TestTheTutorialsCodeIsTheExamples(t *testing.T) {
	paths, err := filepath.Glob("*/*.go")
	require.NoError(t, err)
	var sources []string
	for _, path := range paths {
		sources = append(sources, read(t, path))
	}
	var all string
	for _, block := range goBlock.FindAllStringSubmatch(read(t, "../examples/smallest/README.md"), -1) {
		found := slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, block[1]) })
		assert.True(t, found, "no example has:\n%s", block[1])
		all += block[1] + "\n"
	}
	for _, path := range []string{"smallest/main.go", "smallest/cart_test.go"} {
		assert.Contains(t, all, read(t, path), "a reader who copies the blocks gets the whole of %s", path)
	}
}
