package demo

import "github.com/coopkit/coopkit/rules"

// entryShield is the time that a player who comes in has to look around.
const entryShield = 3 * StepRate

func (g *Game) newHero(p rules.Player) Hero {
	return Hero{
		Slot:  p.Slot,
		Kind:  uint8(max(0, indexOf(g.Catalog.Heroes, p.Pick))),
		IsBot: p.Bot,
		Bot:   *NewBot(g.Rand.Uint64()),

		Loadout: readLoadout(p.Loadout),
	}
}

// depart takes a hero out of the arena, and keeps it as it is for a return.
func (g *Game) depart(d rules.Departure, out *rules.Events) {
	h := g.Hero(d.Slot)
	if h == nil {
		return // it was away already
	}
	if h.Offer.Open() {
		h.Offer.Queued++
	}
	h.Gone, h.Offer.Left = true, 0
	out.Emit(Left{Slot: h.Slot, Final: d.Final})
}

// enter puts a hero beside a friend, with an offer for each level that it missed.
func (g *Game) enter(p rules.Player, out *rules.Events) {
	friend := g.NearestHero(arenaMiddle)
	at := arenaMiddle
	if friend != nil {
		at = friend.Pos
	}
	if int(p.Slot) == len(g.Heroes) {
		g.Heroes = append(g.Heroes, Hero{})
	}
	h := &g.Heroes[p.Slot]
	if !p.Returning {
		*h = g.newHero(p)
		g.resetHero(h)
		h.Offer.Queued = g.Attempt.Level - 1
	}
	h.Gone = false
	h.Pos, h.Shield = at, entryShield
	h.Benched = g.Settings.Mode == Timed && !g.resting()
	out.Emit(Joined{Slot: h.Slot, Returning: p.Returning})
	g.openOffer(h, out)
}
