package profiletest

import (
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
)

var owls = profile.CrewID{1}

// do sends an operation on the owls, unless it names another crew, twice.
func (w *writer) do(op profile.CrewOp, want ...profile.Verdict) {
	w.Helper()
	if op.Crew == (profile.CrewID{}) {
		op.Crew = owls
	}
	if op.Actor == (coop.PlayerKey{}) {
		op.Actor = w.lease.Player
	}
	batch := w.number(profile.Write{Crew: &op})
	w.send(batch, want...)
	w.send(batch, want...)
}

func invite(player coop.PlayerKey) profile.CrewOp {
	return profile.CrewOp{Kind: profile.CrewInvite, Target: player}
}

func kick(player coop.PlayerKey) profile.CrewOp {
	return profile.CrewOp{Kind: profile.CrewKick, Target: player}
}

func promote(player coop.PlayerKey, rank profile.CrewRank) profile.CrewOp {
	return profile.CrewOp{Kind: profile.CrewPromote, Target: player, Rank: rank}
}

var join, leave = profile.CrewOp{Kind: profile.CrewJoin}, profile.CrewOp{Kind: profile.CrewLeave}

// crew has ann lead the owls, with bob and cat as members.
func (t *trial) crew() (a, b, c, d *writer) {
	a, b = t.acquire(ann, false), t.acquire(bob, false)
	c, d = t.acquire(cat, false), t.acquire(dan, false)
	a.do(profile.CrewOp{Kind: profile.CrewFound, Name: "Owls"})
	b.do(join, profile.NotInCrew)
	a.do(invite(bob))
	a.do(invite(cat))
	same(t.T, "the invitations", b.load().Invitations, []profile.Crew{{ID: owls, Name: "Owls"}})
	same(t.T, "the crew of one who is only invited", b.load().Crew, profile.Crew{})
	b.do(join)
	c.do(join)
	same(t.T, "the invitations", len(b.load().Invitations), 0)
	return a, b, c, d
}

func crewRanks(t *trial) {
	a, b, c, d := t.crew()
	rename := profile.CrewOp{Kind: profile.CrewRename, Name: "Larks"}
	for _, op := range []profile.CrewOp{invite(dan), kick(cat), promote(cat, profile.RankOfficer), rename} {
		b.do(op, profile.Outranked)
		op.Actor = ann
		b.do(op, profile.Malformed)
	}
	d.do(kick(cat), profile.NotInCrew)
	d.do(profile.CrewOp{Kind: profile.CrewFound, Name: "Mine"}, profile.InCrew)
	b.do(profile.CrewOp{Kind: profile.CrewFound, Crew: profile.CrewID{2}, Name: "Mine"}, profile.InCrew)
	a.do(promote(dan, profile.RankOfficer), profile.NotInCrew)
	a.do(invite(bob), profile.InCrew)

	a.do(promote(bob, profile.RankOfficer))
	b.do(rename, profile.Outranked)
	b.do(kick(ann), profile.Outranked)
	b.do(invite(dan))
	b.do(kick(cat))
	same(t.T, "the crew of one who was kicked", c.load().Crew, profile.Crew{})
	d.do(profile.CrewOp{Kind: profile.CrewFound, Crew: profile.CrewID{2}, Name: "Mine"})
	d.do(join, profile.InCrew)

	a.do(promote(bob, profile.RankLeader))
	a.do(rename, profile.Outranked)
	b.do(rename)
	same(t.T, "the crew", a.load().Crew, profile.Crew{ID: owls, Name: "Larks", Roster: []profile.CrewMember{
		{Player: ann, Rank: profile.RankOfficer}, {Player: bob, Rank: profile.RankLeader}, {Player: dan, Rank: profile.RankInvited},
	}})
}

func crewEnds(t *trial) {
	a, b, c, d := t.crew()
	a.do(promote(cat, profile.RankOfficer))
	a.do(invite(dan))
	a.do(leave)
	same(t.T, "the heir's rank", new(b.load().Crew).Rank(cat), profile.RankLeader)
	c.do(leave)
	b.do(leave)
	for _, w := range []*writer{a, b, c, d} {
		same(t.T, "what is left", w.load(), profile.Snapshot{Judged: w.last})
	}
	d.do(join, profile.NotInCrew)
}
