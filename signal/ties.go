package signal

import (
	"cmp"
	"crypto/ed25519"
	"encoding/binary"
	"slices"
	"sort"
)

// MaxTies is the most friends and blocks that [Ties] hold together.
const MaxTies = 1024

// Ties are whom a player has blocked, for matchmaking, and who its friends are, for the list of
// public rooms. The server shows them to nobody. As a message they replace the sender's.
type Ties struct {
	Key [32]byte `cbor:"1,keyasint"`
	// Blocked are never matched with the player.
	Blocked Tags `cbor:"2,keyasint,omitempty"`
	// Friends may see it in a public room, if they have it as a friend too. They count only with a Proof.
	Friends Tags `cbor:"3,keyasint,omitempty"`
	// Proof is the key's signature of [Ties.Text]. Server is the name by which the player has dialled
	// the server. Friends see each other only under one name, so another server cannot use the proof.
	Server string `cbor:"4,keyasint,omitempty"`
	Proof  []byte `cbor:"5,keyasint,omitempty"`
}

// Text returns what the player signs.
func (t *Ties) Text(game string) []byte {
	text := binary.AppendUvarint([]byte("coopkit friends 1\x00"), uint64(len(game)))
	return append(append(text, game...), t.Server...)
}

// Proven reports whether the key's holder has signed.
func (t *Ties) Proven(game string) bool { return ed25519.Verify(t.Key[:], t.Text(game), t.Proof) }

// check passes nil, which is a player with no key.
func (t *Ties) check() error {
	if t == nil {
		return nil
	}
	if !t.Blocked.sound() || !t.Friends.sound() || t.Blocked.Len()+t.Friends.Len() > MaxTies {
		return malformed("its friends or blocks are too many, or out of order")
	}
	for _, tags := range []*Tags{&t.Blocked, &t.Friends} {
		if len(*tags) == 0 {
			*tags = nil
		}
	}
	return cmp.Or(checkString("server name", t.Server, MaxText), checkBytes("proof", &t.Proof, ed25519.SignatureSize))
}

// Tag stands for a player's key: it is the first eight bytes. Zero is a player with none.
type Tag uint64

const tagSize = 8

// TagOf returns that of a key.
func TagOf(key [32]byte) Tag { return Tag(binary.BigEndian.Uint64(key[:])) }

// Tags is a set of them: the bytes of each, in rising order.
type Tags []byte

// NewTags makes one.
func NewTags(tags []Tag) Tags {
	sorted := slices.Clone(tags)
	sort.Slice(sorted, func(i, j int) bool { return sorted[i] < sorted[j] })
	var data []byte
	for i, tag := range sorted {
		if i == 0 || tag != sorted[i-1] {
			data = binary.BigEndian.AppendUint64(data, uint64(tag))
		}
	}
	return data
}

// Len counts the tags.
func (t Tags) Len() int { return len(t) / tagSize }

// At returns one below Len.
func (t Tags) At(i int) Tag { return Tag(binary.BigEndian.Uint64(t[i*tagSize:])) }

// Has reports whether the set holds a tag.
func (t Tags) Has(tag Tag) bool {
	_, found := sort.Find(t.Len(), func(i int) int { return cmp.Compare(tag, t.At(i)) })
	return found
}

func (t Tags) sound() bool {
	for i := 1; i < t.Len(); i++ {
		if t.At(i-1) >= t.At(i) {
			return false
		}
	}
	return len(t)%tagSize == 0
}
