//go:build integration && !js

package serve

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
)

// project is a module whose wasm holds the text of one embedded file.
type project struct {
	Builder

	t    *testing.T
	said []string
}

func newProject(t *testing.T) *project {
	p := &project{t: t, Builder: Builder{Dir: t.TempDir(), Package: ".", CacheDir: filepath.Join(t.TempDir(), "cache")}}
	p.Say = func(message string) { p.said = append(p.said, message) }
	p.write("go.mod", "module game\ngo 1.26\n")
	p.write("main.go", "package main\nimport \"game/words\"\nfunc main() { println(words.Text) }\n")
	p.write("words/words.go", "package words\nimport _ \"embed\"\n//go:embed text\nvar Text string\n")
	p.write("words/text", "edition one")
	return p
}

// write gives every file the same time, so that only its content tells.
func (p *project) write(name, text string) {
	path := filepath.Join(p.Dir, name)
	require.NoError(p.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(p.t, os.WriteFile(path, []byte(text), 0o644))
	require.NoError(p.t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
}

// builds checks the text in the wasm, and reports whether it had to be built.
func (p *project) builds(text string) bool {
	p.t.Helper()
	p.said = nil
	game, err := p.Build(p.t.Context())
	require.NoError(p.t, err)
	wasm, err := gunzip(game.GzippedWasm)
	require.NoError(p.t, err)
	require.Equal(p.t, "\x00asm", string(wasm[:4]))
	assert.Positive(p.t, bytes.Count(wasm, []byte(text)), text)
	assert.Contains(p.t, string(game.WasmExec), "globalThis.Go")
	return len(p.said) > 0
}

func TestABuildIsCachedUntilAnEdit(t *testing.T) {
	t.Setenv("GOOS", "plan9")
	t.Setenv("GOFLAGS", "-race")
	p := newProject(t)
	assert.True(t, p.builds("edition one"))
	assert.False(t, p.builds("edition one"))

	p.write("words/text", "edition two")
	assert.True(t, p.builds("edition two"))
	p.write("words/text", "edition one")
	assert.False(t, p.builds("edition one"))
}

func TestAnEditDuringABuildIsNotCachedAsTheOldSource(t *testing.T) {
	p := newProject(t)
	say := p.Say
	p.Say = func(string) { p.write("words/text", "edition two") }
	p.builds("edition two")

	p.Say = say
	p.write("words/text", "edition one")
	assert.True(t, p.builds("edition one"))
}

func TestACacheThatCannotBeWrittenIsNoFailure(t *testing.T) {
	p := newProject(t)
	p.CacheDir = filepath.Join(p.Dir, "go.mod", "cache")
	p.builds("edition one")
	assert.Contains(t, p.said[len(p.said)-1], "build it again")
}

func TestABrokenBuildShowsTheCompilersWords(t *testing.T) {
	p := newProject(t)
	p.write("main.go", "package main\nfunc main() { nonsense() }\n")
	_, err := p.Build(t.Context())
	assert.ErrorContains(t, err, "undefined: nonsense")
}

func TestADamagedBuildIsNotUsed(t *testing.T) {
	c, build := cache(t.TempDir()), gzipped([]byte("wasm"))
	require.True(t, c.put(content.Hash{1}, build[:len(build)-1]))
	assert.Nil(t, c.get(content.Hash{1}))
}

// switching resumes functions in every way: after a goroutine switch, a grown stack and a recover.
const switching = `package main

import "runtime"

func deep(n int, out chan<- int) {
	for i := range n % 3 {
		if i == 0 {
			out <- n
		}
	}
	if n > 0 {
		deep(n-1, out)
	}
}

func divide(a, b int) (quotient int) {
	defer func() {
		if recover() != nil {
			quotient = -1
		}
	}()
	return a / b
}

func main() {
	out := make(chan int)
	go func() { deep(3000, out); close(out) }()
	sum := 0
	for n := range out {
		if n%500 == 1 {
			runtime.GC()
		}
		sum += divide(n, n%7)
	}
	println("sum", sum)
	deep(1, out)
}
`

func TestAShrunkProgramPrintsTheSameAndPanicsTheSame(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not on PATH")
	}
	p := newProject(t)
	p.write("main.go", switching)
	_, err := runGo(t.Context(), p.Dir, "build", "-o", "game.wasm", ".")
	require.NoError(t, err)
	root, err := runGo(t.Context(), p.Dir, "env", "GOROOT")
	require.NoError(t, err)
	loader := filepath.Join(string(bytes.TrimSpace(root)), "lib", "wasm", "wasm_exec_node.js")
	path := filepath.Join(p.Dir, "game.wasm")
	run := func() string {
		cmd := exec.CommandContext(t.Context(), "node", "--stack-size=8192", loader, path)
		cmd.Env = []string{} // the loader has little room for it
		out, err := cmd.CombinedOutput()
		require.Error(t, err, "it ends in a panic")
		return string(out)
	}
	want := run()
	require.Regexp(t, `(?s)^sum \d+\npanic: send on closed channel.*main\.go:8`, want)

	wasm, err := os.ReadFile(path)
	require.NoError(t, err)
	shortened := shortenBranches(wasm)
	require.False(t, bytes.Equal(wasm, shortened), "this toolchain's functions were not recognized")
	require.NoError(t, os.WriteFile(path, joinSegments(shortened), 0o644))
	assert.Equal(t, want, run())
}
