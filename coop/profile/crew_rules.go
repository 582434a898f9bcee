package profile

import (
	"slices"

	"github.com/coopkit/coopkit/coop"
)

// maxCrew is the most players on a crew's roster, with those invited.
const maxCrew = 100

// CrewID names a crew for good.
type CrewID [16]byte

// CrewRank is a player's standing in a crew.
type CrewRank uint8

// The ranks. A crew has one leader.
const (
	NoRank CrewRank = iota
	RankInvited
	RankMember
	RankOfficer
	RankLeader
)

// Crew is a lasting group of players who share a store. A player is in at most one.
type Crew struct {
	ID CrewID
	// Name is a player's text. Show it as plain text.
	Name string
	// Roster is in the order of invitation.
	Roster []CrewMember
}

// CrewMember is a line of a roster.
type CrewMember struct {
	Player coop.PlayerKey
	Rank   CrewRank
}

// CrewOpKind is what a [CrewOp] does.
type CrewOpKind uint8

// The operations.
const (
	// CrewFound makes a crew of the Name, which the actor leads.
	CrewFound CrewOpKind = iota + 1
	// CrewInvite takes an officer or the leader.
	CrewInvite
	// CrewJoin accepts the actor's invitation.
	CrewJoin
	// CrewLeave leaves the crew, or declines its invitation. A leader's place goes to the
	// oldest of the highest rank, and the crew ends with its last member.
	CrewLeave
	// CrewKick takes an officer or the leader, of a higher rank than the target.
	CrewKick
	// CrewPromote gives a member the Rank, which may be lower. It takes the leader, who
	// becomes an officer by naming another.
	CrewPromote
	// CrewRename takes the leader.
	CrewRename
)

// CrewOp is an operation on a crew. A store refuses one whose actor is not the lease's player.
type CrewOp struct {
	Kind          CrewOpKind
	Crew          CrewID
	Actor, Target coop.PlayerKey
	Rank          CrewRank
	Name          string
}

func (op *CrewOp) check() error {
	targets := op.Kind == CrewInvite || op.Kind == CrewKick || op.Kind == CrewPromote
	switch {
	case op.Kind < CrewFound || op.Kind > CrewRename || op.Crew == CrewID{}:
		return invalid("an operation on a crew needs a known kind and a crew")
	case targets && (op.Target == coop.PlayerKey{} || op.Target == op.Actor):
		return invalid("the operation needs the key of another player")
	case op.Kind == CrewPromote && (op.Rank < RankMember || op.Rank > RankLeader):
		return invalid("a member cannot be given the rank %d", op.Rank)
	case op.Kind == CrewFound || op.Kind == CrewRename:
		return checkName("crew's name", op.Name)
	}
	return nil
}

// Rank returns a player's rank on the roster.
func (c *Crew) Rank(player coop.PlayerKey) CrewRank {
	for _, m := range c.Roster {
		if m.Player == player {
			return m.Rank
		}
	}
	return NoRank
}

// Apply is a store's rule for a checked operation on the whole of a crew, which is empty if
// there is none. crewed says that the actor is a member of this or any other. The crew
// changes only if the verdict is [Applied].
func (c *Crew) Apply(op *CrewOp, crewed bool) Verdict {
	verdict := c.judge(op, crewed)
	if verdict == Applied {
		c.change(op)
	}
	return verdict
}

func (c *Crew) judge(op *CrewOp, crewed bool) Verdict {
	actor, target := c.Rank(op.Actor), c.Rank(op.Target)
	needs := RankLeader
	if op.Kind == CrewInvite || op.Kind == CrewKick {
		needs = RankOfficer
	}
	switch {
	case op.Kind == CrewFound && (crewed || len(c.Roster) > 0), op.Kind == CrewJoin && crewed:
		return InCrew
	case op.Kind == CrewFound:
		return Applied
	case actor == NoRank:
		return NotInCrew
	case op.Kind == CrewJoin, op.Kind == CrewLeave:
		return Applied
	case actor < needs, op.Kind == CrewKick && target >= actor:
		return Outranked
	case op.Kind == CrewKick && target == NoRank, op.Kind == CrewPromote && target < RankMember:
		return NotInCrew
	case op.Kind == CrewInvite && target >= RankMember:
		return InCrew
	case op.Kind == CrewInvite && target == NoRank && len(c.Roster) >= maxCrew:
		return OverLimit
	}
	return Applied
}

func (c *Crew) change(op *CrewOp) {
	switch op.Kind {
	case CrewFound:
		*c = Crew{ID: op.Crew, Name: op.Name, Roster: []CrewMember{{op.Actor, RankLeader}}}
	case CrewInvite:
		c.setRank(op.Target, max(c.Rank(op.Target), RankInvited))
	case CrewJoin:
		c.setRank(op.Actor, max(c.Rank(op.Actor), RankMember))
	case CrewKick:
		c.setRank(op.Target, NoRank)
	case CrewRename:
		c.Name = op.Name
	case CrewPromote:
		c.setRank(op.Target, op.Rank)
		if op.Rank == RankLeader {
			c.setRank(op.Actor, min(c.Rank(op.Actor), RankOfficer))
		}
	case CrewLeave:
		c.setRank(op.Actor, NoRank)
		var heir CrewMember
		for _, m := range c.Roster {
			if m.Rank > heir.Rank {
				heir = m
			}
		}
		if heir.Rank < RankMember {
			*c = Crew{}
			return
		}
		c.setRank(heir.Player, RankLeader)
	}
}

func (c *Crew) setRank(player coop.PlayerKey, rank CrewRank) {
	switch i := slices.IndexFunc(c.Roster, func(m CrewMember) bool { return m.Player == player }); {
	case i >= 0 && rank == NoRank:
		c.Roster = slices.Delete(c.Roster, i, i+1)
	case i >= 0:
		c.Roster[i].Rank = rank
	case rank != NoRank:
		c.Roster = append(c.Roster, CrewMember{player, rank})
	}
}
