package examples_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pages returns the README, the guide and the reference.
func pages(t *testing.T) []string {
	guide, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	reference, err := filepath.Glob("../docs/reference/*.md")
	require.NoError(t, err)
	return append(append(guide, reference...), "../README.md")
}

var (
	link       = regexp.MustCompile(`\]\(([^)\s:]*?)(?:#([^)\s]+))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*?)\r?$`)
	notInLinks = regexp.MustCompile(`[^a-z0-9 _-]`)
	code       = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
)

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	for _, page := range append(pages(t), "../CHANGELOG.md", "../CONTRIBUTING.md", "smallest/README.md") {
		for _, found := range link.FindAllStringSubmatch(code.ReplaceAllString(read(t, page), ""), -1) {
			target, anchor := filepath.Join(filepath.Dir(page), found[1]), found[2]
			if found[1] == "" {
				target = page
			}
			_, err := os.Stat(target)
			if assert.NoError(t, err, page) && anchor != "" {
				assert.True(t, hasHeading(read(t, target), anchor), "%s: %s", page, found[0])
			}
		}
	}
}

func hasHeading(text, anchor string) bool {
	for _, found := range heading.FindAllStringSubmatch(text, -1) {
		if strings.ReplaceAll(notInLinks.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}
