package load

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sort"
	"strings"
	"time"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/internal/bounded"
)

// An entry's file, and one being written, end in these. No other file is ever removed.
const entrySuffix, partSuffix = ".product", ".product-part"

// A part that is older than this was left by a process that died while writing it.
const longestWrite = time.Minute

// DiskCache returns a cache in a folder, which is made when first needed and which any number of
// processes may share. Past limit bytes (64 MiB for 0) it drops the entries that were used longest
// ago. Whatever goes wrong with the disk is a miss.
func DiskCache(folder string, limit int64) Cache {
	return diskCache{folder: filepath.Clean(folder), limit: cmp.Or(limit, defaultCacheLimit)}
}

type diskCache struct {
	folder string
	limit  int64
}

func (c diskCache) Get(key content.Hash) []byte {
	name := key.String() + entrySuffix
	entry, err := bounded.ReadFile(os.DirFS(c.folder), name, maxFile, errTooLarge)
	if err != nil {
		return nil
	}
	c.markUsed(name)
	return entry
}

// markUsed is for writes as well as reads, because the file system's own clock lags behind ours.
func (c diskCache) markUsed(name string) {
	now := time.Now()
	_ = os.Chtimes(filepath.Join(c.folder, name), now, now) // only orders what is dropped
}

// Put does not sync: an entry that a crash tears fails its checksum.
func (c diskCache) Put(key content.Hash, entry []byte) {
	if int64(len(entry)) > min(c.limit, maxFile) || os.MkdirAll(c.folder, 0o700) != nil {
		return
	}
	part, err := os.CreateTemp(c.folder, "*"+partSuffix)
	if err != nil {
		return
	}
	name := key.String() + entrySuffix
	_, err = part.Write(entry)
	if errors.Join(err, part.Close()) != nil || os.Rename(part.Name(), filepath.Join(c.folder, name)) != nil {
		_ = os.Remove(part.Name()) // or else a later trim does
	}
	c.markUsed(name)
	c.trim(name)
}

// trim spares the entry just written and writes under way. Abandoned parts go in their turn.
func (c diskCache) trim(written string) {
	listed, _ := os.ReadDir(c.folder) // what cannot be listed cannot be dropped
	var files []fs.FileInfo
	var size int64
	for _, entry := range listed {
		isPart := strings.HasSuffix(entry.Name(), partSuffix)
		if !isPart && !strings.HasSuffix(entry.Name(), entrySuffix) {
			continue
		}
		info, err := entry.Info()
		if err != nil || isPart && time.Since(info.ModTime()).Abs() < longestWrite {
			continue
		}
		size += info.Size()
		if entry.Name() != written {
			files = append(files, info)
		}
	}
	sort.SliceStable(files, func(i, j int) bool { return files[i].ModTime().Before(files[j].ModTime()) })
	for ; size > c.limit && len(files) > 0; files = files[1:] {
		_ = os.Remove(filepath.Join(c.folder, files[0].Name())) // another process may have been first
		size -= files[0].Size()
	}
}
