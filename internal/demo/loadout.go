package demo

import "github.com/coopkit/coopkit/rules"

// Vigor is the lasting upgrade. Each of its levels adds health.
const (
	MaxVigor    = 5
	VigorHealth = 10
)

// Loadout is all that a run knows of a player's profile.
type Loadout struct {
	Vigor uint8
}

// Encode returns the bytes for [rules.Player.Loadout].
func (l Loadout) Encode() []byte { return []byte{l.Vigor} }

// readLoadout takes any bytes, since they are a player's own claim.
func readLoadout(data []byte) Loadout {
	if len(data) == 0 {
		return Loadout{}
	}
	return Loadout{Vigor: min(data[0], MaxVigor)}
}

// Deeds are what a hero has done in a run, for a reward to be reckoned from.
type Deeds struct {
	// Stood counts the steps that it was in the fight.
	Stood        rules.Step
	Slain, Falls uint32
}
