package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/internal/starter"
	"github.com/coopkit/coopkit/web/serve"
)

func refusal(t *testing.T, status int, args ...string) string {
	var out strings.Builder
	assert.Equal(t, status, cli.Run(t.Context(), cli.Env{Stdout: &out, Stderr: &out}, args, "coopkit", description, &commands{}), args)
	return out.String()
}

func TestAnyFolderGivesASafeName(t *testing.T) {
	for folder, want := range map[string]string{"My Game!": "my-game", `a"<b>`: "a-b", "ゲーム": "game", "aux": "game", strings.Repeat("x", 99): strings.Repeat("x", 64)} {
		assert.Equal(t, want, gameName(folder))
	}
}

func TestTheNewGameIsUnder200LinesOfGo(t *testing.T) {
	files, err := starter.Files("mine")
	require.NoError(t, err)
	lines := 0
	for name, text := range files {
		assert.NotContains(t, string(text), "starter", name)
		if filepath.Ext(name) == ".go" {
			lines += strings.Count(string(text), "\n")
		}
	}
	assert.Less(t, lines, 200)
}

func TestANewGameThatFailsLeavesNothing(t *testing.T) {
	empty := t.TempDir()
	assert.Contains(t, refusal(t, 1, "new", filepath.Join(empty, "game"), "--kit", empty), "has no go.mod")
	assert.Contains(t, refusal(t, 2, "new", empty, "--module", "two words"), "--module")
	t.Setenv("PATH", "")
	for _, dir := range []string{empty, filepath.Join(empty, "game")} {
		assert.Contains(t, refusal(t, 1, "new", dir), `"go"`)
		left, err := os.ReadDir(empty)
		require.NoError(t, err)
		assert.Empty(t, left)
	}
}

func TestDevAndBuildRefuseByName(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, addr := range []string{"0.0.0.0:8080", "192.0.2.1:8080", "8080"} {
		assert.Contains(t, refusal(t, 2, "dev", "--addr", addr), "loopback")
	}
	assert.Contains(t, refusal(t, 2, "dev", "--players", "0"), "--players")
	assert.Contains(t, refusal(t, 2, "build", "--server", "game.example"), "--server")
	for _, command := range []string{"dev", "build"} {
		assert.Contains(t, refusal(t, 1, command), "not a game's folder")
	}
	require.NoError(t, writeFiles(".", serve.Files{"page/index.html": nil}))
	assert.Contains(t, refusal(t, 1, "build", "--out", "page/dist"), "page's own folder")
}

func TestABuildReplacesOnlyTheLastOnesFiles(t *testing.T) {
	c := &buildCommand{Out: filepath.Join(t.TempDir(), "dist")}
	build := func(files serve.Files) error {
		former, err := c.formerFiles()
		require.NoError(t, err)
		return c.write(files, former)
	}
	require.NoError(t, build(serve.Files{"index.html": []byte("1"), "art/old.png": nil}))
	require.NoError(t, writeFiles(c.Out, serve.Files{"CNAME": []byte("mine")}))
	require.NoError(t, build(serve.Files{"index.html": []byte("2")}))
	assert.NoFileExists(t, filepath.Join(c.Out, "art", "old.png"))

	assert.ErrorContains(t, build(serve.Files{"index.html": []byte("3"), "CNAME": nil}), "not from the last build")
	for name, want := range map[string]string{"index.html": "2", "CNAME": "mine"} {
		got, err := os.ReadFile(filepath.Join(c.Out, name))
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}
