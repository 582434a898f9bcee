package load

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/coopkit/coopkit/content"
)

// A Cache stores entries by key, and may lose or damage any of them: each is checked when read.
// It must be safe for concurrent use. Neither side changes an entry once it has been passed.
type Cache interface {
	Get(key content.Hash) (entry []byte) // nil for a miss
	Put(key content.Hash, entry []byte)
}

// A Recipe is all that a derived product depends on.
type Recipe struct {
	Name    string   // of the producer
	Version int      // of its format: raise it whenever the same inputs would give other bytes
	Inputs  []string // the documents and files that it is made from
	Params  []byte   // anything else that it depends on
}

// Derive returns the product of a recipe: from the cache, or else from build, which is given
// the bytes of each of the recipe's inputs. What build finishes is cached even if the load is then
// cancelled. The caller owns the result, and cannot tell where it came from.
func (j *Job) Derive(recipe Recipe, build func(inputs [][]byte) ([]byte, error)) ([]byte, error) {
	if err := j.checkpoint(); err != nil {
		return nil, err
	}
	inputs := make([][]byte, len(recipe.Inputs))
	for i, name := range recipe.Inputs {
		var err error
		if inputs[i], err = j.Bytes(name); err != nil {
			return nil, err
		}
	}
	key := recipe.key(inputs)
	r := j.request
	cache := r.match.options.Cache
	result, err := j.share(flightKey{digest: key}, func() (any, error) {
		if cache != nil {
			if product, ok := unseal(key, cache.Get(key)); ok {
				r.match.locked(func() { r.counts.Reused = append(r.counts.Reused, recipe.Name) })
				return product, nil
			}
		}
		product, err := build(inputs)
		if err != nil {
			return nil, err
		}
		if cache != nil {
			cache.Put(key, seal(key, product))
		}
		r.match.locked(func() { r.counts.Built = append(r.counts.Built, recipe.Name) })
		return product, nil
	})
	if err != nil {
		return nil, fmt.Errorf("deriving %q: %w", recipe.Name, err)
	}
	product, _ := result.([]byte)
	return append([]byte{}, product...), nil
}

// key gives each part its length, so that no two recipes run together into one text.
func (r Recipe) key(inputs [][]byte) content.Hash {
	digest := sha256.New()
	write := func(part []byte) {
		digest.Write(binary.BigEndian.AppendUint64(nil, uint64(len(part))))
		digest.Write(part)
	}
	write([]byte(r.Name))
	write(binary.AppendVarint(nil, int64(r.Version)))
	write(r.Params)
	for i, input := range inputs {
		write([]byte(r.Inputs[i]))
		write(input)
	}
	return content.Hash(digest.Sum(nil))
}

// seal makes an entry: a checksum, then the product. The sum covers the key, so that an entry
// under another's name is a miss too.
func seal(key content.Hash, product []byte) []byte {
	return append(checksum(key, product), product...)
}

func unseal(key content.Hash, entry []byte) (product []byte, ok bool) {
	if len(entry) < sha256.Size {
		return nil, false
	}
	product = entry[sha256.Size:]
	return product, bytes.Equal(entry[:sha256.Size], checksum(key, product))
}

func checksum(key content.Hash, product []byte) []byte {
	digest := sha256.New()
	digest.Write(key[:])
	digest.Write(product)
	return digest.Sum(nil)
}
