package dedicated

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/coopkit/coopkit/internal/durable"
	"github.com/coopkit/coopkit/signal"
)

// SecretIn returns the HostOptions.Secret that a file holds. If there is no such file, it makes one.
func SecretIn(path string) (string, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return newSecret(path)
	}
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // it was only read
	data, err := io.ReadAll(io.LimitReader(file, 4*signal.MaxPassword))
	if err != nil {
		return "", err
	}
	// An editor may have added to either end.
	secret := strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))
	if secret == "" || strings.ContainsFunc(secret, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", fmt.Errorf("%s does not hold a secret, which is one line of ASCII; without the file the room gets a new code", path)
	}
	return secret, nil
}

func newSecret(path string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	secret := rand.Text()
	return secret, durable.Replace(path, []byte(secret+"\n"))
}
