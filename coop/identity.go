package coop

import (
	"encoding/hex"
	"fmt"

	"github.com/coopkit/coopkit/internal/sigclient"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/signal"
)

// Identity proves who a player is. A profile is one.
//
// The player proves its key on every new link by signing the host's challenge, which takes one more
// round trip. A guest fails with [ReasonRemoved], before Admit is asked, if its proof is bad or was
// made for another server. It also fails so, and loses its seat, if it comes back with no key or
// another than it proved there, even to a new host.
type Identity interface {
	// Key is read once for each seat. With the zero key the player has no identity there.
	Key() PlayerKey
	// Sign returns the Ed25519 signature of a host's challenge. It runs in the client's tick.
	Sign(challenge []byte) []byte
}

// PlayerKey names a player for good: it is the 32 bytes of the public half of an Ed25519 key.
// The zero value is a player who has proven none. Its String is in hexadecimal.
type PlayerKey = lobby.Key

// ParsePlayerKey reads what a key's String wrote.
func ParsePlayerKey(text string) (PlayerKey, error) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != len(PlayerKey{}) {
		return PlayerKey{}, fmt.Errorf("%.80q is no player's key, which is 64 hexadecimal digits", text)
	}
	return PlayerKey(raw), nil
}

// Token is the secret that takes a seat back. It is one line of plain text, to
// store where a restarted program or a reloaded page finds it.
//
// It works from any address, also in a full or locked room, and outlives a restart of the server.
// Its form is seat1.CODE.SECRET. After a run ends, or any player is kicked or turned away, [Seated]
// gives a longer one, seat2.CODE.RECORD.SECRET, of at most 11 KiB.
//
//   - If two programs hold one token, the newer wins. The older fails with [ReasonRemoved] and
//     [signal.Replaced].
//   - The token of a player who left, was kicked or outstayed the grace fails with [ReasonRoom] and
//     [signal.UnknownSeat]. After a kick the message is the host's reason.
//   - The token of a room that has ended fails with ReasonRoom and [signal.RoomEnded]. A run lives
//     in its players' programs, and ends with the last of them.
type Token string

// Code returns the code of the token's room, or "" if it is not a token.
func (t Token) Code() signal.Code { return sigclient.ParseStored(string(t)).Code }
