// Package match is the rules of matchmaking as a pure state machine: tickets and
// the time go in, and matches come out. It knows nothing of rooms or players.
package match

import (
	"cmp"
	"time"
)

// MaxPlayers is the size of the largest match.
const MaxPlayers = 16

// ID is the caller's name for a ticket or an opening.
type ID [16]byte

// Pool is all that must be equal for two tickets to meet.
type Pool struct {
	Game, Fingerprint, Region string
	Playlist                  Playlist
}

// Playlist is a kind of match. Teams and TeamSize are at least 1, and their product
// is at most [MaxPlayers].
type Playlist struct {
	// Name tells apart playlists that have the same rules.
	Name            string
	Teams, TeamSize int
	// After Patience a ticket settles for MinPlayers, and needs somebody on every
	// team unless there are Bots.
	Patience   time.Duration
	MinPlayers int
	Bots       bool
	// Window is how far from its own skill a ticket looks at first, and Growth how
	// much further with each second.
	Window, Growth int
}

func (p *Playlist) players() int { return p.Teams * p.TeamSize }

func (p *Playlist) window(waited time.Duration) int {
	const widest = 1 << 30 // so that it fits an int anywhere
	return int(min(widest, int64(p.Window)+int64(p.Growth)*max(0, waited.Milliseconds())/1000))
}

// Ticket is a party that looks for a match.
type Ticket struct {
	Pool Pool
	// Players is from 1 to the playlist's TeamSize.
	Players, Skill int
	Since          time.Duration
	// Shuns is an opening that the party has just left.
	Shuns ID
}

// Opening is a run under way that takes more players.
type Opening struct {
	Pool Pool
	// Free counts the open slots of each team, and none is above TeamSize.
	Free  [MaxPlayers]uint8
	Skill int
	Since time.Duration
}

// Place is a ticket's part in a match.
type Place struct {
	Ticket ID
	Team   int
}

// Match is tickets that play together, and have left the queue.
type Match struct {
	// Places are the oldest first.
	Places []Place
	// Running says that they fill Opening, and start no run of their own.
	Running bool
	Opening ID
}

// Progress says how many players a ticket could play with so far, its own among them.
type Progress struct {
	Ticket ID
	Found  int
}

// entry is a ticket or an opening in the queue.
type entry struct {
	id   ID
	pool *pool // nil once it has left the queue
	age  age
	// size is a ticket's players, or the largest party that an opening takes.
	size, skill int

	found int
	shuns ID
	free  *[MaxPlayers]uint8 // nil for a ticket
}

// age orders entries. No two have the same.
type age struct {
	since  time.Duration
	serial uint64
}

// ref repeats an entry's age and size, so that a ticket touches only the entries
// that it is matched with.
type ref struct {
	age
	size int
	*entry
}

func older(a, b ref) int {
	if a.since != b.since {
		return cmp.Compare(a.since, b.since)
	}
	return cmp.Compare(a.serial, b.serial)
}

func (e *entry) ref() ref { return ref{e.age, e.size, e} }
