//go:build linux || darwin

package content_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
)

func TestFromFSDoesNotHangOnDisk(t *testing.T) {
	pipe := func(path string) error { return syscall.Mkfifo(path, 0o600) }
	linkTo := func(target string) func(string) error {
		return func(path string) error { return os.Symlink(target, path) }
	}
	huge := func(path string) error {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return err
		}
		return os.Truncate(path, 1<<32)
	}
	tests := []struct {
		name   string
		create func(path string) error
		want   string
	}{
		{"pipe.json", pipe, "a pipe, device or socket"},
		{"null.json", linkTo(os.DevNull), "a pipe, device or socket"},
		{"self.json", linkTo("self.json"), "too many levels of symbolic links"},
		{"up", linkTo(".."), "the link leads back"},
		{"huge.json", huge, "takes the content past its limit"},
		{"huge.csv", huge, "is larger than 256 MiB"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			root := t.TempDir()
			folder := filepath.Join(root, "data", "levels")
			require.NoError(t, os.MkdirAll(folder, 0o700))
			require.NoError(t, test.create(filepath.Join(folder, test.name)))
			withoutStat, err := fs.Sub(os.DirFS(root), "data")
			require.NoError(t, err)

			for _, fsys := range []fs.FS{os.DirFS(filepath.Dir(folder)), withoutStat} {
				_, err := content.FromFS(fsys)
				assert.ErrorContains(t, err, "levels/"+test.name+": "+test.want)
			}
		})
	}
}
