package player

import (
	"slices"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/progress"
	"github.com/coopkit/coopkit/rules"
)

// Company is who is in a run. It changes as players come and go.
type Company struct {
	// Slot is [rules.NoSlot] for a spectator.
	Slot rules.Slot `json:"slot"`
	// Names are by slot.
	Names   []string   `json:"names"`
	Hosting bool       `json:"hosting"`
	Pace    rules.Pace `json:"pace"`
	// Couch are the slots of the further players at this machine.
	Couch []rules.Slot `json:"couch"`
	// Guests are the other machines' players.
	Guests []Guest `json:"guests"`
}

// Guest is a player or a spectator. Its Key is empty unless it can be blocked.
type Guest struct {
	ID   coop.MemberID `json:"id"`
	Name string        `json:"name"`
	Key  string        `json:"key"`
}

const spectatorName = "A spectator"

func companyOf(f coop.Frame[demo.Game], stats coop.Stats, now flow.Snapshot) Company {
	own := f.Local.Slot
	company := Company{
		Slot: own, Names: slices.Clone(f.Local.Names), Hosting: own != rules.NoSlot && own == stats.Host, Pace: stats.Pace,
		Couch: slices.Clone(f.Local.Slots[min(1, len(f.Local.Slots)):]),
	}
	for _, member := range now.Room.Players {
		slot := slices.IndexFunc(stats.Players, func(p coop.PlayerStats) bool { return p.ID == member.ID })
		away := slot >= 0 && f.Confirmed.Hero(rules.Slot(slot)) == nil
		if member.ID != now.Self && member.LocalIndex == 0 && !away {
			company.Guests = append(company.Guests, Guest{member.ID, member.Name, otherKey(member.Key, now.Room)})
		}
	}
	return company
}

// otherKey returns a key as text, unless it is none or the player's own.
func otherKey(key coop.PlayerKey, room coop.Lobby) string {
	if slices.ContainsFunc(room.Players, func(p coop.LobbyPlayer) bool { return p.ID == room.Self && p.Key == key }) {
		return ""
	}
	return progress.KeyText(key)
}

func (c *Company) nameOf(slot rules.Slot) string {
	if int(slot) < len(c.Names) {
		return c.Names[slot]
	}
	return spectatorName
}
