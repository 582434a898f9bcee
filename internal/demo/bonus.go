package demo

// Bonus is what a hero has above the ordinary.
type Bonus struct {
	// These are in percent. Haste and Dash are rates, so 100 halves a cooldown,
	// and an Armor of 100 halves the damage taken.
	Damage int32 `json:"damage"`
	Haste  int32 `json:"haste"`
	Area   int32 `json:"area"`
	Speed  int32 `json:"speed"`
	Magnet int32 `json:"magnet"`
	Dash   int32 `json:"dash"`
	Armor  int32 `json:"armor"`
	// These are in points of health. Regen is gained every five seconds.
	Health int32 `json:"health"`
	Regen  int32 `json:"regen"`
}

// maxBonus caps each total, so that no pile of upgrades overflows anything.
const maxBonus = 500

type stat struct {
	name  string
	value *int32
}

func (b *Bonus) stats() [9]stat {
	return [...]stat{
		{"damage", &b.Damage}, {"haste", &b.Haste}, {"area", &b.Area},
		{"speed", &b.Speed}, {"magnet", &b.Magnet}, {"dash", &b.Dash},
		{"armor", &b.Armor}, {"health", &b.Health}, {"regen", &b.Regen},
	}
}

func (b *Bonus) add(more Bonus) {
	added := more.stats()
	for i, s := range b.stats() {
		*s.value = min(*s.value+*added[i].value, maxBonus)
	}
}
