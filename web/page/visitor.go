//go:build !coopkit_dev

package page

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/hex"

	"github.com/coopkit/coopkit/coop"
)

// storage is what a browser keeps of one game between visits. Where it may keep nothing, each value is empty.
type storage interface {
	get(key item) string
	set(key item, value string)
}

// item names a stored value. docs/reference/formats.md lists them.
type item string

const (
	itemName item = "name"
	itemSeed item = "seed"
	// itemHosted is the code of the last room that the player hosted.
	itemHosted item = "hosted"
)

// identity takes no lock, unlike a profile, so any number of tabs can have it.
type identity ed25519.PrivateKey

// identityIn returns the stored one, or stores a new one.
func identityIn(s storage) identity {
	seed, err := hex.DecodeString(s.get(itemSeed))
	if err != nil || len(seed) != ed25519.SeedSize {
		seed = make([]byte, ed25519.SeedSize)
		_, _ = rand.Read(seed) // it never fails
		s.set(itemSeed, hex.EncodeToString(seed))
	}
	return identity(ed25519.NewKeyFromSeed(seed))
}

func (i identity) Key() coop.PlayerKey { return coop.PlayerKey(i[ed25519.SeedSize:]) }

func (i identity) Sign(challenge []byte) []byte {
	return ed25519.Sign(ed25519.PrivateKey(i), challenge)
}
