package demo

import (
	"slices"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/round"
)

func (g *Game) step(in rules.PlayerInputs, out *rules.Events) {
	if g.Outcome != "" {
		return
	}
	for _, departure := range in.Left {
		g.depart(departure, out)
	}
	for _, player := range in.Joined {
		g.enter(player, out)
	}
	in.Inputs = g.weighPauses(in)
	if g.Settings.Mode == Timed {
		g.referee(out).step(in)
	}
	g.Paused = in.Paused() || g.deserted(in)
	for slot := range g.Heroes {
		// rules.Solo gives one input, however many bots play along.
		var input rules.Input
		if slot < len(in.Inputs) {
			input = in.Inputs[slot]
		}
		if h := &g.Heroes[slot]; !h.Gone {
			g.control(h, input, out)
		}
	}
	if !g.Paused && !g.resting() {
		g.advanceWorld(out)
		g.referee(out).judge()
	}
	g.Steps++
	g.judge(g.deserted(in), out)
}

// weighPauses returns the inputs without the pauses that the host has ended.
func (g *Game) weighPauses(in rules.PlayerInputs) []rules.Input {
	var held round.Set
	resumed := false
	for slot, input := range in.Inputs {
		if input.Paused {
			held |= 1 << slot
		}
		resumed = resumed || rules.Slot(slot) == in.Host && input.Pressed&ButtonResume != 0
	}
	if g.Overruled &= held; resumed {
		g.Overruled = held
	}
	g.PausedBy = held &^ g.Overruled
	if g.Overruled == 0 {
		return in.Inputs
	}
	inputs := slices.Clone(in.Inputs)
	for slot := range g.Overruled.All() {
		inputs[slot].Paused = false
	}
	return inputs
}

// deserted reports whether only a dedicated host is left, which keeps the world as it is for the players.
func (g *Game) deserted(in rules.PlayerInputs) bool {
	return in.Host == rules.NoSlot && !slices.ContainsFunc(g.Heroes, func(h Hero) bool { return !h.Gone })
}

// control applies one player's input, or makes it up for a bot's slot.
func (g *Game) control(h *Hero, in rules.Input, out *rules.Events) {
	held, pressed, answer := HeldCodec.Read(in.Held), in.Pressed, AnswerCodec.Read(in.Answer)
	if h.IsBot && !g.Paused {
		move := h.Bot.Play(g, h.Slot)
		held, pressed = move.Held, move.Pressed
		if move.Answer != nil {
			answer = *move.Answer
		}
	}
	if g.Settings.Mode == Timed && g.contestOutcome() == "" {
		g.referee(out).press(h, pressed)
	}
	// Answers count during a pause, for those who like to read their cards.
	if h.Offer.awaits(answer) {
		g.takeOption(h, answer.Option, false, out)
	}
	if !g.Paused && h.Standing() {
		g.moveHero(h, held, pressed&ButtonDash != 0, out)
	}
}

func (g *Game) advanceWorld(out *rules.Events) {
	g.advanceWave(out)
	g.moveEnemies()

	// From here until the dead are removed, no enemy moves or appears.
	g.grid.rebuild(g.Enemies)
	g.separateEnemies()
	g.fadeFlashes()
	for i := range g.Heroes {
		if h := &g.Heroes[i]; h.InArena() {
			g.advanceHero(h, out)
		}
	}
	g.moveBolts()
	g.removeDeadEnemies()

	g.moveBullets(out)
	g.moveGems()
	g.gainLevel(out)
	g.Attempt.Time++
}

// judge ends the attempt or the run, if it is over.
func (g *Game) judge(deserted bool, out *rules.Events) {
	outcome := g.attemptOutcome()
	if deserted && outcome == Lost {
		outcome = ""
	}
	switch {
	case g.Settings.Steps == 0:
		g.Outcome = outcome
	case g.Steps == g.Settings.Steps:
		g.Outcome = Finished
	case outcome != "" && g.players() > 0:
		out.Emit(AttemptEnded{outcome})
		g.beginAttempt(out)
	}
	if g.Outcome != "" {
		out.Emit(rules.Ended{Outcome: g.Outcome})
	}
}

func (g *Game) attemptOutcome() string {
	switch {
	case g.Settings.Mode == Timed:
		return g.contestOutcome()
	case g.Attempt.BossSlain:
		return Won
	case g.NearestHero(arenaMiddle) == nil:
		return Lost
	}
	return ""
}

func (g *Game) beginAttempt(out *rules.Events) {
	g.Attempt = Attempt{Number: g.Attempt.Number + 1, Level: 1}
	g.Enemies = g.Enemies[:0]
	g.Bolts, g.Bullets = g.Bolts[:0], g.Bullets[:0]
	g.Gems, g.Flashes = g.Gems[:0], g.Flashes[:0]
	for i := range g.Heroes {
		g.resetHero(&g.Heroes[i])
	}
	g.beginWave(0, out)
}

// players counts those who are in the arena.
func (g *Game) players() int32 {
	var n int32
	for i := range g.Heroes {
		if g.Heroes[i].InArena() {
			n++
		}
	}
	return n
}
