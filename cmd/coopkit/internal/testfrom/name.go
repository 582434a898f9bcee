package testfrom

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// name is the words that a test and its files are named by. They hold only a to z and 0 to 9,
// since whoever sent the file chose its name.
type name []string

const maxNameLength = 60

var (
	word = regexp.MustCompile(`[a-z0-9]+`)
	// device matches what Windows, and so a Go module, refuses as a file's name.
	device = regexp.MustCompile(`^(con|prn|aux|nul|com[0-9]|lpt[0-9])$`)
)

func nameOf(file string) name {
	stem := strings.ToLower(strings.TrimSuffix(file, filepath.Ext(file)))
	words := word.FindAllString(stem[:min(len(stem), maxNameLength)], -1)
	if len(words) == 0 || device.MatchString(strings.Join(words, "_")) {
		words = append(words, "run")
	}
	return words
}

// numbered returns the name of the nth file that was called the same.
func (n name) numbered(nth int) name {
	if nth == 1 {
		return n
	}
	return append(slices.Clone(n), strconv.Itoa(nth))
}

func (n name) function() string {
	function := "TestReplay"
	for _, w := range n {
		function += strings.ToUpper(w[:1]) + w[1:]
	}
	return function
}

// testFile ends in a word of its own, or a name such as crash_windows would be a build constraint.
func (n name) testFile() string { return strings.Join(n, "_") + "_replay_test.go" }

// dataFile is the copy's path from the test, with slashes.
func (n name) dataFile() string { return "testdata/" + strings.Join(n, "_") + ".replay" }
