package scene

import (
	"fmt"
	"math"
	"slices"

	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
)

// HUD is all that is shown around the arena. Its shares run from 0 to 1, in
// steps coarse enough that most frames have the same HUD as the last.
type HUD struct {
	Time   string  `json:"time"`
	Wave   string  `json:"wave"`
	Level  int32   `json:"level"`
	XP     float64 `json:"xp"`
	Paused bool    `json:"paused"`
	// PausedBy are the slots that hold the pause.
	PausedBy []rules.Slot `json:"pausedBy"`
	// Boss is its share of health, or zero while there is none.
	Boss float64 `json:"boss"`
	// Heroes are by slot.
	Heroes []Vitals `json:"heroes"`
	// Round is nil unless the mode is timed.
	Round *Round `json:"round"`

	// The rest is the local player's. Dash is 1 when it is ready.
	Dash    float64  `json:"dash"`
	Weapons []Weapon `json:"weapons"`
	// Offers are by local player, and nil for one with none.
	Offers []*Offer `json:"offers"`
	// Overruled says that the host has ended its pause.
	Overruled bool `json:"overruled"`
}

// Vitals say how one hero is doing.
type Vitals struct {
	Kind      uint8 `json:"kind"`
	Health    int32 `json:"health"`
	MaxHealth int32 `json:"maxHealth"`
	Gone      bool  `json:"gone"`
	Choosing  bool  `json:"choosing"`
}

// Weapon is one that the player holds.
type Weapon struct {
	Kind  uint8 `json:"kind"`
	Level uint8 `json:"level"`
}

// Offer is the player's open choice of upgrades.
type Offer struct {
	Number uint32               `json:"number"`
	Cards  [demo.OfferSize]Card `json:"cards"`
	// Left is the share of its time that remains.
	Left   float64 `json:"left"`
	Queued int32   `json:"queued"`
}

// Card is one option of an offer.
type Card struct {
	demo.Label
	Text string `json:"text"`
	// Tag says what taking it amounts to, such as "New weapon".
	Tag string `json:"tag"`
}

// HUDOf returns the HUD of the player in a slot, and the offers of those on its couch.
func HUDOf(g *demo.Game, slot rules.Slot, couch ...rules.Slot) HUD {
	a := &g.Attempt
	hud := HUD{
		Time: Clock(a.Time), Wave: g.Catalog.Waves[a.Wave].Name,
		Level: a.Level, XP: coarse(share(a.XP, g.XPNeeded()), 200), Paused: g.Paused,
		Weapons: []Weapon{}, PausedBy: slices.AppendSeq([]rules.Slot{}, g.PausedBy.All()), Overruled: g.Overruled.Has(slot),
		Offers: []*Offer{offerOf(g, g.Hero(slot))},
	}
	for _, further := range couch {
		hud.Offers = append(hud.Offers, offerOf(g, g.Hero(further)))
	}
	enemies := enemiesOf(g)
	if boss := enemies.find(a.Boss); boss != nil {
		hud.Boss = coarse(share(boss.Health, boss.MaxHealth), 200)
	}
	for i := range g.Heroes {
		h := &g.Heroes[i]
		hud.Heroes = append(hud.Heroes, Vitals{h.Kind, h.Health, h.MaxHealth, !h.InArena(), h.Offer.Open()})
	}
	if h := g.Hero(slot); h != nil {
		hud.Dash = 1 - coarse(share(h.DashIn, h.DashWait()), 16)
		for _, w := range h.Weapons {
			if w.Level > 0 {
				hud.Weapons = append(hud.Weapons, Weapon{w.Kind, w.Level})
			}
		}
	}
	if g.Settings.Mode == demo.Timed {
		hud.addRound(g, slot)
	}
	return hud
}

func offerOf(g *demo.Game, h *demo.Hero) *Offer {
	if h == nil || !h.Offer.Open() {
		return nil
	}
	offer := &Offer{Number: h.Offer.Number, Left: coarse(share(h.Offer.Left, demo.OfferSteps), 48), Queued: h.Offer.Queued}
	for i, card := range g.Catalog.Cards(h) {
		shown := &offer.Cards[i]
		shown.Text = card.Text
		switch option := h.Offer.Options[i]; {
		case !option.IsWeapon:
			shown.Label, shown.Tag = g.Catalog.Upgrades[option.Index].Label, fmt.Sprintf("Rank %d", card.Rank)
		case card.Rank == 1:
			shown.Label, shown.Tag = g.Catalog.Weapons[option.Index].Label, "New weapon"
		default:
			shown.Label, shown.Tag = g.Catalog.Weapons[option.Index].Label, fmt.Sprintf("Level %d", card.Rank)
		}
	}
	return offer
}

// coarse rounds up, so that only nothing shows as nothing.
func coarse(share, steps float64) float64 { return math.Ceil(share*steps) / steps }

// Clock gives a time in minutes and seconds.
func Clock(steps rules.Step) string {
	seconds := steps / demo.StepRate
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
