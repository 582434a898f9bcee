package site

import (
	"io/fs"
	"path"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sources returns the text of each of the page's files, by name.
func sources(t *testing.T) map[string]string {
	texts := map[string]string{}
	require.NoError(t, fs.WalkDir(Page(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(Page(), name)
		texts[name] = string(data)
		return err
	}))
	return texts
}

// The page has no build step that would catch these.
func TestEveryFileAndElementThatIsNamedExists(t *testing.T) {
	texts := sources(t)
	link, id := regexp.MustCompile(`(?:from '|href="|src=")([^'"]+)`), regexp.MustCompile(`\$\('([^']+)'\)`)
	used := map[string]bool{"index.html": true}
	for name, text := range texts {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			used[path.Join(path.Dir(name), match[1])] = true
		}
		for _, match := range id.FindAllStringSubmatch(text, -1) {
			assert.Contains(t, texts["index.html"], `id="`+match[1]+`"`, name)
		}
	}
	delete(used, "coopkit.js") // the server's
	present := map[string]bool{}
	for name := range texts {
		present[name] = true
	}
	assert.Equal(t, present, used)
}

func TestNoTextBecomesMarkupAndNothingIsInline(t *testing.T) {
	forbidden := regexp.MustCompile(`innerHTML|outerHTML|insertAdjacentHTML|document\.write|<style|\sstyle="|\son\w+="|<script[^>]*>[^<]`)
	for name, text := range sources(t) {
		assert.Empty(t, forbidden.FindString(text), name)
	}
}
