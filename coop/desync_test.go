package coop_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

// faulty is the test game with its default State, and a fault after each step.
type faulty struct {
	testgame.Rules
	state rules.State[game]
	fault func(g *game, out *rules.Events)
}

func (f faulty) State() rules.State[game] { return f.state }

func (f faulty) Step(g *game, in rules.PlayerInputs, out *rules.Events) {
	if f.Rules.Step(g, in, out); f.fault != nil {
		f.fault(g, out)
	}
}

// strayAt moves slot 1 on each of some steps, as often as they are simulated.
func strayAt(steps ...rules.Step) func(*game, *rules.Events) {
	return func(g *game, _ *rules.Events) {
		for _, step := range steps {
			if g.Steps == step {
				g.Players[1].X++
			}
		}
	}
}

// once has a fault strike only the first time that it changes the state.
func once(fault func(*game, *rules.Events)) func(*game, *rules.Events) {
	struck := false
	return func(g *game, out *rules.Events) {
		if before := g.Players[1].X; !struck {
			fault(g, out)
			struck = g.Players[1].X != before
		}
	}
}

// tableOf starts a run in which each player has rules of its own.
func tableOf(t testing.TB, options cooptest.TableOptions, each ...rules.CoopRules[game]) *table {
	t.Helper()
	options.Players = 1
	tb := cooptest.NewTable(t, each[0], options)
	for _, r := range each[1:] {
		join(tb, r, coop.Options{})
	}
	tb.Until("the host has all linked", func() bool {
		players := tb.Players[0].Lobby().Players
		return len(players) == len(each) && players[len(each)-1].Linked
	})
	tb.Start()
	return tb
}

// oneFaulty starts a run of several players, of whom one has a fault.
func oneFaulty(t testing.TB, sound faulty, players, odd int, fault func(*game, *rules.Events)) *table {
	t.Helper()
	each := make([]rules.CoopRules[game], players)
	for i := range each {
		each[i] = sound
	}
	sound.fault = fault
	each[odd] = sound
	return tableOf(t, cooptest.TableOptions{Conditions: near}, each...)
}

// sharedReport waits for every player to fail, with one report.
func sharedReport(t *testing.T, tb *table) *coop.Desync {
	t.Helper()
	first := fails(t, tb, tb.Players[0], coop.ReasonDesync).Desync
	for _, p := range tb.Players[1:] {
		assert.Equal(t, first.Report, fails(t, tb, p, coop.ReasonDesync).Desync.Report)
	}
	return first
}

func TestADesyncIsExplainedDownToTheStepAndField(t *testing.T) {
	ownHash := variant{}.State()
	for name, sound := range map[string]faulty{
		"classic":           {},
		"resilient":         {Rules: resilient},
		"a hash of its own": {state: ownHash},
	} {
		for _, odd := range []int{0, 3} {
			t.Run(name, func(t *testing.T) {
				tb := oneFaulty(t, sound, 4, odd, strayAt(71))
				d := sharedReport(t, tb)
				assert.EqualValues(t, 120, d.Step)
				assert.Equal(t, []rules.Slot{rules.Slot(odd)}, d.Odd())
				assert.Equal(t, [2]rules.Step{71, 71}, [2]rules.Step{d.Earliest, d.Latest})
				require.NotNil(t, d.Comparison, d.Note)
				assert.Equal(t, []replay.Field{{Path: "Players[1].X", Sound: "0", Odd: "1"}}, d.Comparison.Fields)
				assert.EqualValues(t, odd, d.Comparison.Odd.Slot)
				assert.Contains(t, tb.Players[1].Failed().Message, "at step 71, Players[1].X: 0, 1")
			})
		}
	}
}

