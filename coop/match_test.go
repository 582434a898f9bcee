package coop_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

// slowMatch loads, a little on each tick, content that holds the settings.
type slowMatch struct {
	// ticks is how many a load takes, and mod is added to its content.
	ticks int
	mod   string
	err   error

	loads, left int
	settings    string
	wanted      bool
	// live is the match's scope as of the last tick.
	live   bool
	loaded *content.Set
}

func (m *slowMatch) Load(settings []byte) load.RequestID {
	m.settings, m.wanted, m.left, m.loaded = string(settings), true, m.ticks, nil
	m.loads++
	return load.RequestID(m.loads)
}

func (m *slowMatch) Teardown() { m.wanted = false }

func (m *slowMatch) Idle() <-chan struct{} {
	idle := make(chan struct{})
	close(idle)
	return idle
}

func (m *slowMatch) Tick() load.Status {
	m.live = m.wanted && m.left == 0 && m.err == nil
	switch {
	case !m.wanted:
		return load.Status{}
	case m.left > 0:
		m.left--
		return load.Status{Progress: 1 - float64(m.left+1)/float64(m.ticks)}
	case m.err != nil:
		return load.Status{Err: m.err, Message: "The map is broken."}
	}
	if m.loaded == nil {
		m.loaded = mapContent(m.settings + m.mod)
	}
	return load.Status{Progress: 1, Ready: true, Content: m.loaded}
}

func mapContent(name string) *content.Set {
	set, err := content.FromValues(map[string]any{"map": name})
	if err != nil {
		panic(err)
	}
	return set
}

const ticksASecond = int(time.Second / cooptest.TickInterval)

// mapped is the test game with the map of its content in its state.
type mapped struct{ testgame.Rules }

func (r mapped) New(s rules.Setup, out *rules.Events) (*game, error) {
	var name string
	err := s.Content.Decode("map", &name)
	s.Settings = []byte("on " + name)
	g, _ := r.Rules.New(s, out)
	return g, err
}

func loadingLobby(t *testing.T, r testgame.Rules, matches ...*slowMatch) *table {
	return cooptest.NewTable(t, mapped{r}, cooptest.TableOptions{
		Players: len(matches), Conditions: near, Settings: []byte("cave"),
		Match: func(player int) coop.MatchLoader { return matches[player] },
	})
}

func TestStep0WaitsForEveryLoadAndShowsItsProgress(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		tb := loadingLobby(t, r, &slowMatch{ticks: ticksASecond}, &slowMatch{}, &slowMatch{ticks: 40 * ticksASecond})
		tb.Players[0].Start()
		tb.Advance(16 * time.Second)
		for _, p := range tb.Players {
			require.Equal(t, coop.PhaseLoading, p.Phase())
			shown := eventsOf[coop.Loading](p)
			now := shown[len(shown)-1].Players
			assert.Equal(t, coop.LoadingPlayer{ID: 2, Name: "Guest 2", Progress: 1, Ready: true}, now[1])
			assert.InDelta(t, 0.5, now[2].Progress, 0.06)
			for i := 1; i < len(shown); i++ {
				require.GreaterOrEqual(t, shown[i].Players[2].Progress, shown[i-1].Players[2].Progress)
			}
			p.Press(testgame.ButtonCount)
		}
		tb.Play(30)
		for _, p := range tb.Players {
			assert.Equal(t, "on cave", p.State().Settings)
			assert.Zero(t, p.State().Players[p.Index].Presses, "input waits too")
			assert.Empty(t, eventsOf[testgame.Left](p))
		}
	})
}

func TestAGuestWhoseLoadFailsLeavesAndTheRestStart(t *testing.T) {
	cause := errors.New("cave.json: line 3")
	tb := loadingLobby(t, testgame.Rules{}, &slowMatch{}, &slowMatch{}, &slowMatch{ticks: 100, err: cause})
	tb.Players[0].Start()
	f := fails(t, tb, tb.Players[2], coop.ReasonContent)
	assert.Equal(t, "The map is broken.", f.Message)
	assert.ErrorIs(t, f.Err, cause)
	tb.Play(10)
	assert.Len(t, tb.Players[0].State().Players, 2)
}

