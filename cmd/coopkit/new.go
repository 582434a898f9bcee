package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/internal/starter"
	"github.com/coopkit/coopkit/signal"
)

const kitModule = "github.com/coopkit/coopkit"

type newCommand struct {
	Dir    string `arg:"" help:"The folder to make. One that exists must be empty."`
	Module string `placeholder:"PATH" help:"The game's module path. The default is example.com/ and the folder's name."`
	Kit    string `placeholder:"DIR" help:"A checkout of the kit, to use in place of a published version."`
}

// Validate finds wrong usage.
func (c *newCommand) Validate() error {
	if err := module.CheckImportPath(c.Module); c.Module != "" && err != nil {
		return fmt.Errorf("--module: %w", err)
	}
	return nil
}

// Run leaves either a game that builds, or nothing.
func (c *newCommand) Run(ctx context.Context, env cli.Env) error {
	dir, err := filepath.Abs(c.Dir)
	if err != nil {
		return err
	}
	name := gameName(filepath.Base(dir))
	files, err := starter.Files(name)
	if err != nil {
		return err
	}
	checkout, err := c.checkout()
	if err != nil {
		return err
	}
	files["go.mod"] = goMod(cmp.Or(c.Module, "example.com/"+name), checkout)
	if checkout != "" {
		// With the checkout's own checksums, what it has downloaded needs no network.
		if files["go.sum"], err = os.ReadFile(filepath.Join(checkout, "go.sum")); err != nil {
			return err
		}
	}
	undo, err := claimFolder(dir)
	if err != nil {
		return err
	}
	err = writeFiles(dir, files)
	if err == nil {
		err = fetchKit(ctx, dir, checkout)
	}
	if err != nil {
		return errors.Join(err, undo())
	}
	fmt.Fprintf(env.Stdout, "Made a game in %s. In that folder, play it with:\n\n    coopkit dev\n", cli.Printable(c.Dir))
	return nil
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9]+`)

// gameName returns a folder's name as one that suits a module's path, a string in Go, and a page's title.
func gameName(folder string) string {
	name := unsafeInName.ReplaceAllString(strings.ToLower(folder), "-")
	name = strings.Trim(name[:min(len(name), signal.MaxGame)], "-")
	if name == "" || module.CheckImportPath("example.com/"+name) != nil { // Windows keeps some, such as "aux"
		return "game"
	}
	return name
}

// checkout returns the folder of --kit, or of the checkout that this program was built in, or "".
func (c *newCommand) checkout() (string, error) {
	if c.Kit == "" {
		_, source, _, _ := runtime.Caller(0)
		own := filepath.Join(filepath.Dir(source), "..", "..")
		if downloaded := strings.Contains(source, "@v"); downloaded || !filepath.IsAbs(source) || !isKit(own) {
			return "", nil
		}
		return own, nil
	}
	if !isKit(c.Kit) {
		return "", fmt.Errorf("--kit: %s has no go.mod of %s", c.Kit, kitModule)
	}
	return filepath.Abs(c.Kit)
}

func isKit(dir string) bool {
	text, _ := os.ReadFile(filepath.Join(dir, "go.mod")) // a folder without one has no module path
	return modfile.ModulePath(text) == kitModule
}

func goMod(path, checkout string) []byte {
	text := fmt.Appendf(nil, "module %s\n\ngo 1.26.0\n", path)
	if checkout != "" {
		text = fmt.Appendf(text, "\nreplace %s => %s\n", kitModule, modfile.AutoQuote(checkout))
	}
	return text
}

// fetchKit asks for this program's own version, whose page and workbench go with it.
func fetchKit(ctx context.Context, dir, checkout string) error {
	if checkout == "" {
		version := "latest"
		if info, ok := debug.ReadBuildInfo(); ok && module.Check(kitModule, info.Main.Version) == nil && !strings.Contains(info.Main.Version, "+") {
			version = info.Main.Version
		}
		if err := runGo(ctx, dir, "get", kitModule+"@"+version); err != nil {
			return fmt.Errorf("%w\nTo use a checkout of the kit in its place, give --kit DIR", err)
		}
	}
	return runGo(ctx, dir, "mod", "tidy")
}

func runGo(ctx context.Context, dir string, args ...string) error {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go %s: %w", strings.Join(args, " "), cmp.Or(ctx.Err(), fmt.Errorf("%w\n%s", err, strings.TrimSpace(string(out)))))
	}
	return nil
}

// claimFolder makes a folder, or finds it empty. Undo leaves it as it was.
func claimFolder(dir string) (undo func() error, err error) {
	entries, err := os.ReadDir(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return func() error { return os.RemoveAll(dir) }, os.MkdirAll(dir, 0o755)
	case err != nil:
		return nil, err
	case len(entries) > 0:
		return nil, fmt.Errorf("%s is not empty: it has %s. Name a new folder", dir, entries[0].Name())
	}
	return func() error {
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
		return err
	}, nil
}

func writeFiles(dir string, files map[string][]byte) error {
	for name, data := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
