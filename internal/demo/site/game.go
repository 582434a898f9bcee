//go:build !release

package site

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/coopkit/coopkit/web/serve"
)

//go:generate go run ./gen dist

const (
	module      = "github.com/coopkit/coopkit"
	demoPackage = "./internal/demo/wasm"

	orRelease = "Or make a program that needs neither Go nor the source. In a checkout, run:\n" +
		"\tgo generate ./internal/demo/site && go build -tags release ./cmd/coopdemo"
)

// Game returns the demo game. It is built from the source that this program
// came from and kept in the user's cache folder, unless the build tag "release"
// has embedded it. say is [serve.Builder.Say].
func Game(ctx context.Context, say func(message string)) (serve.Game, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return serve.Game{}, errors.New("the game is built for the browser with Go, and there is no go command on PATH.\n" +
			"Install Go from https://go.dev/dl and try again.\n" + orRelease)
	}
	dir, err := findSource(ctx)
	if err != nil {
		return serve.Game{}, err
	}
	b := serve.Builder{Dir: dir, Package: demoPackage, Say: say}
	if caches, err := os.UserCacheDir(); err == nil {
		b.CacheDir = filepath.Join(caches, "coopkit", "wasm")
	}
	return b.Build(ctx)
}

func findSource(ctx context.Context) (string, error) {
	_, thisFile, _, _ := runtime.Caller(0)
	if dir := moduleAbove(thisFile); dir != "" {
		return dir, nil
	}
	// The source has moved, or -trimpath has hidden where it was.
	var cause string
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path == module && info.Main.Sum != "" {
		dir, err := download(ctx, module+"@"+info.Main.Version)
		if err == nil || ctx.Err() != nil {
			return dir, err
		}
		cause = fmt.Sprintf(" (%v)", err)
	}
	workDir, _ := os.Getwd()
	program, _ := os.Executable()
	for _, path := range []string{workDir, program} {
		if dir := moduleAbove(path); dir != "" {
			return dir, nil
		}
	}
	return "", fmt.Errorf("the game is built for the browser from its source, which cannot be found%s.\n"+
		"Run this in a checkout of %s.\n%s", cause, module, orRelease)
}

// moduleAbove returns the root of this module if path lies in it, or else "".
func moduleAbove(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	for dir := filepath.Clean(path); ; dir = filepath.Dir(dir) {
		goMod, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
		for line := range strings.Lines(string(goMod)) {
			if slices.Equal(strings.Fields(line), []string{"module", module}) {
				return dir
			}
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// download finds a version in the module cache, and fetches it only if the
// cache has been emptied since.
func download(ctx context.Context, version string) (string, error) {
	// A folder of its own, since go would edit the go.sum of a module around it.
	empty, err := os.MkdirTemp("", "coopkit-source")
	if err != nil {
		return "", err
	}
	defer os.Remove(empty) //nolint:errcheck // only a temporary folder
	cmd := exec.CommandContext(ctx, "go", "mod", "download", "-json", version)
	cmd.Dir = empty
	cmd.Env = append(cmd.Environ(), "GO111MODULE=on", "GOWORK=off")
	out, err := cmd.Output()
	var result struct{ Dir, Error string }
	if json.Unmarshal(out, &result) == nil && result.Error != "" {
		return "", errors.New(result.Error)
	}
	return result.Dir, err
}
