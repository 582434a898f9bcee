package match

// lineupSteps bounds the search for one ticket's teams. Parties of one size are
// alike to it, so only odd mixes in large matches come near.
const lineupSteps = 200

// lineup fits whole parties into teams around one ticket. Of the fullest ways it
// finds, it keeps the one with the oldest parties.
type lineup struct {
	playlist *Playlist
	// candidates are the oldest first.
	candidates []ref
	// most is how many players there are, or a full match if that is fewer.
	most, steps int

	loads         [MaxPlayers]int
	trying, best  []placed
	players, full int
}

type placed struct {
	ref
	team int
}

// build leaves the ticket and its companions in best, and their number in full.
func (l *lineup) build(t *entry) {
	l.playlist, l.steps, l.most = &t.pool.Playlist, lineupSteps, t.size
	for _, c := range l.candidates {
		l.most += c.size
	}
	l.most = min(l.most, l.playlist.players())
	l.loads, l.trying, l.players, l.full = [MaxPlayers]int{}, l.trying[:0], 0, 0
	l.place(t.ref(), 0, 0)
}

// place puts a party on a team, tries the candidates from next on, and reports
// whether the search is over.
func (l *lineup) place(party ref, team, next int) (over bool) {
	l.trying = append(l.trying, placed{party, team})
	l.loads[team] += party.size
	if l.players += party.size; l.players > l.full {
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
	var tried [MaxPlayers + 1]bool // a younger party of the same size would fit no better
	for i := next; i < len(l.candidates); i++ {
		c := l.candidates[i]
		if tried[c.size] {
			continue
		}
		tried[c.size] = true
		// The emptiest team first, so that a match that is not full is even.
		for load := 0; load+c.size <= l.playlist.TeamSize; load++ {
			if team := l.teamWith(load); team >= 0 && l.place(c, team, i+1) {
				return true
			}
		}
	}
	return false
}

func (l *lineup) teamWith(load int) int {
	for team, has := range l.loads[:l.playlist.Teams] {
		if has == load {
			return team
		}
	}
	return -1
}

// playable reports whether a ticket that has run out of patience settles for best.
func (l *lineup) playable() bool {
	manned := 0
	for _, p := range l.best {
		manned |= 1 << p.team
	}
	return l.full >= l.playlist.MinPlayers && (l.playlist.Bots || manned == 1<<l.playlist.Teams-1)
}
