package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/cli"
)

// maxFile is the most that a set takes of one file.
const maxFile = 256 << 20

type hashCommand struct {
	Path string `arg:"" help:"A file, or a folder of content."`
}

// Help is the long form of the command's help.
func (hashCommand) Help() string {
	return "For a file, it prints the SHA-256 of the canonical form. For a folder, it prints a line for each " +
		"document and other file, and then the hash of the set, which is what players' games compare in the lobby. " +
		"Pictures, sounds and fonts stay out, and it says so on standard error."
}

// Run prints no hash unless all of the content is sound.
func (c hashCommand) Run(env cli.Env) error {
	info, err := os.Stat(c.Path)
	if err != nil {
		return err
	}
	var listing string
	switch {
	case info.IsDir():
		listing, err = hashFolder(c.Path, env.Stderr)
	case info.Mode()&(os.ModeNamedPipe|os.ModeDevice|os.ModeSocket) != 0: // these can block for ever
		err = fmt.Errorf("%s: a pipe, device or socket, not a file", c.Path)
	default:
		listing, err = hashFile(c.Path, env.Stderr)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(env.Stdout, listing)
	return err
}

func hashFile(path string, notes io.Writer) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // only read
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if err != nil {
		return "", err
	}
	var canonical []byte
	switch {
	case strings.EqualFold(filepath.Ext(path), ".json"):
		canonical, err = content.Canonical(path, data)
	case len(data) > maxFile:
		err = fmt.Errorf("%s: larger than %d MiB", path, maxFile>>20)
	default:
		canonical = content.CanonicalFile(path, data)
		noteBrokenJSON(notes, path, canonical)
	}
	if err != nil {
		return "", err
	}
	if content.IsMedia(path) {
		noteSkipped(notes, []string{path})
	}
	return content.Hash(sha256.Sum256(canonical)).String(), nil
}

func hashFolder(path string, notes io.Writer) (string, error) {
	folder := os.DirFS(path)
	if skipped, err := content.Skipped(folder); err == nil { // or FromFS fails too
		noteSkipped(notes, skipped)
	}
	set, err := content.FromFS(folder)
	if fault, ok := errors.AsType[*content.Error](err); ok {
		fault.File = filepath.Join(path, fault.File) // so that an editor can open it
	}
	if err != nil {
		return "", err
	}
	for _, name := range set.Files() {
		data, _ := set.Bytes(name)
		noteBrokenJSON(notes, filepath.Join(path, name), data)
	}
	var lines []string
	for _, name := range slices.Concat(set.Names(), set.Files()) {
		hash, _ := set.DocumentHash(name)
		lines = append(lines, fmt.Sprintf("%s  %s", hash, cli.Printable(name)))
	}
	return strings.Join(append(lines, set.Hash().String()), "\n"), nil
}

// noteBrokenJSON gives the fault of a file that looks meant as JSON, which a set keeps as text.
func noteBrokenJSON(notes io.Writer, path string, data []byte) {
	meant := strings.EqualFold(filepath.Ext(path), ".jsonc") || bytes.HasPrefix(data, []byte("{"))
	if !meant || !utf8.Valid(data) {
		return
	}
	if _, err := content.Canonical(path, data); err != nil {
		fmt.Fprintln(notes, "Not compared as JSON:", cli.Printable(err.Error()))
	}
}

func noteSkipped(notes io.Writer, files []string) {
	var media, others []string
	for _, file := range files {
		if content.IsMedia(file) {
			media = append(media, file)
		} else {
			others = append(others, file)
		}
	}
	if len(media) > 0 {
		fmt.Fprintf(notes, "Pictures, sounds and fonts are not compared: %s\n", someOf(media))
	}
	if len(others) > 0 {
		fmt.Fprintf(notes, "Backups, broken links and bad names are not compared: %s\n", someOf(others))
	}
}

func someOf(files []string) string {
	const most = 10
	if len(files) <= most {
		return cli.Printable(strings.Join(files, ", "))
	}
	return fmt.Sprintf("%s and %d more", someOf(files[:most]), len(files)-most)
}
