package demo

import (
	"sync"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

var builtIn = sync.OnceValues(Content)

// table plays a game with no network, and keeps its events.
type table struct {
	*Game
	t      require.TestingT
	state  rules.State[Game]
	events []rules.Event
}

// setup seats n players, who take the built-in heroes in turn.
func setup(t require.TestingT, seed uint64, n int) rules.Setup {
	set, err := builtIn()
	require.NoError(t, err)
	s, picks := rules.Setup{Content: set, Seed: seed}, Rules{}.Picks(set)
	for i := range n {
		s.Players = append(s.Players, rules.Player{Slot: rules.Slot(i), Pick: picks[(int(seed)+i)%len(picks)]})
	}
	return s
}

func allBots(s rules.Setup) rules.Setup {
	for i := range s.Players {
		s.Players[i].Bot = true
	}
	return s
}

func newTable(t require.TestingT, s rules.Setup) *table {
	state, err := Rules{}.State().Resolve(s.Content)
	require.NoError(t, err)
	var out rules.Events
	g, err := Rules{}.New(s, &out)
	require.NoError(t, err)
	require.NoError(t, state.Bind(g, s.Content))
	return &table{Game: g, t: t, state: state, events: out.Take()}
}

// emptyArena seats n unarmed rangers far apart, where no enemy comes uninvited.
func emptyArena(t require.TestingT, n int) *table {
	s := setup(t, 1, n)
	for i := range s.Players {
		s.Players[i].Pick = "ranger"
	}
	tb := newTable(t, s)
	for i := range tb.Catalog.Waves {
		tb.Catalog.Waves[i].Spawns = nil
	}
	for i := range tb.Heroes {
		tb.Heroes[i].Pos = at(int32(i)*300, 0)
		tb.Heroes[i].Weapons[0] = Weapon{}
	}
	return tb
}

// at is a position in pixels from the middle of the arena.
func at(x, y int32) Vec { return arenaMiddle.Add(Vec{X: fixed.Int(x), Y: fixed.Int(y)}) }

// place adds an enemy that has already risen. The pointer lasts until the list
// of enemies changes.
func (tb *table) place(id string, pos Vec, health int32) *Enemy {
	tb.addEnemy(uint8(indexOf(tb.Catalog.Enemies, id)), pos, health)
	e := &tb.Enemies[len(tb.Enemies)-1]
	e.Mode, e.ModeLeft = Chasing, 0
	return e
}

func (tb *table) apply(in rules.PlayerInputs) {
	var out rules.Events
	in.Step = tb.Steps
	Rules{}.Step(tb.Game, in, &out)
	tb.events = append(tb.events, out.Take()...)
}

// play repeats the inputs of the first slots for some steps.
func (tb *table) play(steps int, inputs ...rules.Input) {
	for range steps {
		tb.apply(rules.PlayerInputs{Inputs: inputs})
	}
}

func (tb *table) leave(slot rules.Slot) {
	tb.apply(rules.PlayerInputs{Left: []rules.Departure{{Slot: slot, Final: true, Cause: rules.Quit}}})
}

func (tb *table) input(m Move) rules.Input {
	held, err := HeldCodec.Encode(m.Held)
	require.NoError(tb.t, err)
	in := rules.Input{Held: held, Pressed: m.Pressed}
	if m.Answer != nil {
		in.Answer, err = AnswerCodec.Encode(*m.Answer)
		require.NoError(tb.t, err)
	}
	return in
}

const minute = 60 * StepRate

// playRemotely has a bot outside the game play each slot, as over a network:
// its inputs land lag steps late. It stops at the end of the run or at a step.
func (tb *table) playRemotely(lag int, until rules.Step) {
	bots := make([]*Bot, len(tb.Heroes))
	for i := range bots {
		bots[i] = NewBot(uint64(tb.Rand) + uint64(i))
	}
	inFlight := make([][]rules.Input, lag)
	for tb.Outcome == "" && tb.Steps < until {
		inputs := make([]rules.Input, len(bots))
		for i, bot := range bots {
			inputs[i] = tb.input(bot.Play(tb.Game, rules.Slot(i)))
		}
		inFlight = append(inFlight, inputs)
		tb.play(1, inFlight[0]...)
		inFlight = inFlight[1:]
	}
}

func (tb *table) hash() rules.Hash { return tb.state.Hash(tb.Game) }

func eventsOf[E any](tb *table) (found []E) {
	for _, event := range tb.events {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}
