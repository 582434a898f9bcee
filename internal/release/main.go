// Release builds an archive of the programs for each system. Run it in the checkout's root:
//
//	go run ./internal/release
package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/coopkit/coopkit/internal/cli"
)

func main() {
	cli.Main("release", "Build the release archives, whose programs need neither Go nor the source.", &command{})
}

type command struct {
	Out    string   `default:"dist" placeholder:"DIR" help:"Where to write the archives and SHA256SUMS (default ${default})."`
	Target []string `default:"linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64" placeholder:"OS/ARCH" help:"The systems to build for (default ${default})."`
}

// Run embeds the browser game, and then builds and packs for each target.
func (c *command) Run(ctx context.Context, env cli.Env) error {
	goCommand := func(variables []string, args ...string) error {
		cmd := exec.CommandContext(ctx, "go", args...)
		cmd.Env, cmd.Stderr = append(cmd.Environ(), variables...), env.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("go %s: %w", args[0], err)
		}
		return nil
	}
	if err := goCommand(nil, "generate", "./internal/demo/site"); err != nil {
		return err
	}
	stage, err := os.MkdirTemp("", "coopkit-release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage) //nolint:errcheck // only temporary files
	var sums []byte
	for _, target := range c.Target {
		system, arch, _ := strings.Cut(target, "/")
		name := "coopkit_" + system + "_" + arch
		dir := filepath.Join(stage, name, name)
		err := goCommand([]string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + arch},
			"build", "-tags=release", "-trimpath", "-ldflags=-s", "-o", dir+string(filepath.Separator), "./cmd/signald", "./cmd/coopdemo", "./cmd/coopkit")
		if err != nil {
			return err
		}
		name, data, err := pack(dir, system == "windows")
		if err == nil {
			err = c.write(name, data)
		}
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), name)
		fmt.Fprintln(env.Stdout, filepath.Join(c.Out, name))
	}
	return c.write("SHA256SUMS", sums)
}

func (c *command) write(name string, data []byte) error {
	if err := os.MkdirAll(c.Out, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(c.Out, name), data, 0o644)
}
