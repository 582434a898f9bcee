package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheUnitFindsItsSecretOnSystemd247(t *testing.T) {
	unit, err := os.ReadFile("signald.service")
	require.NoError(t, err)
	assert.NotContains(t, string(unit), "%d", "that specifier needs systemd 251")
	require.Contains(t, string(unit), "\nLoadCredential=secret:")

	credentials := filepath.Dir(fileOf(t, "sixteen or more bytes"))
	command := regexp.MustCompile(`(?m)^ExecStart=(.*)$`).FindSubmatch(unit)[1]
	args := strings.Fields(string(command))[1:]
	for i, arg := range args {
		args[i] = strings.ReplaceAll(arg, "${CREDENTIALS_DIRECTORY}", credentials)
	}
	startServer(t, args...)
}
