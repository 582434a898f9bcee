package fetch

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/internal/wire"
)

type quiet struct{}

func (quiet) Go(work func())              { work() }
func (quiet) Offered([]content.File, int) {}
func (quiet) Fetching(int, int)           {}
func (quiet) Fetched(int, int)            {}

// fetchFrom answers each request with the next reply.
func fetchFrom(hash content.Hash, cache load.Cache, replies ...[]byte) (*content.Set, error) {
	f := Fetcher{Owner: quiet{}, Cache: cache, Limit: 1 << 20}
	for range 2*len(replies) + 1 {
		set, request, err := f.Want(hash, nil)
		if set != nil || err != nil {
			return set, err
		}
		f.Accept()
		if request != nil && len(replies) > 0 {
			f.Receive(replies[0])
			replies = replies[1:]
		}
	}
	return nil, nil
}

func sample(t testing.TB) (set *content.Set, listing, files []byte) {
	set, err := content.FromBytes(map[string][]byte{"a": []byte(`{"b": 1}`), "c/d": []byte(`[]`)})
	require.NoError(t, err)
	return set, Reply(wire.Fetch{Number: 1}, set), Reply(wire.Fetch{Number: 2, Files: []byte{3}}, set)
}

func TestADamagedCacheIsAMiss(t *testing.T) {
	want, listing, files := sample(t)
	cache := load.MemoryCache(0)
	for _, f := range want.Listing() {
		cache.Put(f.Hash, []byte("rot"))
	}
	got, err := fetchFrom(want.Hash(), cache, listing, files)
	require.NoError(t, err)
	assert.Equal(t, want.Hash(), got.Hash())
}

func FuzzReplies(f *testing.F) {
	want, listing, files := sample(f)
	f.Add(listing, files)
	f.Fuzz(func(t *testing.T, listing, files []byte) {
		if got, _ := fetchFrom(want.Hash(), load.MemoryCache(0), listing, files); got != nil {
			assert.Equal(t, want.Listing(), got.WithMedia(nil).Listing())
		}
	})
}
