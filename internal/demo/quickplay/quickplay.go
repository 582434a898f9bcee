// Package quickplay is what the demo's page and its queue command must agree on
// to meet each other in matchmaking.
package quickplay

import (
	"time"

	"github.com/coopkit/coopkit/coop"
)

// Countdown is the wait before a run, and after it.
const Countdown = 2 * time.Second

// Playlist is that of a match of so many players, with no bots.
func Playlist(players int) coop.Playlist {
	return coop.Playlist{Name: "queue", Players: players, MinPlayers: 2, Patience: 10 * time.Second, Timeout: 2 * time.Minute}
}

// SizeFor returns the smallest of 2, 4, 8 and 16 that leaves a party room for a
// stranger. Few sizes keep the searchers together.
func SizeFor(party int) int {
	size := 2
	for size <= party && size < 16 {
		size *= 2
	}
	return size
}