func TestAHostWhoseLoadFailsStartsNothing(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		guest := &slowMatch{}
		tb := loadingLobby(t, r, &slowMatch{ticks: 100, err: io.ErrUnexpectedEOF}, guest, &slowMatch{})
		tb.Players[0].Start()
		fails(t, tb, tb.Players[0], coop.ReasonContent)
		tb.Advance(3 * time.Second)
		assert.False(t, guest.live)
		for _, p := range tb.Players {
			assert.Empty(t, eventsOf[coop.Started](p))
		}
		if r.Netcode == rules.Classic {
			fails(t, tb, tb.Players[1], coop.ReasonHostLost)
			fails(t, tb, tb.Players[2], coop.ReasonHostLost)
			return
		}
		assert.IsType(t, coop.Lobby{}, tb.Players[2].Events[len(tb.Players[2].Events)-1])
		tb.Players[1].Start()
		tb.Play(10)
		assert.Equal(t, "on cave", tb.Players[2].State().Settings)
	})
}

func TestALoadPastTheTimeOutIsLeftOutOrJoinsLate(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		slow := &slowMatch{ticks: 100 * ticksASecond}
		tb := loadingLobby(t, r, &slowMatch{}, &slowMatch{}, slow)
		tb.Players[0].Start()
		assert.InDelta(t, time.Minute, tb.Until("the start", func() bool { return tb.Players[1].Phase() == coop.PhaseRunning }), float64(200*ms))
		if r.Netcode == rules.Classic {
			fails(t, tb, tb.Players[2], coop.ReasonLeftOut)
			return
		}
		tb.Until("it is in", func() bool { return tb.Players[2].Phase() == coop.PhaseRunning })
		assert.Equal(t, 1, slow.loads)
		stillPlaying(t, tb, tb.Players...)
	})
}

func TestAHostThatNeverLoadsGivesUp(t *testing.T) {
	tb := loadingLobby(t, testgame.Rules{}, &slowMatch{ticks: 1 << 30}, &slowMatch{})
	tb.Players[0].Start()
	assert.Contains(t, fails(t, tb, tb.Players[0], coop.ReasonContent).Message, "in time")
}

func TestTheLoadedContentIsInTheFingerprint(t *testing.T) {
	tb := loadingLobby(t, resilient, &slowMatch{}, &slowMatch{}, &slowMatch{mod: "+mod"})
	tb.Players[0].Start()
	assert.Contains(t, fails(t, tb, tb.Players[2], coop.ReasonContentMismatch).Message, "the match's content")
	for _, match := range []coop.MatchLoader{&slowMatch{mod: "+mod"}, nil} {
		late := tb.Add(mapped{resilient}, coop.Options{Match: match})
		late.Join(string(tb.Code), coop.JoinOptions{})
		fails(t, tb, late, coop.ReasonContentMismatch)
	}
	stillPlaying(t, tb, tb.Players[:2]...)
}

func TestALateJoinerLoadsTheSameWayAndRecordsWhich(t *testing.T) {
	tb := loadingLobby(t, resilient, &slowMatch{}, &slowMatch{})
	tb.Start()
	tb.Players[0].Leave()
	tb.Advance(3 * time.Second)
	var f file
	options := f.options()
	options.Match = &slowMatch{ticks: 20 * ticksASecond}
	late := tb.Add(mapped{resilient}, options)
	late.Join(string(tb.Code), coop.JoinOptions{Name: "Late"})
	assert.Less(t, stall(tb, tb.Players[1], 25*time.Second), 30*ms)
	shown := eventsOf[coop.Loading](late)
	assert.Equal(t, []coop.LoadingPlayer{{ID: 3, Name: "Late", Progress: 1, Ready: true}}, shown[len(shown)-1].Players)
	stillPlaying(t, tb, tb.Players[1:]...)

	recorded, err := replay.Read(bytes.NewReader(f.Bytes()))
	require.NoError(t, err)
	_, err = replay.NewPlayer(recorded, mapped{resilient}, mapContent(string(recorded.Header.Settings)))
	assert.NoError(t, err)
}

