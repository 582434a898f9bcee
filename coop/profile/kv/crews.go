package kv

import (
	"slices"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/internal/wire"
)

// maxInvitations is the most that wait for one player.
const maxInvitations = 32

func crewKey(id profile.CrewID) string { return crewPrefix + string(id[:]) }

func (r *rows) crew(id profile.CrewID) (c profile.Crew) {
	r.read(crewKey(id), func(v *wire.Reader) {
		for c.ID, c.Name = id, v.Text(); len(v.Rest) > 0; {
			var m profile.CrewMember
			v.Fill(m.Player[:])
			m.Rank = profile.CrewRank(v.Uint())
			c.Roster = append(c.Roster, m)
		}
	})
	return c
}

// crewWith returns a crew that a player's own rows point to.
func (r *rows) crewWith(id profile.CrewID, player coop.PlayerKey) profile.Crew {
	c := r.crew(id)
	if c.Rank(player) == profile.NoRank {
		r.damaged(crewKey(id))
	}
	return c
}

func (r *rows) crewOf(player coop.PlayerKey) (id profile.CrewID, crewed bool) {
	crewed = r.read(keyOf(player, crewRow, ""), func(v *wire.Reader) { v.Fill(id[:]) })
	return id, crewed
}

func (r *rows) invitations(player coop.PlayerKey) (ids []profile.CrewID) {
	r.read(keyOf(player, invitationRow, ""), func(v *wire.Reader) {
		for len(v.Rest) > 0 {
			var id profile.CrewID
			v.Fill(id[:])
			ids = append(ids, id)
		}
	})
	return ids
}

func (r *rows) operate(op *profile.CrewOp) profile.Verdict {
	before := r.crew(op.Crew)
	after := before
	after.Roster = slices.Clone(before.Roster)
	_, crewed := r.crewOf(op.Actor)
	if verdict := after.Apply(op, crewed); verdict != profile.Applied {
		return verdict
	}
	if op.Kind == profile.CrewInvite && before.Rank(op.Target) == profile.NoRank && len(r.invitations(op.Target)) >= maxInvitations {
		return profile.OverLimit
	}
	var value []byte
	if len(after.Roster) > 0 {
		value = wire.Text(nil, after.Name)
	}
	for _, m := range after.Roster {
		value = append(append(value, m.Player[:]...), byte(m.Rank))
		r.point(m.Player, op.Crew, before.Rank(m.Player), m.Rank)
	}
	for _, m := range before.Roster {
		if after.Rank(m.Player) == profile.NoRank {
			r.point(m.Player, op.Crew, m.Rank, profile.NoRank)
		}
	}
	r.put(crewKey(op.Crew), value)
	return profile.Applied
}

// point keeps a player's own rows in step with a change of rank.
func (r *rows) point(player coop.PlayerKey, crew profile.CrewID, from, to profile.CrewRank) {
	if (from == profile.RankInvited) != (to == profile.RankInvited) {
		var value []byte
		for _, id := range r.invitations(player) {
			if id != crew {
				value = append(value, id[:]...)
			}
		}
		if to == profile.RankInvited {
			value = append(value, crew[:]...)
		}
		r.put(keyOf(player, invitationRow, ""), value)
	}
	switch was, is := from >= profile.RankMember, to >= profile.RankMember; {
	case is && !was:
		r.put(keyOf(player, crewRow, ""), crew[:])
	case was && !is:
		r.put(keyOf(player, crewRow, ""), nil)
	}
}
