package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// No test of this package can reach a public CA, even one that forgets --acme-directory.
func init() { defaultDirectory = "https://127.0.0.1:1/directory" }

func TestWrongUsageOfCertificatesAndTURNOverTCP(t *testing.T) {
	const udp = "--turn-addr 127.0.0.1:0 "
	for args, complaint := range map[string]string{
		"--domain game.example --tls-cert c --tls-key k":           "give one or the other",
		"--domain https://game.example":                            "--domain: a domain is one name",
		"--domain game.example --acme-directory ca.example":        "--acme-directory: an ACME directory is",
		"--acme-directory https://127.0.0.1:1":                     "--acme-directory needs --domain",
		"--turn-tcp-addr 127.0.0.1:0":                              "--turn-tcp-addr needs --turn-addr",
		"--turn-tls-addr 127.0.0.1:0 --domain game.example":        "--turn-tls-addr needs --turn-addr",
		udp + "--turn-tcp-addr 3478":                               "--turn-tcp-addr must be HOST:PORT",
		udp + "--turn-tls-addr 127.0.0.1:0":                        "--turn-tls-addr needs a certificate",
		udp + "--turn-tcp-addr 127.0.0.1:8080":                     "--turn-tcp-addr needs a port of its own",
		"--nats nats://127.0.0.1:1 --state-dir " + t.Name() + ".d": "--nats needs --secret",
	} {
		var stderr strings.Builder
		assert.Equal(t, 2, run(t.Context(), &stderr, strings.Fields(args)...), args)
		assert.Contains(t, stderr.String(), complaint)
	}
}

func TestOnlyADomainHasADefaultStateDir(t *testing.T) {
	var c command
	require.NoError(t, c.defaultStateDir())
	assert.Empty(t, c.StateDir)

	for _, variable := range []string{"XDG_CONFIG_HOME", "HOME", "AppData"} {
		t.Setenv(variable, "")
	}
	c.ACME.Domain = "game.example"
	assert.ErrorContains(t, c.defaultStateDir(), "--domain needs --state-dir")

	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("AppData", home)
	require.NoError(t, c.defaultStateDir())
	assert.True(t, strings.HasPrefix(c.StateDir, home), c.StateDir)
}

func TestTheStateDirKeepsASecretUnlessOneIsGiven(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(dir, "secret")
	startServer(t, "--state-dir", dir, "--secret", "sixteen or more bytes")
	assert.NoFileExists(t, path)

	s := startServer(t, "--state-dir", dir)
	assert.NotContains(t, strings.Join(s.logged(), ""), "WARN")
	asFile, err := secretFlags{SecretFile: path}.read()
	require.NoError(t, err)
	again, err := keptSecret(path)
	require.NoError(t, err)
	assert.Equal(t, asFile, again)
	info, err := os.Stat(path)
	require.NoError(t, err)
	if runtime.GOOS != "windows" {
		assert.Zero(t, info.Mode().Perm()&0o077, "only its owner reads it")
	}
}

func TestABadStateDirIsAFailure(t *testing.T) {
	short := fileOf(t, "short")
	for dir, complaint := range map[string]string{filepath.Dir(short): short + " gives 5 bytes", short: "--state-dir: mkdir"} {
		var stderr strings.Builder
		assert.Equal(t, 1, run(t.Context(), &stderr, "--state-dir", dir, "--addr", "127.0.0.1:0"))
		assert.Contains(t, stderr.String(), complaint)
	}
}
