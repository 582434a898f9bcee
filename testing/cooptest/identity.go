package cooptest

import (
	"crypto/ed25519"
	"crypto/sha256"

	"github.com/coopkit/coopkit/coop"
)

// NewIdentity returns an identity that follows from a name, and so is no secret.
func NewIdentity(name string) coop.Identity {
	seed := sha256.Sum256([]byte(name))
	return identity(ed25519.NewKeyFromSeed(seed[:]))
}

type identity ed25519.PrivateKey

func (i identity) Key() coop.PlayerKey { return coop.PlayerKey(i[ed25519.SeedSize:]) }

func (i identity) Sign(challenge []byte) []byte {
	return ed25519.Sign(ed25519.PrivateKey(i), challenge)
}
