package coop_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/testgame"
)

type file struct {
	bytes.Buffer
	closed   int
	closeErr error
	// before, if set, is called with each write, and may fail it.
	before func() error
}

func (f *file) Write(data []byte) (int, error) {
	if f.before != nil {
		if err := f.before(); err != nil {
			return 0, err
		}
	}
	return f.Buffer.Write(data)
}

func (f *file) Close() error {
	f.closed++
	return f.closeErr
}

func (f *file) options() coop.Options {
	return coop.Options{Record: func() (io.WriteCloser, error) { return f, nil }}
}

func (f *file) read(t *testing.T) *replay.Replay {
	t.Helper()
	r, err := replay.Read(bytes.NewReader(f.Bytes()))
	require.NoError(t, err)
	return r
}

// playAll returns nil if a replay plays to its end.
func playAll(t *testing.T, r *replay.Replay, game rules.CoopRules[game]) error {
	t.Helper()
	p, err := replay.NewPlayer(r, game, nil)
	for err == nil {
		err = p.Next()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func lastState(t *testing.T, r *replay.Replay, game rules.CoopRules[game]) *game {
	t.Helper()
	p, err := replay.NewPlayer(r, game, nil)
	require.NoError(t, err)
	require.NoError(t, p.Seek(r.Last))
	return p.State()
}

func TestAnyPeerRecordsFromTheSetupOrFromItsSnapshot(t *testing.T) {
	r := testgame.Rules{Netcode: rules.Resilient, Steps: 3000}
	tb := lobbyOf(t, 2, r)
	var early, late file
	join(tb, r, early.options())
	tb.Start()
	tb.OnFrame = func(p *player) { p.Held = testgame.Held{Walk: int8(int(tb.Now()/(300*ms))%3 - 1)} }
	tb.Play(200)
	tb.Add(r, late.options()).Join(string(tb.Code), coop.JoinOptions{Name: "Late"})
	tb.Advance(5 * time.Second)
	require.NoError(t, tb.Players[1].Command(testgame.Command{Text: "go"}))
	tb.Players[0].Kill()
	tb.Finish()

	for _, f := range []*file{&early, &late} {
		recorded := f.read(t)
		assert.Equal(t, 1, f.closed)
		assert.Equal(t, f == &late, recorded.First > 200)
		assert.True(t, recorded.Ended && !recorded.CutOff)
		assert.NoError(t, playAll(t, recorded, r))
		assert.Equal(t, tb.Players[1].State(), lastState(t, recorded, r))
	}
}

func TestARecordingFollowsTheSnapshotAfterALongAbsence(t *testing.T) {
	r := testgame.Rules{Netcode: rules.Resilient, Steps: 3600}
	tb := lobbyOf(t, 2, r)
	var f file
	p := join(tb, r, f.options())
	tb.Start()
	tb.Play(100)
	p.Frozen = true
	tb.Advance(45 * time.Second)
	p.Frozen = false
	tb.Finish()
	require.Len(t, eventsOf[coop.Resynced](p), 1)
	assert.NoError(t, playAll(t, f.read(t), r))
	assert.Equal(t, p.State(), lastState(t, f.read(t), r))
}

func TestAKilledPlayersRecordingLacksAboutASecond(t *testing.T) {
	tb := lobbyOf(t, 1, testgame.Rules{})
	var f file
	p := join(tb, testgame.Rules{}, f.options())
	tb.Start()
	tb.Play(500)
	p.Kill()
	assert.EqualValues(t, 480, f.read(t).Last)
	assert.ErrorIs(t, playAll(t, f.read(t), testgame.Rules{}), replay.ErrCutOff)
}

func TestEachRunOfARematchHasItsOwnFile(t *testing.T) {
	r := testgame.Rules{Steps: 90}
	tb := lobbyOf(t, 1, r)
	var files []*file
	p := join(tb, r, coop.Options{Record: func() (io.WriteCloser, error) {
		files = append(files, &file{})
		return files[len(files)-1], nil
	}})
	tb.Start()
	tb.Finish()
	tb.Players[0].Rematch()
	tb.Advance(time.Second)
	tb.Start()
	tb.Play(20)
	<-p.Leave()
	require.Len(t, files, 2)
	for i, f := range files {
		assert.Equal(t, 1, f.closed)
		assert.Equal(t, i == 0, f.read(t).Ended)
		assert.NoError(t, playAll(t, f.read(t), r))
	}
}

func TestARecordingHoldsItsDesyncReportAndItsHealing(t *testing.T) {
	sound := healing(rules.Classic, 300)
	tb := lobbyOf(t, 2, sound)
	odd := sound
	odd.fault = strayAt(71)
	var f file
	p := join(tb, odd, f.options())
	tb.Start()
	tb.Finish()
	recorded := f.read(t)
	assert.Equal(t, []replay.Report{eventsOf[coop.Desynced](p)[0].Report}, recorded.Reports)
	assert.NoError(t, playAll(t, recorded, odd))
	assert.ErrorAs(t, playAll(t, recorded, sound), new(*replay.MismatchError))
	assert.Equal(t, p.State(), lastState(t, recorded, sound))
}

func TestAFileThatFailsCostsOnlyTheRecording(t *testing.T) {
	full := errors.New("the disk is full")
	r := testgame.Rules{Steps: 400}
	f := &file{}
	f.before = func() error {
		if f.Len() > 400 {
			return full
		}
		return nil
	}
	unopened := coop.Options{Record: func() (io.WriteCloser, error) { return nil, full }}
	tb := lobbyOf(t, 1, r)
	recorders := []*player{join(tb, r, f.options()), join(tb, r, unopened), join(tb, r, (&file{closeErr: full}).options())}
	tb.Start()
	tb.Finish()
	tb.Advance(time.Second)
	for _, p := range recorders {
		require.Len(t, eventsOf[coop.RecordingFailed](p), 1)
		assert.ErrorIs(t, eventsOf[coop.RecordingFailed](p)[0].Err, full)
	}
	assert.Equal(t, 1, f.closed)
	assert.True(t, f.read(t).CutOff)
}

func TestAFileThatHangsHoldsUpOnlyLeaving(t *testing.T) {
	release := make(chan struct{})
	f := &file{before: func() error { <-release; return nil }}
	c, err := coop.NewClient(testgame.Rules{Steps: 5}, f.options())
	require.NoError(t, err)
	c.Host(coop.HostOptions{})
	for e := range c.Listen(t.Context()) {
		if run, ok := e.(coop.Run); ok && run.Ended {
			break
		}
		c.Start()
	}
	left := c.Leave()
	assert.False(t, isClosed(left))
	close(release)
	<-left
	assert.Equal(t, 1, f.closed)
	assert.NoError(t, playAll(t, f.read(t), testgame.Rules{Steps: 5}))
}

func TestAFileThatFailsAsItsSeatGoesIsReported(t *testing.T) {
	full := errors.New("the disk is full")
	faults := map[string]func(*file){
		"write": func(f *file) { f.before = func() error { return full } },
		"close": func(f *file) { f.closeErr = full },
	}
	exits := map[string]func(host, p *player){
		"Leave":            func(_, p *player) { <-p.Leave() },
		"StepAway":         func(_, p *player) { <-p.StepAway() },
		"Host":             func(_, p *player) { p.Host(coop.HostOptions{}) },
		"Join":             func(_, p *player) { p.Join("not a code", coop.JoinOptions{}) },
		"Leave, then Host": func(_, p *player) { <-p.Leave(); p.Host(coop.HostOptions{}) },
		"a failure":        func(host, _ *player) { host.Leave() },
	}
	for faultName, spoil := range faults {
		for exitName, exit := range exits {
			t.Run(faultName+" on "+exitName, func(t *testing.T) {
				tb := lobbyOf(t, 1, testgame.Rules{})
				var f file
				p := join(tb, testgame.Rules{}, f.options())
				tb.Start()
				tb.Play(90)
				spoil(&f)
				exit(tb.Players[0], p)
				tb.Advance(time.Second)

				failures := eventsOf[coop.RecordingFailed](p)
				require.Len(t, failures, 1)
				assert.ErrorIs(t, failures[0].Err, full)
				assert.Equal(t, 1, f.closed)
				if failed := p.Failed(); failed.Reason != "" {
					assert.Equal(t, failed, p.Events[len(p.Events)-1], "Failed is still the last event")
				}
				assert.Equal(t, exitName != "Join", errors.Is(p.Debug().Err, full), "only the wrong code is a later error")
			})
		}
	}
}

func TestAFileThatFailsInTheBackgroundIsReportedOnceLeaveIsDone(t *testing.T) {
	full := errors.New("the disk is full")
	f := &file{closeErr: full}
	c, err := coop.NewClient(testgame.Rules{}, f.options())
	require.NoError(t, err)
	c.Host(coop.HostOptions{})
	for e := range c.Listen(t.Context()) {
		if _, ok := e.(coop.Started); ok {
			break
		}
		c.Start()
	}
	<-c.Leave()
	assert.ErrorIs(t, c.Debug().Err, full)
	assert.Equal(t, []coop.Event{coop.RecordingFailed{Err: c.Debug().Err}}, slices.Collect(c.Update(coop.Controls{})))
	assert.Equal(t, coop.PhaseIdle, c.Phase())
}
