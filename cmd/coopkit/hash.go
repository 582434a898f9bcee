package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/cli"
)

type hashCommand struct {
	Path string `arg:"" help:"A JSON file, or a folder of them."`
}

// Help is the long form of the command's help.
func (hashCommand) Help() string {
	return "For a file, it prints the SHA-256 of the canonical form. For a folder, it prints a line for each " +
		"document and then the hash of the set, which is what players' games compare in the lobby."
}

// Run prints nothing unless all of the content is sound.
func (c hashCommand) Run(env cli.Env) error {
	info, err := os.Stat(c.Path)
	if err != nil {
		return err
	}
	var listing string
	switch {
	case info.IsDir():
		listing, err = hashFolder(c.Path)
	case info.Mode()&(os.ModeNamedPipe|os.ModeDevice|os.ModeSocket) != 0: // these can block for ever
		err = fmt.Errorf("%s: a pipe, device or socket, not a file", c.Path)
	default:
		listing, err = hashFile(c.Path)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(env.Stdout, listing)
	return err
}

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // only read
	data, err := io.ReadAll(io.LimitReader(file, content.MaxBytes+1))
	if err != nil {
		return "", err
	}
	canonical, err := content.Canonical(path, data)
	if err != nil {
		return "", err
	}
	return content.Hash(sha256.Sum256(canonical)).String(), nil
}

func hashFolder(path string) (string, error) {
	set, err := content.FromFS(os.DirFS(path))
	if fault, ok := errors.AsType[*content.Error](err); ok {
		fault.File = filepath.Join(path, fault.File) // so that an editor can open it
	}
	if err != nil {
		return "", err
	}
	var lines []string
	for _, name := range set.Names() {
		hash, _ := set.DocumentHash(name)
		lines = append(lines, fmt.Sprintf("%s  %s", hash, cli.Printable(name)))
	}
	return strings.Join(append(lines, set.Hash().String()), "\n"), nil
}
