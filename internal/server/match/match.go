// Package match is the rules of matchmaking as a pure state machine: tickets and
// the time go in, and matches come out. It knows nothing of rooms or players.
package match

import (
	"cmp"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// ID is the caller's name for a ticket or an opening.
type ID = [16]byte

// Pool is the tickets that may meet.
type Pool struct {
	// Key names it. Pools with the same key have the same playlist.
	Key string
	// Playlist has passed [signal.Playlist.Check].
	Playlist signal.Playlist
}

func (p *Pool) teamSize() int { return int(p.Playlist.Players / p.Playlist.Teams) }

func (p *Pool) patience() time.Duration {
	return time.Duration(p.Playlist.PatienceMs) * time.Millisecond
}

// window returns how far from its own skill a ticket looks.
func (p *Pool) window(waited time.Duration) int {
	const widest = 1 << 30 // so that it fits an int anywhere
	return int(min(widest, int64(p.Playlist.SkillWindow)+int64(p.Playlist.SkillGrowth)*max(0, waited.Milliseconds())/1000))
}

// Ticket is a party that looks for a match.
type Ticket struct {
	Pool Pool
	// Players is from 1 to the size of a team.
	Players, Skill int
	Since          time.Duration
	// Shuns is an opening that the party has just left.
	Shuns   ID
	Members []Member
}

// Opening is a run under way that takes more players.
type Opening struct {
	Pool Pool
	// Free counts the open slots of each team, and none is above its size.
	Free    [signal.MaxMembers]uint8
	Skill   int
	Since   time.Duration
	Members []Member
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
	free  *[signal.MaxMembers]uint8 // nil for a ticket

	members []Member
	// blocks says that one of the members has any.
	blocks bool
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
