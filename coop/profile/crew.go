package profile

import (
	"slices"

	"github.com/coopkit/coopkit/coop"
)

// Crew returns the player's crew as of the last warming, with the player's own operations
// since. It has no ID if there is none, which is as warm as having one.
func (p *Profile) Crew() (crew Crew, warm bool) {
	warm = p.replica.read("the crew", func(v *view) {
		crew = v.crew
		crew.Roster = slices.Clone(crew.Roster)
	})
	return crew, warm
}

// Invitations returns the crews that had invited the player at the last warming.
func (p *Profile) Invitations() (crews []Crew) {
	p.replica.read("the crew", func(v *view) { crews = slices.Clone(v.invitations) })
	return crews
}

// FoundCrew makes a crew that the player leads.
func (p *Profile) FoundCrew(name string) (Ticket, error) {
	return p.replica.operate(p.key, CrewOp{Kind: CrewFound, Crew: CrewID(newWriter()), Name: name})
}

// JoinCrew accepts an invitation. The rest of the roster comes with the next warming.
func (p *Profile) JoinCrew(crew CrewID) (Ticket, error) {
	return p.replica.operate(p.key, CrewOp{Kind: CrewJoin, Crew: crew})
}

// LeaveCrew leaves a crew, or declines its invitation.
func (p *Profile) LeaveCrew(crew CrewID) (Ticket, error) {
	return p.replica.operate(p.key, CrewOp{Kind: CrewLeave, Crew: crew})
}

// Invite invites a player to the crew.
//
// A block does not stop an invitation. At most 32 wait for one player, and the store refuses more
// until that player declines some.
func (p *Profile) Invite(player coop.PlayerKey) (Ticket, error) {
	return p.replica.operate(p.key, CrewOp{Kind: CrewInvite, Target: player})
}

// Kick removes a player from the crew, or takes an invitation back.
func (p *Profile) Kick(player coop.PlayerKey) (Ticket, error) {
	return p.replica.operate(p.key, CrewOp{Kind: CrewKick, Target: player})
}

// Promote gives a member of the crew another rank.
func (p *Profile) Promote(player coop.PlayerKey, rank CrewRank) (Ticket, error) {
	return p.replica.operate(p.key, CrewOp{Kind: CrewPromote, Target: player, Rank: rank})
}

// RenameCrew renames the crew.
func (p *Profile) RenameCrew(name string) (Ticket, error) {
	return p.replica.operate(p.key, CrewOp{Kind: CrewRename, Name: name})
}

func (r *replica) operate(actor coop.PlayerKey, op CrewOp) (Ticket, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.warmLocked() {
		return 0, ErrCold
	}
	op.Actor = actor
	if op.Kind != CrewFound && op.Kind != CrewJoin && op.Kind != CrewLeave {
		if r.view.crew.ID == (CrewID{}) {
			return 0, invalid("the player is in no crew")
		}
		op.Crew = r.view.crew.ID
	}
	if err := op.check(); err != nil {
		return 0, err
	}
	if err := r.outbox.writable(); err != nil {
		return 0, err
	}
	r.view.operate(&op)
	return r.outbox.push(&waiting{Write: Write{Crew: &op}}), nil
}
