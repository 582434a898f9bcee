package demo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/round"
)

func timedSetup(t *testing.T, players int, steps rules.Step, race Race) rules.Setup {
	s := setup(t, 1, players)
	s.Settings = Settings{Steps: steps, Mode: Timed, Race: race}.Encode()
	return s
}

// press has some players press a button, and plays the step on which the round acts on it.
func (tb *table) press(button uint32, slots ...rules.Slot) {
	inputs := make([]rules.Input, len(tb.Heroes))
	for _, slot := range slots {
		inputs[slot].Pressed = button
	}
	tb.play(1, inputs...)
	tb.play(1)
}

func places(ranking []Rank) (rows [][3]int) {
	for _, r := range ranking {
		rows = append(rows, [3]int{r.Place, int(r.Slot), int(r.Total)})
	}
	return rows
}

func TestARoundRanksFinishersInOrderAndTheRestByEnemiesSlain(t *testing.T) {
	tb := newTable(t, timedSetup(t, 6, 0, Race{Seconds: 1}))
	tb.press(ButtonReady, 0, 1, 2, 3, 4)
	require.Equal(t, round.Loading, tb.Contest.Round.Phase)
	tb.press(ButtonReady, 5)
	for _, feat := range [][2]uint32{{3, 40}, {1, 55}, {0, 7}, {2, 7}, {4, 3}, {5, 30}} {
		tb.Heroes[feat[0]].Kills = feat[1]
		tb.play(1)
	}
	tb.press(ButtonLeave, 5)
	assert.False(t, tb.Heroes[3].InArena() || tb.Heroes[5].InArena())

	left := tb.Contest.Round.Timer.Left
	tb.play(2*StepRate, rules.Input{Paused: true})
	assert.Equal(t, left, tb.Contest.Round.Timer.Left)
	tb.play(int(left))
	assert.Equal(t, round.TimeUp, tb.Contest.Last)
	assert.Equal(t, [][3]int{{1, 3, 7}, {2, 1, 6}, {3, 0, 3}, {3, 2, 3}, {5, 4, 1}}, places(tb.Contest.RoundRanking()))
	assert.Equal(t, [3]int{6, 5, 0}, places(tb.RunRanking())[5])
	assert.Equal(t, 6, tb.Contest.Round.Lobby.Len())
}

func TestAStoppedRoundScoresNothing(t *testing.T) {
	tb := newTable(t, timedSetup(t, 3, 0, Race{Rounds: 1}))
	tb.press(ButtonLeave, 2)
	tb.press(ButtonReady, 0, 1)
	tb.Heroes[0].Kills = 40
	tb.press(ButtonStop, 2)
	require.Equal(t, round.InGame, tb.Contest.Round.Phase, "one who sits out has no say")
	tb.press(ButtonStop, 1)
	assert.Equal(t, round.StopCalled, tb.Contest.Last)
	assert.Zero(t, tb.Contest.Scores)
	assert.Empty(t, tb.Outcome)
}

func TestTheCheckWaitsOnlySoLongOnceAPersonIsReady(t *testing.T) {
	s := timedSetup(t, 3, 0, Race{})
	s.Players[2].Bot = true
	tb := newTable(t, s)
	tb.play(2 * checkPatience)
	require.Equal(t, round.Set(0b011), tb.Contest.Round.Awaited)
	tb.press(ButtonReady, 0)
	tb.play(checkPatience)
	assert.Equal(t, round.Set(0b101), tb.Contest.Round.Active)
}

func TestARoundEndsWhenNobodyIsLeftStanding(t *testing.T) {
	tb := newTable(t, timedSetup(t, 1, 0, Race{}))
	tb.press(ButtonReady, 0)
	tb.Heroes[0].Health = 0
	tb.play(2)
	assert.Equal(t, round.AllGone, tb.Contest.Last)
	assert.True(t, tb.Heroes[0].Standing())
}

func TestWhoComesInMidRoundWaitsForTheNext(t *testing.T) {
	tb := newTable(t, timedSetup(t, 3, 0, Race{Seconds: 1}))
	tb.Contest.Scores[1].Total, tb.Contest.Scores[2].Total = 5, 9
	tb.press(ButtonReady, 0, 1, 2)
	tb.apply(rules.PlayerInputs{Left: []rules.Departure{{Slot: 1}, {Slot: 2, Final: true}}})
	tb.apply(rules.PlayerInputs{Joined: []rules.Player{{Slot: 1, Returning: true}, {Slot: 2}}})
	assert.EqualValues(t, 1, tb.players())
	tb.play(StepRate)
	assert.Equal(t, [][3]int{{1, 1, 5}, {2, 0, 1}, {3, 2, 0}}, places(tb.RunRanking()))
	tb.press(ButtonReady, 0, 1, 2)
	assert.EqualValues(t, 3, tb.players())
}

func TestBotsPlayEveryRoundOfATimedRun(t *testing.T) {
	s := timedSetup(t, 4, 0, Race{})
	s.Players[3].Bot = true
	tb := newTable(t, s)
	tb.playRemotely(8, 4*minute)
	assert.Equal(t, Ranked, tb.Outcome)
	assert.Len(t, eventsOf[round.Ended](tb), 3)
	assert.GreaterOrEqual(t, len(eventsOf[round.PlayerCompleted](tb)), 6, "the default goal is within reach")
}

func TestStepsFixTheLengthOfATimedRun(t *testing.T) {
	tb := newTable(t, allBots(timedSetup(t, 2, 500, Race{Rounds: 1, Seconds: 1})))
	tb.play(600)
	assert.Equal(t, Finished, tb.Outcome)
	assert.EqualValues(t, 500, tb.Steps)
	assert.Greater(t, tb.Contest.Played, uint32(2))
}

func TestAModeThatMakesNoSenseIsRefused(t *testing.T) {
	for text, settings := range map[string]Settings{"no mode 7": {Mode: 7}, "timed mode only": {Race: Race{Goal: 1}}} {
		_, err := DecodeSettings(settings.Encode())
		assert.ErrorContains(t, err, text)
	}
}

func TestAReloadInTheReadyCheckKeepsItsTime(t *testing.T) {
	s := setup(t, 1, 2)
	s.Settings = NewSettings(0, Timed, Race{}, "").Encode()
	tb := newTable(t, s)
	tb.press(ButtonReady, 0)
	tb.apply(rules.PlayerInputs{Left: []rules.Departure{{Slot: 1}}})
	tb.play(checkPatience - StepRate)
	require.Equal(t, round.Loading, tb.Contest.Round.Phase)
	tb.play(2 * StepRate)
	assert.Equal(t, round.InGame, tb.Contest.Round.Phase)
}
