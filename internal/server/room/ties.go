package room

import (
	"github.com/coopkit/coopkit/internal/server/board"
	"github.com/coopkit/coopkit/internal/server/match"
	"github.com/coopkit/coopkit/signal"
)

// ties are a member's blocks and friends. They are in no roster and no record, which the
// other members could read, so each connection brings them anew.
type ties struct {
	blocks match.Member
	// presence is nil unless the member lets its friends see it.
	presence *board.Presence
}

// tiesOf takes nil for a player with no key. Blocks need no proof, since a false key
// changes only whom its sender meets.
func (r *room) tiesOf(m *signal.Ties) (t ties) {
	if m == nil {
		return t
	}
	t.blocks = match.Member{Tag: signal.TagOf(m.Key), Blocked: m.Blocked}
	if len(m.Friends) > 0 && m.Proven(r.key.Game) {
		t.presence = &board.Presence{Key: m.Key, Server: m.Server, Friends: m.Friends}
	}
	return t
}

func (ss seats) blocks() []match.Member {
	members := make([]match.Member, len(ss))
	for i, s := range ss {
		members[i] = s.ties.blocks
	}
	return members
}

func (ss seats) present() (present []board.Presence) {
	for _, s := range ss {
		if s.connected() && s.ties.presence != nil {
			present = append(present, *s.ties.presence)
		}
	}
	return present
}
