package progress

import (
	"encoding/hex"
	"errors"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/signal"
)

// Crew is a crew as it is shown and printed. Its name is a player's own text.
type Crew struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Roster is empty in an invitation.
	Roster []Crewmate `json:"roster,omitempty"`
}

// Crewmate is a line of a roster. Rank is "invited", "member", "officer" or "leader".
type Crewmate struct {
	Key  string `json:"key"`
	Rank string `json:"rank"`
}

var rankNames = map[profile.CrewRank]string{
	profile.RankInvited: "invited", profile.RankMember: "member", profile.RankOfficer: "officer", profile.RankLeader: "leader",
}

func shown(crew profile.Crew) Crew {
	c := Crew{ID: hex.EncodeToString(crew.ID[:]), Name: crew.Name}
	for _, m := range crew.Roster {
		c.Roster = append(c.Roster, Crewmate{m.Player.String(), rankNames[m.Rank]})
	}
	return c
}

func crewsOf(open *profile.Profile) (own *Crew, invitations []Crew) {
	if crew, _ := open.Crew(); crew.ID != (profile.CrewID{}) {
		own = new(shown(crew))
	}
	for _, crew := range open.Invitations() {
		invitations = append(invitations, shown(crew))
	}
	return own, invitations
}

// FoundCrew makes a crew that the player leads.
func (p *Progress) FoundCrew(name string) error {
	return p.operate(func(open *profile.Profile) (profile.Ticket, error) { return open.FoundCrew(signal.CleanName(name)) })
}

// Invite invites a player to the crew.
func (p *Progress) Invite(key coop.PlayerKey) error {
	return p.operate(func(open *profile.Profile) (profile.Ticket, error) { return open.Invite(key) })
}

// JoinCrew accepts the invitation of the crew that has an id or a name.
func (p *Progress) JoinCrew(which string) error {
	return p.operate(func(open *profile.Profile) (profile.Ticket, error) {
		id, err := findCrew(open.Invitations(), which)
		if err != nil {
			return 0, err
		}
		return open.JoinCrew(id)
	})
}

// LeaveCrew leaves the crew that has an id or a name, or declines its invitation.
func (p *Progress) LeaveCrew(which string) error {
	return p.operate(func(open *profile.Profile) (profile.Ticket, error) {
		own, _ := open.Crew()
		id, err := findCrew(append(open.Invitations(), own), which)
		if err != nil {
			return 0, err
		}
		return open.LeaveCrew(id)
	})
}

func findCrew(crews []profile.Crew, which string) (profile.CrewID, error) {
	var found []profile.CrewID
	for _, crew := range crews {
		if which != "" && (crew.Name == which || shown(crew).ID == which) {
			found = append(found, crew.ID)
		}
	}
	switch len(found) {
	case 0:
		return profile.CrewID{}, errors.New("no such crew has this player on its roster")
	case 1:
		return found[0], nil
	}
	return profile.CrewID{}, errors.New("several crews have that name, so give the id")
}

func (p *Progress) operate(change func(*profile.Profile) (profile.Ticket, error)) error {
	return p.write(func(open *profile.Profile) (profile.Ticket, error) {
		p.crewRefusal = nil
		return change(open)
	})
}

// Refresh asks for what others have done to the player's crew and invitations.
func (p *Progress) Refresh() {
	if open := p.Profile(); open != nil {
		open.Refresh()
	}
}
