package profile

import (
	"slices"

	"github.com/coopkit/coopkit/coop"
)

// Crew returns the player's crew as of the last warming, with the player's own operations
// since. It has no ID if there is none, which is as warm as having one.
func (p *Profile) Crew() (crew Crew, warm bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	crew = p.view.crew
	crew.Roster = slices.Clone(crew.Roster)
	return crew, p.reading("the crew")
}

// Invitations returns the crews that had invited the player at the last warming.
func (p *Profile) Invitations() []Crew {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reading("the crew")
	return slices.Clone(p.view.invitations)
}

// FoundCrew makes a crew that the player leads.
func (p *Profile) FoundCrew(name string) (Ticket, error) {
	return p.operate(CrewOp{Kind: CrewFound, Crew: CrewID(newWriter()), Name: name})
}

// JoinCrew accepts an invitation. The rest of the roster comes with the next warming.
func (p *Profile) JoinCrew(crew CrewID) (Ticket, error) {
	return p.operate(CrewOp{Kind: CrewJoin, Crew: crew})
}

// LeaveCrew leaves a crew, or declines its invitation.
func (p *Profile) LeaveCrew(crew CrewID) (Ticket, error) {
	return p.operate(CrewOp{Kind: CrewLeave, Crew: crew})
}

// Invite invites a player to the crew.
func (p *Profile) Invite(player coop.PlayerKey) (Ticket, error) {
	return p.operate(CrewOp{Kind: CrewInvite, Target: player})
}

// Kick removes a player from the crew, or takes an invitation back.
func (p *Profile) Kick(player coop.PlayerKey) (Ticket, error) {
	return p.operate(CrewOp{Kind: CrewKick, Target: player})
}

// Promote gives a member of the crew another rank.
func (p *Profile) Promote(player coop.PlayerKey, rank CrewRank) (Ticket, error) {
	return p.operate(CrewOp{Kind: CrewPromote, Target: player, Rank: rank})
}

// RenameCrew renames the crew.
func (p *Profile) RenameCrew(name string) (Ticket, error) {
	return p.operate(CrewOp{Kind: CrewRename, Name: name})
}

func (p *Profile) operate(op CrewOp) (Ticket, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.warm {
		return 0, ErrCold
	}
	if op.Actor = p.key; op.Kind != CrewFound && op.Kind != CrewJoin && op.Kind != CrewLeave {
		if op.Crew = p.view.crew.ID; op.Crew == (CrewID{}) {
			return 0, invalid("the player is in no crew")
		}
	}
	if err := op.check(); err != nil {
		return 0, err
	}
	if err := p.writable(); err != nil {
		return 0, err
	}
	p.view.operate(&op)
	return p.enqueue(&waiting{Write: Write{Crew: &op}}), nil
}