func TestAFaultThatDoesNotRepeatIsPlacedBetweenTwoHashes(t *testing.T) {
	for _, odd := range []int{0, 2} {
		d := sharedReport(t, oneFaulty(t, faulty{}, 3, odd, once(strayAt(71))))
		assert.Equal(t, [2]rules.Step{61, 120}, [2]rules.Step{d.Earliest, d.Latest})
		assert.Equal(t, "Players[1].X: 0, 1", d.Comparison.Fields[0].String())
		assert.True(t, d.Comparison.Odd.Unsteady)
		assert.False(t, d.Comparison.Sound.Unsteady)
		assert.Contains(t, d.String(), "map order")
	}
}

func TestADesyncsFileReproducesIt(t *testing.T) {
	tb := oneFaulty(t, faulty{}, 3, 2, strayAt(200))
	tb.Players[0].Held = testgame.Held{Walk: 1}
	report := sharedReport(t, tb).Report
	play := func(p *player, r faulty) error {
		file, err := replay.Read(bytes.NewReader(p.Failed().Desync.File))
		require.NoError(t, err)
		assert.Equal(t, []replay.Report{report}, file.Reports)
		assert.Equal(t, report.Step, file.Last)
		return playAll(t, file, r)
	}
	var mismatch *replay.MismatchError
	assert.NoError(t, play(tb.Players[0], faulty{}))
	assert.NoError(t, play(tb.Players[1], faulty{}))
	assert.NoError(t, play(tb.Players[2], faulty{fault: strayAt(200)}))
	require.ErrorAs(t, play(tb.Players[2], faulty{}), &mismatch)
	assert.Equal(t, replay.MismatchError{Step: 240, Recorded: report.Claims[2].Hash, Simulated: report.Claims[0].Hash}, *mismatch)
}

type oddStart struct{ testgame.Rules }

func (r oddStart) New(s rules.Setup, out *rules.Events) (*game, error) {
	s.Settings = []byte("odd")
	return r.Rules.New(s, out)
}

func TestADesyncInNew(t *testing.T) {
	tb := lobbyOf(t, 2, testgame.Rules{})
	join(tb, oddStart{}, coop.Options{})
	tb.Players[0].Start()
	d := sharedReport(t, tb)
	assert.Zero(t, d.Step+d.Latest)
	assert.Equal(t, `Settings: "", "odd"`, d.Comparison.Fields[0].String())
}

func TestADesyncAfterTheEnd(t *testing.T) {
	tb := oneFaulty(t, faulty{Rules: testgame.Rules{Steps: 30}}, 2, 1, strayAt(25))
	d := sharedReport(t, tb)
	assert.Equal(t, [2]rules.Step{30, 25}, [2]rules.Step{d.Step, d.Latest})
	assert.Len(t, eventsOf[rules.Ended](tb.Players[1]), 1)
}

func endAt(step rules.Step) func(*game, *rules.Events) {
	return func(g *game, out *rules.Events) {
		if g.Steps == step {
			out.Emit(rules.Ended{})
		}
	}
}

func TestADesyncOverWhenTheRunEnds(t *testing.T) {
	for _, odd := range []int{0, 2} {
		d := sharedReport(t, oneFaulty(t, faulty{}, 3, odd, endAt(77)))
		assert.Equal(t, [3]rules.Step{77, 77, 77}, [3]rules.Step{d.Step, d.Earliest, d.Latest})
		assert.Empty(t, d.Comparison.Fields)
		assert.Contains(t, d.String(), "only one of them ended the run")
	}
}

func TestACustomSaveGivesByteOffsets(t *testing.T) {
	state := rules.State[game]{
		Save: func(g *game) ([]byte, error) {
			return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(g.Steps)), uint32(g.Players[1].X)), nil
		},
		Load: func(data []byte) (*game, error) {
			return &game{Steps: rules.Step(binary.BigEndian.Uint32(data)), Players: []testgame.Player{{}, {X: int32(binary.BigEndian.Uint32(data[4:]))}}}, nil
		},
	}
	d := sharedReport(t, oneFaulty(t, faulty{state: state}, 2, 1, strayAt(10)))
	assert.EqualValues(t, 10, d.Latest)
	assert.Equal(t, "byte 7: 00, 01", d.Comparison.Fields[0].String())
}

