package main

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/coopkit/coopkit/internal/server/record"
)

// maxSecretFile catches a path that names something else, such as /dev/urandom.
const maxSecretFile = 4 << 10

type secretFlags struct {
	Secret     string `env:"SIGNALD_SECRET" placeholder:"TEXT" help:"Signs seat tokens and room records, so that rooms outlive a restart. At least 16 random bytes. Without one or --state-dir, rooms end with the process."`
	SecretFile string `env:"SIGNALD_SECRET_FILE" placeholder:"FILE" help:"Read the secret from this file, which keeps it out of the process list."`
}

// read returns the secret, or nil if none was given.
func (f secretFlags) read() ([]byte, error) { return readSecret("--secret", f.Secret, f.SecretFile) }

// readSecret reads a flag's text, or the file of its twin that ends in -file.
func readSecret(flag, text, file string) ([]byte, error) {
	secret := []byte(text)
	switch {
	case text == "" && file == "":
		return nil, nil
	case text != "" && file != "":
		return nil, fmt.Errorf("give %s or %[1]s-file, not both", flag)
	case file != "":
		var err error
		flag += "-file"
		if secret, err = readSecretFile(file); err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
	}
	return trimSecret(flag, secret)
}

// trimSecret names source in its error.
func trimSecret(source string, secret []byte) ([]byte, error) {
	// Editors and shells add a line end, which must not make it another secret.
	secret = bytes.TrimSpace(secret)
	if len(secret) < record.MinSecret {
		return nil, fmt.Errorf("%s gives %d bytes, and a secret needs at least %d: make one with `openssl rand -hex 32`", source, len(secret), record.MinSecret)
	}
	return secret, nil
}

func readSecretFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	secret, err := io.ReadAll(io.LimitReader(file, maxSecretFile+1))
	if len(secret) > maxSecretFile {
		return nil, fmt.Errorf("%s has over %d bytes", path, maxSecretFile)
	}
	return secret, err
}
