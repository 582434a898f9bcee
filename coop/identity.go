package coop

import "github.com/coopkit/coopkit/lobby"

// Identity proves who a player is. A profile is one.
type Identity interface {
	Key() lobby.PlayerKey
	// Sign returns the Ed25519 signature of a host's challenge. It runs in the client's tick.
	Sign(challenge []byte) []byte
}
