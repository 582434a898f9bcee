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

func (g *Game) contestOutcome() string {
	if c := &g.Contest; g.Settings.Steps == 0 && c.Played == uint32(c.Race.Rounds) {
		return Ranked
	}
	return ""
}

// Deadline returns the steps until the check goes on without those who are not
// ready, and whether anyone is waiting for them.
func (c *Contest) Deadline() (rules.Step, bool) {
	return rules.Step(c.Patience), c.Round.Phase == round.Loading && c.Patience < checkPatience
}

// referee runs the rounds of the timed mode, within one call of New or Step.
type referee struct {
	*Contest
	game *Game
	out  *rules.Events
}

func (g *Game) referee(out *rules.Events) referee { return referee{&g.Contest, g, out} }

func (r referee) open() {
	r.Race = r.game.Settings.Race.withDefaults()
	r.Round.AwaitsAway = r.game.Settings.AwaitsAway
	r.Round.SetDuration(rules.Step(r.Race.Seconds)*StepRate, r.out)
	r.openLobby()
}

// openLobby clears the arena, and invites everyone to the next round.
func (r referee) openLobby() {
	r.game.beginAttempt(nil)
	for i := range r.game.Heroes {
		r.invite(r.game.Heroes[i].Slot)
	}
}

// invite puts a player in the lobby or the check, if either is open.
func (r referee) invite(slot rules.Slot) {
	if r.Round.JoinLobby(slot, r.out) != nil {
		r.Round.JoinCheck(slot)
	}
}

func (r referee) step(in rules.PlayerInputs) {
	change := r.Round.Step(in, r.out)
	for _, departure := range in.Left {
		if change.Over || r.Round.Phase == round.InGame {
			r.forfeit(departure.Slot)
		}
	}
	for _, player := range in.Joined {
		if !player.Returning {
			r.Scores[player.Slot] = Score{}
		}
		r.invite(player.Slot)
	}
	switch {
	case change.Began:
		r.beginRound()
	case change.Over:
		r.closeRound(change.Result)
	case r.Round.Phase == round.Loading && !in.Paused():
		r.awaitReady()
	}
}

// press acts on a player's buttons, also during a pause.
func (r referee) press(h *Hero, pressed uint32) {
	if pressed&ButtonReady != 0 {
		// The first to be ready opens the check.
		if r.Round.Phase == round.Idle && r.Round.Start(r.out, h.Slot) == nil {
			r.Patience = checkPatience
			r.out.Emit(RoundChanged{Change: "loading", Number: r.Played + 1, Players: r.Round.Check})
		}
		r.Round.JoinCheck(h.Slot)
		r.Round.Ready(h.Slot)
	}
	if pressed&ButtonStop != 0 && (r.Round.Active | r.Round.Check).Has(h.Slot) {
		r.Round.Stop()
	}
	if pressed&ButtonLeave != 0 && r.Round.Leave(h.Slot, r.out) && r.Round.Phase == round.InGame {
		r.forfeit(h.Slot)
		h.bench()
	}
}

// awaitReady keeps an idle player from holding up the rest. The game's
// own bots wait for ever, so a lone player can read the ranking in peace.
func (r referee) awaitReady() {
	waiting := false
	for slot := range (r.Round.Check &^ r.Round.Awaited).All() {
		waiting = waiting || !r.game.Heroes[slot].IsBot
	}
	if !waiting {
		r.Patience = checkPatience
		return
	}
	r.Patience.countDown()
	if r.Patience == 0 {
		for slot := range r.Round.Awaited.All() {
			r.Round.Leave(slot, nil)
		}
	}
}

func (r referee) beginRound() {
	r.game.beginAttempt(nil)
	for i := range r.game.Heroes {
		h := &r.game.Heroes[i]
		h.Benched = !r.Round.Active.Has(h.Slot)
		r.Scores[i] = Score{Entered: !h.Benched, Total: r.Scores[i].Total}
	}
	r.out.Emit(RoundChanged{Change: "started", Number: r.Played + 1, Players: r.Round.Active})
}

// judge takes those who have reached the goal out of the arena, and the
// fallen too once nobody is left to revive them.
func (r referee) judge() {
	for slot := range r.Round.Active.All() {
		h, score := &r.game.Heroes[slot], &r.Scores[slot]
		if !h.InArena() {
			continue
		}
		score.Slain = min(h.Kills, uint32(r.Race.Goal))
		if score.Slain == uint32(r.Race.Goal) && r.Round.Complete(slot, r.out) {
			score.Finish, score.Time = r.Round.Completed.Len, r.game.Attempt.Time
			h.bench()
		}
	}
	if r.game.NearestHero(arenaMiddle) == nil {
		for slot := range r.Round.Active.All() {
			if r.game.Heroes[slot].Down() {
				r.Round.Leave(slot, r.out)
			}
		}
	}
}

func (r referee) closeRound(result round.Result) {
	e := RoundChanged{Change: "stopped", Number: r.Played + 1, Players: result.Players, Reason: result.Reason}
	r.Last = result.Reason
	if result.Reason == round.StopCalled || result.Reason == round.CheckEmptied {
		for i := range r.Scores {
			r.Scores[i] = Score{Total: r.Scores[i].Total}
		}
	} else {
		r.award()
		r.Played++
		e.Change, e.Ranking = "ended", r.RoundRanking()
	}
	r.out.Emit(e)
	if r.game.contestOutcome() == "" {
		r.openLobby()
	}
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
