package serve

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/coopkit/coopkit/content"
)

// Builder builds a main package for the browser, with the go command on PATH.
type Builder struct {
	// Dir is the root of the package's module, and Package its path from there,
	// such as "./internal/demo/wasm".
	Dir, Package string
	// CacheDir keeps the builds that were used last, up to 32 MiB. Without it
	// every call builds.
	CacheDir string
	// Tags are build tags.
	Tags []string
	// Quick leaves the wasm as the linker made it, and keeps none: for a build that only its developer loads.
	Quick bool
	// Say, if set, hears of a build as it starts and ends, and of a cache that
	// cannot be written.
	Say func(message string)
}

const module = "github.com/coopkit/coopkit"

// coldPackages take next to none of a frame's time. Inlining would make them larger for nothing.
var coldPackages = []string{
	"archive/zip", "bufio", "context", "encoding/base32", "encoding/base64", "encoding/hex", "errors", "fmt", "io/...", "math/big",
	"net/...", "os", "path/...", "strconv", "strings", "syscall", "time", "unique", "internal/bisect", "internal/reflectlite", "internal/strconv",
	"bytes", "hash/fnv", "iter", "sort", "sync", "syscall/js", "unicode/...", "weak", "internal/fmtsort", "internal/godebug", "internal/poll",
	"crypto/internal/fips140/aes/...", "crypto/internal/fips140/drbg", "crypto/internal/fips140/sha3", "crypto/internal/fips140/sha512",
	"crypto/internal/fips140/ed25519", "crypto/internal/fips140/edwards25519/...", "crypto/internal/fips140/hmac", "crypto/ed25519", "crypto/rand",
	"github.com/fxamacker/cbor/...", "github.com/go-json-experiment/...", "golang.org/x/text/...",
	module + "/content/...", module + "/coop/...", module + "/lobby", module + "/lockstep", module + "/replay", module + "/signal",
	module + "/rules", module + "/rules/round", module + "/internal/clock", module + "/internal/fault", module + "/internal/hook",
	module + "/internal/demo/maps", module + "/internal/demo/scene", module + "/internal/demo/player", module + "/internal/demo/progress", module + "/internal/demo/quickplay", module + "/internal/demo/wasm",
	module + "/internal/delta", module + "/internal/desync", module + "/internal/diff", module + "/internal/ending", module + "/internal/member",
	module + "/internal/fetch", module + "/internal/messaging",
	module + "/internal/pack", module + "/internal/peerlink", module + "/internal/run", module + "/internal/save", module + "/internal/servername",
	module + "/internal/sigclient", module + "/internal/sim", module + "/internal/tape", module + "/internal/wire",
}

func buildFlags() []string {
	flags := []string{"-trimpath", "-ldflags=-s -w"}
	for _, pattern := range coldPackages {
		flags = append(flags, "-gcflags="+pattern+"=-l")
	}
	return flags
}

// shrinking numbers what is done to the linker's output, so that a change empties the cache.
const shrinking = 4

// Build returns the game as its source is now.
func (b Builder) Build(ctx context.Context) (Game, error) {
	// Asked in Dir, whose go.mod may pick another toolchain than the one on PATH.
	toolchain, err := runGo(ctx, b.Dir, "env", "GOROOT", "GOVERSION", "GOEXPERIMENT", "GOWASM", "GOFIPS140")
	if err != nil {
		return Game{}, err
	}
	root, _, _ := strings.Cut(string(toolchain), "\n")
	var game Game
	if game.WasmExec, err = os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js")); err != nil {
		return Game{}, fmt.Errorf("this Go toolchain cannot build for browsers: %w", err)
	}
	if b.Quick {
		game.GzippedWasm, err = b.compile(ctx)
		return game, err
	}
	key, err := b.key(ctx, toolchain)
	if err != nil {
		return Game{}, err
	}
	cache := cache(b.CacheDir)
	game.GzippedWasm = cache.get(key)
	if game.GzippedWasm != nil {
		return game, nil
	}

	b.say("building the game for the browser; the first time can take a minute or two")
	began := time.Now()
	if game.GzippedWasm, err = b.compile(ctx); err != nil {
		return Game{}, err
	}
	b.say("built in %.0f s: %.1f MB gzipped", time.Since(began).Seconds(), float64(len(game.GzippedWasm))/1e6)
	// After an edit during the build, nobody knows which source it holds.
	if after, err := b.key(ctx, toolchain); err == nil && after == key && !cache.put(key, game.GzippedWasm) {
		b.say("it could not be kept in %s, so the next start will build it again", b.CacheDir)
	}
	return game, nil
}

func (b Builder) say(format string, args ...any) {
	if b.Say != nil {
		b.Say(fmt.Sprintf(format, args...))
	}
}

func (b Builder) compile(ctx context.Context) ([]byte, error) {
	dir, err := os.MkdirTemp("", "coopkit-wasm")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // only temporary files
	out := filepath.Join(dir, "game.wasm")
	if _, err := runGo(ctx, b.Dir, slices.Concat([]string{"build", "-o", out, b.tagsFlag()}, buildFlags(), []string{b.Package})...); err != nil {
		return nil, err
	}
	wasm, err := os.ReadFile(out)
	if err != nil {
		return nil, err
	}
	if b.Quick {
		return gzippedAt(gzip.NoCompression, wasm), nil
	}
	return gzipped(joinSegments(shortenBranches(wasm))), nil
}

func (b Builder) tagsFlag() string { return "-tags=" + strings.Join(b.Tags, ",") }

// listedPackage is what go list says of a package.
type listedPackage struct {
	ImportPath, Dir                     string
	GoFiles, SFiles, HFiles, EmbedFiles []string
	DefaultGODEBUG                      string
	// Module is nil for the standard library. Only a download has a Sum.
	Module *struct{ GoVersion, Sum string }
}

// key hashes all that goes into the build. It reads the files, since an edit
// can keep a file's size and time.
func (b Builder) key(ctx context.Context, toolchain []byte) (content.Hash, error) {
	listing, err := runGo(ctx, b.Dir, "list", "-deps", b.tagsFlag(),
		"-json=ImportPath,Dir,GoFiles,SFiles,HFiles,EmbedFiles,DefaultGODEBUG,Module", b.Package)
	if err != nil {
		return content.Hash{}, err
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %d\n", toolchain, buildFlags(), shrinking)
	for packages := json.NewDecoder(bytes.NewReader(listing)); packages.More(); {
		var p listedPackage
		if err := packages.Decode(&p); err != nil {
			return content.Hash{}, fmt.Errorf("go list: %w", err)
		}
		fmt.Fprintln(hash, p.ImportPath, p.DefaultGODEBUG, p.Module)
		if p.Module == nil || p.Module.Sum != "" {
			continue
		}
		for _, name := range slices.Concat(p.GoFiles, p.SFiles, p.HFiles, p.EmbedFiles) {
			data, err := os.ReadFile(filepath.Join(p.Dir, name))
			if err != nil {
				return content.Hash{}, err
			}
			fmt.Fprintf(hash, "%q %x\n", name, sha256.Sum256(data))
		}
	}
	return content.Hash(hash.Sum(nil)), nil
}

func runGo(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	// GOFLAGS must hold something, or what "go env -w" stored would count.
	cmd.Env = append(cmd.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0", "GO111MODULE=on", "GOWORK=off", "GOFLAGS=-buildvcs=false")
	cmd.WaitDelay = time.Second // a killed go command's compilers hold its pipes
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return out, fmt.Errorf("go %s: %w%s", args[0], err, strings.TrimRight("\n"+stderr.String(), "\n"))
	}
	return out, nil
}
