package dice_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/examples/dice"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
)

type player = cooptest.Player[dice.Game]

// start seats three players on a bad network. The seed's first roll has no 1.
func start(t *testing.T) *cooptest.Table[dice.Game] {
	table := cooptest.NewTable(t, dice.Rules{}, cooptest.TableOptions{
		Players:    3,
		Seed:       1,
		Conditions: cooptest.Conditions{Delay: 40 * time.Millisecond, Loss: 0.15},
	})
	table.Start()
	return table
}

// playSafe has each player roll two dice, and always vote to bank.
func playSafe(t *testing.T, table *cooptest.Table[dice.Game]) {
	table.OnFrame = func(p *player) {
		p.View(func(f coop.Frame[dice.Game]) {
			if g := f.Confirmed; g.Voting {
				require.NoError(t, p.Answer(dice.Vote{Turn: g.Turn, Bank: true}))
			} else if g.Roller == f.Local.Slot {
				require.NoError(t, p.Command(dice.Roll{Turn: g.Turn, Dice: 2}))
			}
		})
	}
}

// emitted returns the game's events of one type, as a player got them.
func emitted[E any](p *player) (found []E) {
	for _, e := range p.Events {
		run, _ := e.(coop.Run)
		if event, ok := run.Event.(E); ok {
			found = append(found, event)
		}
	}
	return found
}

func TestSafePlayWins(t *testing.T) {
	table := start(t)
	playSafe(t, table)
	table.Finish()

	for _, p := range table.Players {
		assert.Equal(t, []rules.Ended{{Outcome: "won"}}, emitted[rules.Ended](p))
		assert.Len(t, emitted[dice.Rolled](p), int(p.State().Turn), "one roll a turn, however often it was asked for")
	}
}

func TestOnlyTheRollerRolls(t *testing.T) {
	table := start(t)
	roller, other := table.Players[0], table.Players[1]
	assert.ErrorContains(t, roller.Command(dice.Roll{Turn: 1, Dice: 4}), "roll 1 to 3 dice")
	require.NoError(t, other.Command(dice.Roll{Turn: 1, Dice: 1}))
	table.Advance(2 * time.Second)

	assert.Empty(t, emitted[dice.Rolled](other))
}

func TestAVoteWaitsForAllAndTheMostWin(t *testing.T) {
	table := start(t)
	host, slow := table.Players[0], table.Players[2]
	require.NoError(t, host.Command(dice.Roll{Turn: 1, Dice: 1}))
	table.Until("the vote opens", func() bool { return table.Players[1].State().Voting && slow.State().Voting })
	pot := host.State().Pot

	require.NoError(t, host.Answer(dice.Vote{Turn: 1, Bank: true}))
	require.NoError(t, table.Players[1].Answer(dice.Vote{Turn: 1}))
	table.Advance(2 * time.Second)
	assert.Contains(t, host.Events, coop.Waiting{Choosing: []rules.Slot{2}})

	require.NoError(t, slow.Answer(dice.Vote{Turn: 1}))
	table.Until("the next turn", func() bool { return host.State().Turn == 2 })
	assert.Equal(t, pot, host.State().Pot)
	assert.Zero(t, host.State().Bank)
}

func TestTheOthersFinishWithoutAPlayerWhoCrashed(t *testing.T) {
	table := start(t)
	playSafe(t, table)
	table.Until("it is the last player's turn", func() bool { return table.Players[0].State().Roller == 2 })
	table.Players[2].Kill()
	table.Finish()

	assert.True(t, table.Players[0].State().Players[2].Gone)
	assert.Len(t, emitted[rules.Ended](table.Players[1]), 1)
}

// Random input seldom names the right turn, so the sync test is told how to play.
func TestSync(t *testing.T) {
	cooptest.SyncTest(t, dice.Rules{}, cooptest.SyncOptions{
		Steps: 100,
		Seeds: 4,
		Play: func(p *cooptest.SyncPlayer, random *rand.Rand) cooptest.Move {
			g := p.State.(*dice.Game)
			if g.Voting {
				p.Answer(dice.Vote{Turn: g.Turn, Bank: random.IntN(2) == 0})
			}
			return cooptest.Move{Command: dice.Roll{Turn: g.Turn, Dice: uint8(1 + random.IntN(3))}}
		},
	})
}
