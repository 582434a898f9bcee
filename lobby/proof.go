package lobby

import (
	"crypto/ed25519"
	"encoding/binary"
)

// Challenge asks a guest whose [Hello] names a key to prove it.
type Challenge struct {
	Nonce [32]byte `cbor:"1,keyasint"`
}

// Proof answers a [Challenge].
type Proof struct {
	Signature []byte `cbor:"1,keyasint"`
	// Server is the name by which the guest has dialled the server.
	Server string `cbor:"30,keyasint,omitempty"`
}

// Keys is the host's word on who is who, sent again on each change. It leaves out the
// members who have no key.
type Keys struct {
	Members map[MemberID]Key `cbor:"1,keyasint"`
}

// proofDomain keeps a proof apart from all else that a player's key may sign.
const proofDomain = "coopkit seat proof 2\x00"

// Text returns what a guest signs. It names the server and the seat, so neither a host nor
// a server can use it anywhere else.
func (c Challenge) Text(server, game, room string, member MemberID) []byte {
	text := []byte(proofDomain)
	for _, field := range []string{server, game, room} {
		text = append(binary.AppendUvarint(text, uint64(len(field))), field...)
	}
	return append(binary.LittleEndian.AppendUint32(text, uint32(member)), c.Nonce[:]...)
}

// proves reports whether the holder of a key has signed a challenge's text.
func (p Proof) proves(key Key, text []byte) bool {
	return ed25519.Verify(key[:], text, p.Signature)
}
