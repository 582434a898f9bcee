package coop_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheReadmeShowsTheExample(t *testing.T) {
	read := func(path string) string {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		return strings.ReplaceAll(string(data), "\r\n", "\n")
	}
	_, example, _ := strings.Cut(read("example_test.go"), "\n)\n\n")
	require.NotEmpty(t, example)
	require.Contains(t, read("../README.md"), example)
}
