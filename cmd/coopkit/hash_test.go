package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/cli"
)

func coopkit(t *testing.T, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = cli.Run(t.Context(), cli.Env{Stdout: &out, Stderr: &errs}, args, "coopkit", description, &commands{})
	return status, out.String(), errs.String()
}

func enterSampleFolder(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", fstest.MapFS{
		"good/heroes.json":      {Data: []byte(`{"b": 1.0, "a": 2,} // two`)},
		"good/enemies/bat.JSON": {Data: []byte("[ ]")},
		"bad/levels/1.json":     {Data: []byte("[\n1e999]")},
		"mixed/hero.json":       {Data: []byte("1")},
		"mixed/cave.tmj":        {Data: []byte(`{"b": 1.0, "a": 2}`)},
		"mixed/waves.csv":       {Data: []byte("\uFEFFbat,3\r\n")},
		"mixed/waves.csv~":      {},
		"mixed/art/hero.png":    {Data: []byte("\x89PNG\r\n")},
		"mixed/hit.ogg":         {},
		"draft/cave.tmj":        {Data: []byte(`{"a":1,"a":2}`)},
		"none/hero.png":         {},
	}))
}

func sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func TestHash(t *testing.T) {
	enterSampleFolder(t)
	heroes := sum(`{"a":2,"b":1}`)
	listing := sum("[]") + "  enemies/bat\n" + heroes + "  heroes\n"
	for path, want := range map[string]string{
		"good/heroes.json": heroes + "\n",
		"good":             listing + sum(listing) + "\n",
	} {
		status, stdout, stderr := coopkit(t, "hash", path)
		assert.Zero(t, status)
		assert.Equal(t, want, stdout)
		assert.Empty(t, stderr)
	}
}

func TestHashCoversOtherFilesAndSaysWhatStaysOut(t *testing.T) {
	enterSampleFolder(t)
	const media = "Pictures, sounds and fonts are not compared: "
	listing := sum("1") + "  hero\n" + sum(`{"a":2,"b":1}`) + "  ./cave.tmj\n" + sum("bat,3\n") + "  ./waves.csv\n"
	for path, want := range map[string]struct{ stdout, stderr string }{
		"mixed": {
			listing + sum(listing),
			media + "art/hero.png, hit.ogg\nBackups, broken links and bad names are not compared: waves.csv~\n",
		},
		"mixed/cave.tmj":     {sum(`{"a":2,"b":1}`), ""},
		"draft/cave.tmj":     {sum(`{"a":1,"a":2}`), "Not compared as JSON: draft/cave.tmj:1:8: duplicate key \"a\"\n"},
		"mixed/waves.csv":    {sum("bat,3\n"), ""},
		"mixed/art/hero.png": {sum("\x89PNG\r\n"), media + "mixed/art/hero.png\n"},
	} {
		status, stdout, stderr := coopkit(t, "hash", path)
		assert.Zero(t, status)
		assert.Equal(t, want.stdout+"\n", stdout)
		assert.Equal(t, want.stderr, stderr)
	}
}

func TestHashFails(t *testing.T) {
	enterSampleFolder(t)
	level := filepath.Join("bad", "levels", "1.json")
	for path, want := range map[string]string{
		level:      level + ":2:1: the number 1e999 is out of range",
		"bad":      level + ":2:1: the number 1e999 is out of range",
		"none":     "none: no JSON documents",
		"missing":  "missing: ",
		os.DevNull: "a pipe, device or socket",
	} {
		status, stdout, stderr := coopkit(t, "hash", path)
		assert.Equal(t, 1, status)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, want)
	}
}

func TestHashNeedsAPath(t *testing.T) {
	status, _, stderr := coopkit(t, "hash")
	assert.Equal(t, 2, status)
	assert.Contains(t, stderr, "coopkit hash --help")
}
