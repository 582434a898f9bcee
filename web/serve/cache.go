package serve

import (
	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
)

// cache is a folder of gzipped builds, which several processes may share. The
// empty name is a cache that keeps nothing.
type cache string

const cacheBytes = 32 << 20

func (c cache) disk() load.Cache { return load.DiskCache(string(c), cacheBytes) }

// get is nil for a build that is missing or damaged.
func (c cache) get(key content.Hash) []byte {
	if c == "" {
		return nil
	}
	data := c.disk().Get(key)
	if _, err := gunzip(data); err != nil {
		return nil
	}
	return data
}

// put reports whether all went well.
func (c cache) put(key content.Hash, data []byte) bool {
	if c == "" {
		return true
	}
	c.disk().Put(key, data)
	return c.disk().Get(key) != nil
}
