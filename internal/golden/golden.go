// Package golden keeps what a release wrote, so that tests can show that later ones read it.
package golden

import (
	"encoding/hex"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var adopt = flag.Bool("adopt", false, "write the golden files that are missing")

// Messages returns those of a file, which has a line of hexadecimal for each. With -adopt a
// file that is missing gets what today makes. One that exists is never written.
func Messages(t *testing.T, path string, today func() [][]byte) (messages [][]byte) {
	t.Helper()
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && *adopt {
		for _, m := range today() {
			text = append(hex.AppendEncode(text, m), '\n')
		}
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, text, 0o644))
	}
	require.NoError(t, err)
	for line := range strings.FieldsSeq(string(text)) {
		m, err := hex.DecodeString(line)
		require.NoError(t, err, path)
		messages = append(messages, m)
	}
	require.NotEmpty(t, messages, path)
	return messages
}

// Values shows that each value is still read from its line of a file, and written as that.
func Values[T any](t *testing.T, path string, marshal func(any) ([]byte, error), unmarshal func([]byte, any) error, values []T) {
	t.Helper()
	var today [][]byte
	for _, value := range values {
		data, err := marshal(&value)
		require.NoError(t, err)
		today = append(today, data)
	}
	stored := Messages(t, path, func() [][]byte { return today })
	require.Equal(t, stored, today)
	for i, data := range stored {
		var read T
		require.NoError(t, unmarshal(data, &read))
		require.Equal(t, values[i], read)
	}
}
