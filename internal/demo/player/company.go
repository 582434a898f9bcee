package player

import (
	"slices"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
)

// Company is who is in a run. It changes as players come and go.
type Company struct {
	// Slot is [rules.NoSlot] for a spectator.
	Slot rules.Slot `json:"slot"`
	// Names are by slot.
	Names   []string `json:"names"`
	Hosting bool     `json:"hosting"`
	// Guests are those whom a host can kick.
	Guests []Guest `json:"guests"`
}

// Guest is a player or a spectator, as the host sees it.
type Guest struct {
	ID   coop.MemberID `json:"id"`
	Name string        `json:"name"`
}

const spectatorName = "A spectator"

func companyOf(f coop.Frame[demo.Game], stats coop.Stats) Company {
	own := f.Local.Slot
	company := Company{Slot: own, Names: slices.Clone(f.Local.Names), Hosting: own != rules.NoSlot && own == stats.Host}
	if company.Hosting {
		for _, link := range stats.Links {
			if link.Slot == rules.NoSlot {
				company.Guests = append(company.Guests, Guest{link.ID, spectatorName})
			}
		}
		for i, player := range stats.Players {
			if slot := rules.Slot(i); slot != own && player.ID != 0 && f.Confirmed.Hero(slot) != nil {
				company.Guests = append(company.Guests, Guest{player.ID, company.nameOf(slot)})
			}
		}
	}
	return company
}

func (c *Company) nameOf(slot rules.Slot) string {
	if int(slot) < len(c.Names) {
		return c.Names[slot]
	}
	return spectatorName
}
