package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/coopkit/coopkit/internal/durable"
)

// defaultStateDir gives --domain a folder, since a CA issues only a few certificates a week.
func (c *command) defaultStateDir() error {
	if c.StateDir != "" || c.ACME.Domain == "" {
		return nil
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return fmt.Errorf("--domain needs --state-dir to keep its certificate in, since %w", err)
	}
	c.StateDir = filepath.Join(dir, name)
	return nil
}

// openState makes the state folder, if one is named, and keeps a secret there if none was given.
func (c *command) openState(logger *slog.Logger) error {
	if c.StateDir == "" {
		return nil
	}
	err := os.MkdirAll(c.StateDir, 0o700)
	if err == nil && c.secret == nil {
		c.secret, err = keptSecret(filepath.Join(c.StateDir, "secret"))
	}
	if err != nil {
		return fmt.Errorf("--state-dir: %w", err)
	}
	logger.Info("keeping state", "dir", c.StateDir)
	return nil
}

// keptSecret makes the file if it is missing. It never replaces one, which would end every room.
func keptSecret(path string) ([]byte, error) {
	text, err := readSecretFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		text = []byte(rand.Text() + rand.Text() + "\n")
		err = durable.Replace(path, text)
	}
	if err != nil {
		return nil, err
	}
	return trimSecret(path, text)
}
