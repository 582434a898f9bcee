package cooptest_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

// fatal stands for a test, and panics with what would fail it.
type fatal struct{}

func (fatal) Helper()                           {}
func (fatal) Cleanup(func())                    {}
func (fatal) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

// In a test, pass its *testing.T.
func Example() {
	table := cooptest.NewTable(fatal{}, testgame.Rules{Steps: 300}, cooptest.TableOptions{
		Players:    3,
		Conditions: cooptest.Conditions{Delay: 30 * time.Millisecond, Loss: 0.15},
	})
	table.Start()
	table.Players[2].Press(testgame.ButtonCount)
	table.Finish()

	state := table.Players[0].State()
	fmt.Println(state.Steps, state.Players[2].Presses)
	// Output: 300 1
}

// forgetful keeps part of its state outside the state.
type forgetful struct {
	testgame.Rules
	calls *uint64
}

func (f forgetful) Step(g *testgame.Game, in rules.PlayerInputs, out *rules.Events) {
	f.Rules.Step(g, in, out)
	*f.calls++
	g.Seed = *f.calls
}

func TestATableFailsItsTestWithTheCause(t *testing.T) {
	table := cooptest.NewTable(fatal{}, forgetful{calls: new(uint64)}, cooptest.TableOptions{})
	table.Start()
	assert.PanicsWithValue(t,
		"cooptest: waiting until step 100, player 0 failed with desync: the players' states differ at step 60; odd slots: [1]; at step 60, Seed: 119, 120",
		func() { table.Play(100) })
	table.Advance(time.Second)
	assert.Panics(t, table.Finish, "an earlier failure counts too")
	for _, p := range table.Players {
		assert.Equal(t, coop.ReasonDesync, p.Failed().Reason)
	}
	assert.PanicsWithValue(t, "cooptest: no player is left to play", table.Finish)
}

func TestAWaitInVainSaysWhereEachPlayerStands(t *testing.T) {
	table := cooptest.NewTable(fatal{}, slow{}, cooptest.TableOptions{})
	assert.PanicsWithValue(t, `cooptest: waited 5m1s of simulated time until step 1
    player 0: in the lobby, until Start
    player 1: in the lobby, until Start`, func() { table.Play(1) })

	table.Start()
	table.Add(slow{}, coop.Options{}).Join("?", coop.JoinOptions{})
	table.Add(slow{}, coop.Options{}).Kill()
	defer func() {
		assert.Regexp(t, `^cooptest: waited 5m0s of simulated time until pigs fly
    player 0: on step \d+
    player 1: on step \d+, and the game awaits its answer
    player 2: failed with room: a room code is .*
    player 3: killed$`, recover())
	}()
	table.Until("pigs fly", func() bool { return false })
}

// slow takes few steps, and always awaits the answer of slot 1.
type slow struct{ testgame.Rules }

func (s slow) Spec() rules.Spec {
	spec := s.Rules.Spec()
	spec.StepRate = 5
	return spec
}

func (slow) Choosing(_ *testgame.Game, slot rules.Slot) bool { return slot == 1 }

func TestStartNamesTheLimitThatATableMisses(t *testing.T) {
	crowd := cooptest.NewTable(fatal{}, testgame.Rules{MaxPlayers: 2}, cooptest.TableOptions{Players: 3})
	assert.PanicsWithValue(t, "cooptest: waiting until all players have started, player 2 failed with leftOut: "+
		"the host started without this player (3 are seated, and Spec.MaxPlayers is 2)", crowd.Start)

	alone := cooptest.NewTable(fatal{}, testgame.Rules{}, cooptest.TableOptions{Players: 1})
	assert.PanicsWithValue(t, "cooptest: the host cannot start with 1 linked and 0 bots: Spec.MinPlayers is 2", alone.Start)
}

func TestAHiddenPlayerFinishesOrFailsTheTest(t *testing.T) {
	table := cooptest.NewTable(fatal{}, testgame.Rules{Steps: 100}, cooptest.TableOptions{Players: 3})
	table.Start()
	table.Players[1].Hidden, table.Players[2].Hidden = true, true
	table.Players[2].Update(coop.Controls{Held: "nonsense"})
	assert.Panics(t, table.Finish)
	assert.Equal(t, coop.ReasonBadInput, table.Players[2].Failed().Reason)
	table.Finish()
	assert.Equal(t, coop.PhaseEnded, table.Players[1].Phase())
}

// busyTable has four players who keep walking and pressing.
func busyTable(t testing.TB) *cooptest.Table[testgame.Game] {
	table := cooptest.NewTable(t, testgame.Rules{}, cooptest.TableOptions{
		Players: 4, Conditions: cooptest.Conditions{Delay: 15 * ms, Jitter: 5 * ms, Loss: 0.05},
	})
	table.Start()
	table.OnFrame = func(p *cooptest.Player[testgame.Game]) {
		if frame := int(table.Now()/cooptest.FrameInterval) + p.Index; frame%16 == 0 {
			p.Held = testgame.Held{Walk: int8(frame%3 - 1)}
			p.Press(testgame.ButtonCount)
		}
	}
	return table
}

func BenchmarkTableOfFour(b *testing.B) {
	table := busyTable(b)
	b.ReportAllocs()
	for b.Loop() {
		table.Advance(time.Second)
	}
	b.ReportMetric(float64(table.Players[3].Stats().Step)/60/b.Elapsed().Seconds(), "x-real-time")
}

func heapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only ages what sync.Pool holds
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkAnHourOfPlay(b *testing.B) {
	for b.Loop() {
		table := busyTable(b)
		table.Play(60 * 60)
		b.ReportMetric(heapBytes()/1024, "KiB-after-a-minute")
		table.Play(60 * 60 * 60)
		b.ReportMetric(heapBytes()/1024, "KiB-after-an-hour")
		runtime.KeepAlive(table)
	}
}

func TestMemoryStaysFlat(t *testing.T) {
	table := busyTable(t)
	table.Play(60 * 60)
	before := heapBytes()
	table.Play(6 * 60 * 60)
	require.InDelta(t, before, heapBytes(), 16<<10, "less than a byte a step")
	runtime.KeepAlive(table)
}

func TestATableResumesAnothersSave(t *testing.T) {
	ada, bo := cooptest.NewIdentity("Ada"), cooptest.NewIdentity("Bo")
	first := cooptest.NewTable(t, testgame.Rules{}, cooptest.TableOptions{Identities: []coop.Identity{ada, bo}})
	first.Start()
	first.Play(100)
	save := first.Save(first.Players[1])

	second := cooptest.NewTable(t, testgame.Rules{}, cooptest.TableOptions{Identities: []coop.Identity{bo, ada}, Resume: save})
	second.Start()
	assert.GreaterOrEqual(t, second.Players[0].Stats().Step, rules.Step(100))
	second.Players[0].View(func(f coop.Frame[testgame.Game]) { assert.EqualValues(t, 1, f.Local.Slot, "Bo's own") })
}
