package match

import (
	"slices"

	"github.com/coopkit/coopkit/signal"
)

// lineupSteps bounds the search for one ticket's teams. Parties of one size are
// alike to it, so only odd mixes in large matches come near.
const lineupSteps = 200

// lineup fits whole parties into teams around one ticket. Of the fullest ways it
// finds, it keeps the one with the oldest parties.
type lineup struct {
	teams, teamSize int
	// candidates are the oldest first.
	candidates []ref
	// most is how many players there are, or a full match if that is fewer.
	most, steps int
	// wary says that blocks may keep some of the candidates apart.
	wary bool

	loads         [signal.MaxMembers]int
	trying, best  []placed
	players, full int
}

type placed struct {
	ref
	team int
}

// build leaves the ticket and its companions in best, and their number in full.
func (l *lineup) build(t *entry) {
	*l = lineup{
		teams: int(t.pool.Playlist.Teams), teamSize: t.pool.teamSize(), most: t.size, steps: lineupSteps, wary: t.pool.blockers > 0,
		candidates: l.candidates, trying: l.trying[:0], best: l.best, // their arrays are used again
	}
	for _, c := range l.candidates {
		l.most += c.size
	}
	l.most = min(l.most, l.teams*l.teamSize)
	l.place(t.ref(), 0, 0)
}

// place puts a party on a team, tries the candidates from next on, and reports
// whether the search is over.
func (l *lineup) place(party ref, team, next int) (over bool) {
	l.trying = append(l.trying, placed{party, team})
	l.loads[team] += party.size
	l.players += party.size
	if l.players > l.full {
		l.best, l.full = append(l.best[:0], l.trying...), l.players
	}
	l.steps--
	over = l.full == l.most || l.steps == 0 || l.extend(next)
	l.trying = l.trying[:len(l.trying)-1]
	l.loads[team] -= party.size
	l.players -= party.size
	return over
}

func (l *lineup) extend(next int) (over bool) {
	var tried [signal.MaxMembers + 1]bool // a younger party of the same size would fit no better
	for i := next; i < len(l.candidates); i++ {
		c := l.candidates[i]
		if tried[c.size] || l.wary && slices.ContainsFunc(l.trying, func(p placed) bool { return keptApart(p.entry, c.entry) }) {
			continue
		}
		tried[c.size] = !l.wary
		// The emptiest team first, so that a match that is not full is even.
		for load := 0; load+c.size <= l.teamSize; load++ {
			if team := slices.Index(l.loads[:l.teams], load); team >= 0 && l.place(c, team, i+1) {
				return true
			}
		}
	}
	return false
}

// playable reports whether a ticket that has run out of patience settles for best.
func (l *lineup) playable(p *signal.Playlist) bool {
	manned := 0
	for _, party := range l.best {
		manned |= 1 << party.team
	}
	return l.full >= int(p.MinPlayers) && (p.Bots || manned == 1<<l.teams-1)
}
