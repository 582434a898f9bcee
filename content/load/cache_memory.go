package load

import (
	"cmp"
	"slices"
	"sync"

	"github.com/coopkit/coopkit/content"
)

const defaultCacheLimit = 64 << 20

// MemoryCache returns a cache that lasts as long as the process, which suits a browser and tests.
// Past limit bytes (64 MiB for 0) it drops the entries that were used longest ago.
func MemoryCache(limit int64) Cache {
	return &memoryCache{limit: cmp.Or(limit, defaultCacheLimit)}
}

type memoryCache struct {
	limit int64

	mu      sync.Mutex
	size    int64
	entries []memoryEntry // the latest used is last
}

type memoryEntry struct {
	key  content.Hash
	data []byte
}

func (c *memoryCache) Get(key content.Hash) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	data := c.take(key)
	if data != nil {
		c.keep(key, data)
	}
	return data
}

func (c *memoryCache) Put(key content.Hash, entry []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if int64(len(entry)) > c.limit {
		return
	}
	c.take(key)
	c.keep(key, entry)
	for c.size > c.limit {
		c.take(c.entries[0].key)
	}
}

func (c *memoryCache) keep(key content.Hash, data []byte) {
	c.entries = append(c.entries, memoryEntry{key, data})
	c.size += int64(len(data))
}

func (c *memoryCache) take(key content.Hash) []byte {
	i := slices.IndexFunc(c.entries, func(e memoryEntry) bool { return e.key == key })
	if i < 0 {
		return nil
	}
	data := c.entries[i].data
	c.entries = slices.Delete(c.entries, i, i+1)
	c.size -= int64(len(data))
	return data
}
