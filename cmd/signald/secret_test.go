package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func fileOf(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestASecretFileMayEndItsLine(t *testing.T) {
	secret, err := secretFlags{SecretFile: fileOf(t, "sixteen or more bytes\r\n")}.read()
	require.NoError(t, err)
	assert.Equal(t, "sixteen or more bytes", string(secret))
}

func TestABadSecretIsRefusedAndNotRepeated(t *testing.T) {
	for complaint, args := range map[string][]string{
		"--secret gives 7 bytes":      {"--secret", "hunter2"},
		"--secret-file gives 0 bytes": {"--secret-file", fileOf(t, "\n")},
		"has over 4096 bytes":         {"--secret-file", fileOf(t, strings.Repeat("hunter2", 1000))},
		"--secret-file: open":         {"--secret-file", filepath.Join(t.TempDir(), "none")},
		"not both":                    {"--secret", "hunter2hunter2hunter2", "--secret-file", "f"},
	} {
		var stderr strings.Builder
		assert.Equal(t, 2, run(t.Context(), &stderr, args...), complaint)
		assert.Contains(t, stderr.String(), complaint)
		assert.NotContains(t, stderr.String(), "hunter2")
	}
}