func TestARematchLoadsItsOwnMap(t *testing.T) {
	guest := &slowMatch{ticks: 50}
	tb := loadingLobby(t, testgame.Rules{Steps: 20}, &slowMatch{}, guest)
	tb.Start()
	tb.Finish()
	assert.True(t, guest.live, "the end is still shown")
	tb.Players[0].Rematch()
	tb.Advance(time.Second)
	assert.False(t, guest.live)
	require.NoError(t, tb.Players[0].SetSettings([]byte("moor")))
	tb.Start()
	assert.Equal(t, "on moor", tb.Players[1].State().Settings)
}

func TestAMatchIsTornDownOnLeavingButNeverDuringAView(t *testing.T) {
	host, guest := &slowMatch{}, &slowMatch{}
	tb := loadingLobby(t, testgame.Rules{}, host, guest)
	tb.Start()
	var left <-chan struct{}
	tb.Players[1].View(func(coop.Frame[game]) {
		left = tb.Players[1].Leave()
		assert.True(t, guest.live)
		assert.False(t, isClosed(left))
	})
	assert.False(t, guest.live)
	assert.True(t, isClosed(left))
	assert.True(t, isClosed(tb.Players[0].Leave()), "with no further tick")
	assert.False(t, host.live)
}

func TestAHostKilledWhileAllLoadIsFollowedInTheLobby(t *testing.T) {
	tb := loadingLobby(t, resilient, &slowMatch{ticks: 1 << 20}, &slowMatch{ticks: 500}, &slowMatch{ticks: 5000})
	tb.Players[0].Start()
	tb.Advance(3 * time.Second)
	tb.Players[0].Kill()
	tb.Until("a new lobby", func() bool { return tb.Players[1].Lobby().Role == coop.RoleHost && tb.Players[1].Lobby().CanStart })
	tb.Players[1].Start()
	tb.Play(10)
	assert.Equal(t, "on cave", tb.Players[2].State().Settings)
}

func TestAGuestThatIsStillLoadingDoesNotTakeOverTheRun(t *testing.T) {
	tb := loadingLobby(t, resilient, &slowMatch{}, &slowMatch{ticks: 1 << 30}, &slowMatch{}, &slowMatch{})
	tb.Players[0].Start()
	tb.Advance(65 * time.Second)
	tb.Players[0].Kill()
	assert.Less(t, stall(tb, tb.Players[3], 10*time.Second), 5*time.Second)
	assert.Contains(t, fails(t, tb, tb.Players[1], coop.ReasonContent).Message, "in time", "nor does it load for ever")
}

func TestStep0WaitsForAGuestWhoseLinkIsMadeAgain(t *testing.T) {
	tb := loadingLobby(t, resilient, &slowMatch{}, &slowMatch{}, &slowMatch{ticks: 30 * ticksASecond})
	tb.Players[0].Start()
	tb.Advance(time.Second)
	tb.Players[2].Endpoint.SetCut(true)
	tb.Advance(6 * time.Second)
	tb.Players[2].Endpoint.SetCut(false)
	tb.Play(1)
	assert.Zero(t, eventsOf[coop.Started](tb.Players[2])[0].Step)
}

func TestARealMatchWaitsForItsServicesAndCanBeCancelled(t *testing.T) {
	matches, worlds := make([]*load.Match, 3), make([]load.World, 3)
	tb := cooptest.NewTable(t, mapped{}, cooptest.TableOptions{Players: 3, Settings: []byte("cave"), Match: func(i int) coop.MatchLoader {
		matches[i] = load.New(load.Options{
			Plan: func(settings []byte) (load.Plan, error) {
				return load.Plan{Layers: []load.Layer{load.Documents("map", mapContent(string(settings)))}}, nil
			},
			Readiness: load.Policy{Required: []string{"navigation"}},
			Announce:  func(w load.World) { worlds[i] = w },
			Go:        func(work func()) { work() },
		})
		return matches[i]
	}})
	tb.Players[0].Start()
	tb.Advance(time.Second)
	worlds[0].Report("navigation", nil)
	matches[2].Teardown()
	assert.ErrorIs(t, fails(t, tb, tb.Players[2], coop.ReasonContent).Err, context.Canceled)
	assert.Equal(t, coop.PhaseLoading, tb.Players[0].Phase())
	worlds[1].Report("navigation", nil)
	tb.Play(10)
	assert.Equal(t, "on cave", tb.Players[1].State().Settings)
}
