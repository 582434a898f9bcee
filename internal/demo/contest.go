package demo

import (
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/round"
)

// checkPatience is how long one who is ready waits for the rest.
const checkPatience = 30 * StepRate

// Contest is the timed mode's part of the state.
type Contest struct {
	Race  Race
	Round round.Round
	// Played counts the rounds that were ranked. One that was stopped is not.
	Played uint32
	// Last is why the last round or check is over.
	Last round.Reason
	// Patience runs while a person is ready. At zero the rest sit the round out.
	Patience Timer
	// Scores are by slot.
	Scores [rules.MaxSlots]Score
}

// RoundChanged announces each turn of the timed mode.
type RoundChanged struct {
	// Change is "loading", "started", "ended" or "stopped".
	Change string
	// Number counts from 1. A round that was stopped is played again under it.
	Number  uint32
	Players round.Set
	// Reason is set once the round is over, and Ranking if it has ended.
	Reason  round.Reason
	Ranking []Rank
}

// Completed says that a player has reached the goal. LocalEvent makes it of a
// [round.PlayerCompleted].
type Completed struct {
	Slot  rules.Slot
	Name  string
	Place int
}

// resting reports whether the run is between rounds, when no enemy comes.
func (g *Game) resting() bool {
	return g.Settings.Mode == Timed && g.Contest.Round.Phase != round.InGame
}

func (g *Game) openContest(out *rules.Events) {
	c := &g.Contest
	c.Race = g.Settings.Race.withDefaults()
	c.Round.SetDuration(rules.Step(c.Race.Seconds)*StepRate, out)
	g.openLobby(out)
}

// openLobby clears the arena, and invites everyone to the next round.
func (g *Game) openLobby(out *rules.Events) {
	g.beginAttempt(nil)
	for i := range g.Heroes {
		g.invite(g.Heroes[i].Slot, out)
	}
}

// invite puts a player in the lobby or the check, if either is open.
func (g *Game) invite(slot rules.Slot, out *rules.Events) {
	if r := &g.Contest.Round; r.JoinLobby(slot, out) != nil {
		r.JoinCheck(slot)
	}
}

func (g *Game) stepContest(in rules.PlayerInputs, out *rules.Events) {
	c := &g.Contest
	change := c.Round.Step(in, out)
	for _, departure := range in.Left {
		if change.Over || c.Round.Phase == round.InGame {
			c.forfeit(departure.Slot)
		}
	}
	for _, player := range in.Joined {
		if !player.Returning {
			c.Scores[player.Slot] = Score{}
		}
		g.invite(player.Slot, out)
	}
	switch {
	case change.Began:
		g.beginRound(out)
	case change.Over:
		g.closeRound(change.Result, out)
	case c.Round.Phase == round.Loading && !in.Paused():
		g.awaitReady()
	}
}

// pressRoundButtons acts on a player's wishes, also during a pause.
func (g *Game) pressRoundButtons(h *Hero, pressed uint32, out *rules.Events) {
	c, r := &g.Contest, &g.Contest.Round
	if pressed&ButtonReady != 0 {
		// The first to be ready opens the check.
		if r.Phase == round.Idle && r.Start(out, h.Slot) == nil {
			c.Patience = checkPatience
			out.Emit(RoundChanged{Change: "loading", Number: c.Played + 1, Players: r.Check})
		}
		r.JoinCheck(h.Slot)
		r.Ready(h.Slot)
	}
	if pressed&ButtonStop != 0 && (r.Active | r.Check).Has(h.Slot) {
		r.Stop()
	}
	if pressed&ButtonLeave != 0 && r.Leave(h.Slot, out) && r.Phase == round.InGame {
		c.forfeit(h.Slot)
		h.bench()
	}
}

// awaitReady keeps one who has walked away from holding up the rest. The game's
// own bots wait for ever, so a lone player can read the ranking in peace.
func (g *Game) awaitReady() {
	c, r := &g.Contest, &g.Contest.Round
	waiting := false
	for slot := range (r.Check &^ r.Awaited).All() {
		waiting = waiting || !g.Heroes[slot].IsBot
	}
	if !waiting {
		c.Patience = checkPatience
	} else if c.Patience.countDown(); c.Patience == 0 {
		for slot := range r.Awaited.All() {
			r.Leave(slot, nil)
		}
	}
}

// Deadline returns the steps until the check goes on without those who are not
// ready, and whether anyone is waiting for them.
func (c *Contest) Deadline() (rules.Step, bool) {
	return rules.Step(c.Patience), c.Round.Phase == round.Loading && c.Patience < checkPatience
}

func (g *Game) beginRound(out *rules.Events) {
	c := &g.Contest
	g.beginAttempt(nil)
	for i := range g.Heroes {
		h := &g.Heroes[i]
		h.Benched = !c.Round.Active.Has(h.Slot)
		c.Scores[i] = Score{Entered: !h.Benched, Total: c.Scores[i].Total}
	}
	out.Emit(RoundChanged{Change: "started", Number: c.Played + 1, Players: c.Round.Active})
}

// judgeRace takes those who have reached the goal out of the arena, and the
// fallen too once nobody is left to revive them.
func (g *Game) judgeRace(out *rules.Events) {
	c, r := &g.Contest, &g.Contest.Round
	for slot := range r.Active.All() {
		h, score := &g.Heroes[slot], &c.Scores[slot]
		if !h.InArena() {
			continue
		}
		score.Slain = min(h.Kills, uint32(c.Race.Goal))
		if score.Slain == uint32(c.Race.Goal) && r.Complete(slot, out) {
			score.Finish, score.Time = r.Completed.Len, g.Attempt.Time
			h.bench()
		}
	}
	if g.NearestHero(arenaMiddle) == nil {
		for slot := range r.Active.All() {
			if g.Heroes[slot].Down() {
				r.Leave(slot, out)
			}
		}
	}
}

func (g *Game) closeRound(result round.Result, out *rules.Events) {
	c := &g.Contest
	e := RoundChanged{Change: "stopped", Number: c.Played + 1, Players: result.Players, Reason: result.Reason}
	c.Last = result.Reason
	if result.Reason == round.StopCalled || result.Reason == round.CheckEmptied {
		for i := range c.Scores {
			c.Scores[i] = Score{Total: c.Scores[i].Total}
		}
	} else {
		c.award()
		c.Played++
		e.Change, e.Ranking = "ended", g.RoundRanking()
	}
	out.Emit(e)
	if g.contestOutcome() == "" {
		g.openLobby(out)
	}
}

func (g *Game) contestOutcome() string {
	if c := &g.Contest; g.Settings.Steps == 0 && c.Played == uint32(c.Race.Rounds) {
		return Ranked
	}
	return ""
}

// bench takes a hero out of the arena until the round is over.
func (h *Hero) bench() { h.Benched, h.Offer.Left = true, 0 }

// readyPress has a bot take a moment over the ranking, and then say that it is ready.
func (b *Bot) readyPress(g *Game, slot rules.Slot) uint32 {
	r := &g.Contest.Round
	if isReady := r.Check.Has(slot) && !r.Awaited.Has(slot); !isReady && b.Rand.Below(2) == 0 {
		return ButtonReady
	}
	return 0
}
