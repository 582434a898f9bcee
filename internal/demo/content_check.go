package demo

// These bounds, with those below, keep the simulation's arithmetic from
// overflowing and its divisors above zero. That is why it checks neither.
const (
	maxID, maxName, maxText = 16, 32, 120

	minSpeed, maxSpeed       = 10 * Pixel, 1000 * Pixel
	minRange, maxRange       = 10 * Pixel, 1000 * Pixel
	minCooldown, maxCooldown = 10, 60_000
	maxHealth, maxDamage     = 1_000_000, 10_000
)

// resolve checks the catalog, and turns the ids by which its entries refer to
// each other into indexes.
func (c *Catalog) resolve() (fault error) {
	document := func(name string) place { return place{document: name, fault: &fault} }
	// What is referred to comes first, so a fault is reported where it lies.
	checkKinds(document("weapons.json"), c.Weapons, checkWeapon)
	checkKinds(document("heroes.json"), c.Heroes, c.resolveHero)
	checkKinds(document("enemies.json"), c.Enemies, c.resolveEnemy)
	checkUpgrades(document("upgrades.json"), c.Upgrades)
	checkEach(document("waves.json"), c.Waves, maxKinds, c.resolveWave)
	return fault
}

func checkWeapon(p place, w *WeaponKind) {
	var mostPierce, leastCount, mostCount int32
	switch w.Attack {
	case AttackBolt:
		leastCount, mostCount = 1, maxTargets
		mostPierce = maxTargets - 1
	case AttackOrbit, AttackChain:
		leastCount, mostCount = 1, maxTargets
	case AttackAura, AttackNova:
	default:
		p.at("attack").fail("is %q, and must be bolt, orbit, aura, nova or chain", w.Attack)
	}
	checkEach(p.at("levels"), w.Levels, 10, func(p place, level *WeaponLevel) {
		p.text("text", level.Text, maxText)
		p.number("damage", level.Damage, 1, maxDamage)
		p.number("cooldown", level.Cooldown, minCooldown, maxCooldown)
		p.measure("range", level.Range, minRange, maxRange)
		p.number("count", level.Count, leastCount, mostCount)
		p.number("pierce", level.Pierce, 0, mostPierce)
		p.measure("knockback", level.Knockback, 0, 4*maxPush)
	})
}

func (c *Catalog) resolveHero(p place, h *HeroKind) {
	p.text("text", h.Text, maxText)
	p.number("health", h.Health, 1, maxHealth)
	p.measure("speed", h.Speed, minSpeed, maxSpeed)
	checkBonus(p.at("bonus"), h.Bonus)
	h.weapon = refer(p.at("weapon"), h.Weapon, c.Weapons, "weapons.json")
}

func checkBonus(p place, bonus Bonus) {
	for _, s := range bonus.stats() {
		p.number(s.name, *s.value, 0, maxBonus)
	}
}

func (c *Catalog) resolveEnemy(p place, e *EnemyKind) {
	p.number("health", e.Health, 1, maxHealth)
	p.measure("speed", e.Speed, 0, maxSpeed)
	p.measure("radius", e.Radius, 4*Pixel, 100*Pixel)
	p.number("damage", e.Damage, 0, maxDamage)
	p.number("xp", e.XP, 1, 10_000)
	p.number("heartChance", e.HeartChance, 0, 100)
	if charge := e.Charge; charge != nil {
		p := p.at("charge")
		p.number("cooldown", charge.Cooldown, minCooldown, maxCooldown)
		p.number("windUp", charge.WindUp, minCooldown, maxCooldown)
		p.measure("speed", charge.Speed, minSpeed, maxSpeed)
		p.measure("range", charge.Range, minRange, maxRange)
	}
	if shoot := e.Shoot; shoot != nil {
		p := p.at("shoot")
		p.number("cooldown", shoot.Cooldown, minCooldown, maxCooldown)
		p.number("count", shoot.Count, 1, 32)
		p.number("damage", shoot.Damage, 1, maxDamage)
		p.measure("speed", shoot.Speed, minSpeed, maxSpeed)
		p.measure("range", shoot.Range, minRange, maxRange)
	}
	c.widestEnemy = max(c.widestEnemy, e.Radius)
}

func checkUpgrades(p place, upgrades []Upgrade) {
	unlimited := 0
	checkKinds(p, upgrades, func(p place, u *Upgrade) {
		p.text("text", u.Text, maxText)
		p.number("heal", u.Heal, 0, maxHealth)
		p.number("limit", u.Limit, 0, maxLevel)
		checkBonus(p.at("bonus"), u.Bonus)
		if u.Limit == 0 {
			unlimited++
		}
	})
	if unlimited < OfferSize {
		p.fail(`has %d upgrades without a "limit", and needs %d so that every offer can be filled`, unlimited, OfferSize)
	}
}

func (c *Catalog) resolveWave(p place, w *Wave) {
	p.text("name", w.Name, maxName)
	p.number("extraHealth", w.ExtraHealth, 0, 10_000)
	checkEach(p.at("spawns"), w.Spawns, maxKinds, func(p place, s *Spawn) {
		s.enemy = refer(p.at("enemy"), s.Enemy, c.Enemies, "enemies.json")
		p.number("perMinute", s.PerMinute, 0, 6000)
		p.number("ambush", s.Ambush, 0, 200)
	})
	switch last := w == &c.Waves[len(c.Waves)-1]; {
	case !last && w.Boss != "":
		p.at("boss").fail("is %q, but only the last wave has a boss", w.Boss)
	case !last:
		p.number("seconds", w.Seconds, 1, 3600)
	case w.Boss == "":
		p.at("boss").fail("is missing, and the last wave needs one")
	case w.Seconds != 0:
		p.at("seconds").fail("is %d, but the last wave lasts until its boss falls", w.Seconds)
	default:
		w.boss = refer(p.at("boss"), w.Boss, c.Enemies, "enemies.json")
	}
}