func isAboutADesync(data []byte) bool {
	m, _ := wire.Decode(data)
	chunk, _ := m.(wire.Chunk)
	return chunk.Desync
}

func TestTheReportComesInBoundedTimeWithoutThePeersState(t *testing.T) {
	tb := lobbyOf(t, 2, testgame.Rules{})
	join(tb, faulty{fault: strayAt(5)}, coop.Options{Rooms: &tapped{Rooms: tb.Network.NewEndpoint(), send: func(_ coop.Channel, data []byte) []byte {
		if isAboutADesync(data) {
			return wire.Encode(wire.Heartbeat{})
		}
		return data
	}}})
	tb.Start()
	took := tb.Until("the host fails", func() bool { return tb.Players[0].Phase() == coop.PhaseIdle })
	assert.InDelta(t, 11*time.Second, took, float64(500*ms))
	d := sharedReport(t, tb)
	assert.Nil(t, d.Comparison)
	assert.Equal(t, []rules.Slot{2}, d.Odd())
	assert.Contains(t, d.String(), "did not come in time")
}

func TestAGuestHasTheVerdictIfTheHostVanishes(t *testing.T) {
	tb := oneFaulty(t, faulty{}, 3, 2, strayAt(5))
	tb.Until("the verdict", func() bool { return tb.Players[1].Phase() == coop.PhaseComparing })
	tb.Players[0].Kill()
	for _, p := range tb.Players[1:] {
		tb.Until("the guest fails", func() bool { return p.Failed().Reason != "" })
		require.Equal(t, coop.ReasonDesync, p.Failed().Reason)
		assert.Equal(t, []rules.Slot{2}, p.Failed().Desync.Odd())
	}
}

func TestAReportWithNoStatesClaimsNoExactStep(t *testing.T) {
	for leaver := range 2 {
		tb := oneFaulty(t, faulty{}, 3, 1, strayAt(71))
		tb.Until("the verdict", func() bool { return tb.Players[leaver].Phase() == coop.PhaseComparing })
		tb.Players[leaver].Leave()
		d := fails(t, tb, tb.Players[2], coop.ReasonDesync).Desync
		assert.Nil(t, d.Comparison)
		assert.Equal(t, [2]rules.Step{61, 120}, [2]rules.Step{d.Earliest, d.Latest})
	}
}

func TestOfTwoOddPlayersTheReportShowsTheEarlier(t *testing.T) {
	later := faulty{fault: func(g *game, _ *rules.Events) {
		if g.Steps == 110 {
			g.Seed++
		}
	}}
	for _, each := range [][]rules.CoopRules[game]{
		{faulty{}, later, faulty{fault: strayAt(65)}, faulty{}},
		{later, faulty{}, faulty{fault: strayAt(65)}, faulty{}},
	} {
		d := sharedReport(t, tableOf(t, cooptest.TableOptions{Conditions: near}, each...))
		assert.Equal(t, [2]rules.Step{65, 65}, [2]rules.Step{d.Earliest, d.Latest})
		assert.EqualValues(t, 2, d.Comparison.Odd.Slot)
		assert.Equal(t, []replay.Field{{Path: "Players[1].X", Sound: "0", Odd: "1"}}, d.Comparison.Fields)
	}
}

func TestASaveThatFailsCostsOnlyTheFields(t *testing.T) {
	state := variant{}.State()
	state.Save = func(*game) ([]byte, error) { return nil, io.ErrShortWrite }
	state.Load = func([]byte) (*game, error) { return nil, io.ErrShortWrite }
	d := sharedReport(t, oneFaulty(t, faulty{state: state}, 2, 1, strayAt(5)))
	assert.Equal(t, "the game's Save failed", d.Note)
}
