package coop

import (
	"encoding/hex"
	"fmt"
)

// PlayerKey names a player for good: it is the public half of an Ed25519 key. The zero
// value is a player who has proven none.
type PlayerKey [32]byte

// ParsePlayerKey reads what [PlayerKey.String] wrote.
func ParsePlayerKey(text string) (PlayerKey, error) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != len(PlayerKey{}) {
		return PlayerKey{}, fmt.Errorf("%.80q is no player's key, which is 64 hexadecimal digits", text)
	}
	return PlayerKey(raw), nil
}

// String returns the key in hexadecimal.
func (k PlayerKey) String() string { return hex.EncodeToString(k[:]) }
