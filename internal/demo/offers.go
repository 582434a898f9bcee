package demo

import (
	"slices"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

const (
	// OfferSize is the number of options in an offer.
	OfferSize = 3
	// OfferSteps is how long an offer waits before it takes its first option.
	OfferSteps = 12 * StepRate
)

// Offer is a hero's choice of upgrades after a level. The world goes on
// meanwhile, so that nobody waits for a slow reader.
type Offer struct {
	// Number is that of the latest offer. It counts from 1 through the whole
	// run, so the zero Answer, which stands for none, names no offer.
	Number  uint32
	Options [OfferSize]Option
	Left    Timer
	// Queued counts the offers that wait behind this one.
	Queued int32
}

// Option is the next level of one of the catalog's Weapons, or the next rank of
// one of its Upgrades.
type Option struct {
	IsWeapon bool
	Index    uint8
}

// Card describes an option to a player.
type Card struct {
	Name, Text, Color string
	// Rank is the level or rank that it would give, from 1.
	Rank uint8
}

// Open reports whether the offer awaits an answer.
func (o *Offer) Open() bool { return o.Left > 0 }

func (o *Offer) awaits(a Answer) bool { return o.Open() && a.Offer == o.Number }

// Cards describes the options of a hero's open offer.
func (c *Catalog) Cards(h *Hero) (cards [OfferSize]Card) {
	if !h.Offer.Open() {
		return cards
	}
	for i, option := range h.Offer.Options {
		if option.IsWeapon {
			kind, level := &c.Weapons[option.Index], h.handFor(option.Index).Level
			cards[i] = Card{kind.Name, kind.Levels[level].Text, kind.Color, level + 1}
		} else {
			upgrade := &c.Upgrades[option.Index]
			cards[i] = Card{upgrade.Name, upgrade.Text, upgrade.Color, h.Ranks[option.Index] + 1}
		}
	}
	return cards
}

// handFor returns the hand that holds a kind of weapon, or else an empty one,
// or else nil. Hands fill in order.
func (h *Hero) handFor(kind uint8) *Weapon {
	for i := range h.Weapons {
		if w := &h.Weapons[i]; w.Level == 0 || w.Kind == kind {
			return w
		}
	}
	return nil
}

// openOffer opens the next queued offer, unless one is open.
func (g *Game) openOffer(h *Hero, out *rules.Events) {
	o := &h.Offer
	if o.Open() || o.Queued == 0 || h.Benched {
		return
	}
	*o = Offer{Number: o.Number + 1, Options: g.Catalog.drawOptions(h, &g.Rand), Left: OfferSteps, Queued: o.Queued - 1}
	out.Emit(Offered{Slot: h.Slot, Number: o.Number, Cards: g.Catalog.Cards(h)})
}

// drawOptions leads with a weapon while any can improve. The pool never runs
// dry, since Check demands enough upgrades with no limit.
func (c *Catalog) drawOptions(h *Hero, random *fixed.Rand) (options [OfferSize]Option) {
	pool := make([]Option, 0, 2*maxKinds)
	for i, kind := range c.Weapons {
		if hand := h.handFor(uint8(i)); hand != nil && int(hand.Level) < len(kind.Levels) {
			pool = append(pool, Option{IsWeapon: true, Index: uint8(i)})
		}
	}
	weapons := len(pool)
	for i, upgrade := range c.Upgrades {
		if upgrade.Limit == 0 || int32(h.Ranks[i]) < upgrade.Limit {
			pool = append(pool, Option{Index: uint8(i)})
		}
	}
	for i := range options {
		among := len(pool)
		if i == 0 && weapons > 0 {
			among = weapons
		}
		drawn := random.Below(among)
		options[i] = pool[drawn]
		pool = slices.Delete(pool, drawn, drawn+1)
	}
	return options
}

func (g *Game) advanceOffer(h *Hero, out *rules.Events) {
	if h.Offer.Left == 1 {
		g.takeOption(h, 0, true, out)
		return
	}
	h.Offer.Left.countDown()
}

func (g *Game) takeOption(h *Hero, index uint8, automatic bool, out *rules.Events) {
	out.Emit(Upgraded{Slot: h.Slot, Card: g.Catalog.Cards(h)[index], Automatic: automatic})
	if option := h.Offer.Options[index]; option.IsWeapon {
		hand := h.handFor(option.Index)
		hand.Kind = option.Index
		hand.Level++
	} else {
		upgrade := &g.Catalog.Upgrades[option.Index]
		h.Ranks[option.Index]++
		h.gain(upgrade.Bonus)
		h.heal(upgrade.Heal)
	}
	h.Offer.Left = 0
	g.openOffer(h, out)
}
