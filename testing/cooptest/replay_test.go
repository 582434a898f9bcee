package cooptest_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
)

type Raid struct {
	Steps, Order int64
	Bats         map[int64]bool
}

// raidRules plays 200 steps, with the faults that its fields ask for.
type raidRules struct {
	rules.Defaults[Raid]
	version string
	// The step that panics, and the one that ranges over a map. Zero is none.
	panicAt, rangeAt rules.Step
	bonus            int64
}

func (r raidRules) Spec() rules.Spec {
	return rules.Spec{Name: "raid", Version: r.version}
}

func (raidRules) New(rules.Setup, *rules.Events) (*Raid, error) {
	return &Raid{Bats: map[int64]bool{1: true, 2: true}}, nil
}

func (r raidRules) Step(g *Raid, in rules.PlayerInputs, out *rules.Events) {
	if in.Step > 0 && in.Step == r.panicAt {
		panic("no bat")
	}
	if in.Step > 0 && in.Step == r.rangeAt {
		for _, bat := range slices.Collect(maps.Keys(g.Bats)) {
			g.Order = g.Order*10 + bat
		}
	}
	g.Steps++
	g.Order += r.bonus
	if g.Steps == 200 {
		out.Emit(rules.Ended{})
	}
}

type raidFile struct {
	bytes.Buffer
	closed chan struct{}
}

func (f *raidFile) Close() error {
	close(f.closed)
	return nil
}

// recordRaid returns the host's recording of a run with one guest, and any desync report.
func recordRaid(t *testing.T, host, guest raidRules, load coop.ContentLoader) (recording, report []byte) {
	file := &raidFile{closed: make(chan struct{})}
	table := cooptest.NewTable(t, host, cooptest.TableOptions{Players: 1})
	table.Players[0].Leave()
	first := table.Add(host, coop.Options{Content: load, Record: func() (io.WriteCloser, error) { return file, nil }})
	first.Host(coop.HostOptions{Settings: []byte("1")})
	table.Advance(time.Second)
	table.Add(guest, coop.Options{Content: load}).Join(string(first.Lobby().Code), coop.JoinOptions{})
	table.Advance(time.Second)
	first.Start()
	table.Advance(10 * time.Second)
	if desync := first.Failed().Desync; desync != nil {
		report = desync.File
	}
	first.Leave()
	table.Advance(time.Second)
	<-file.closed
	return file.Bytes(), report
}

func stored(t *testing.T, data []byte) string {
	require.NotEmpty(t, data)
	path := filepath.Join(t.TempDir(), "raid.replay")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

type raidOptions = cooptest.ReplayOptions[Raid]

// replayFailure returns what Replay fails the test with.
func replayFailure[G any](r rules.CoopRules[G], path string, options cooptest.ReplayOptions[G]) (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	cooptest.Replay(fatal{}, r, path, options)
	return ""
}

func TestReplayShowsEachStepAndOutlivesAChange(t *testing.T) {
	recording, _ := recordRaid(t, raidRules{}, raidRules{}, nil)
	path := stored(t, recording)
	var seen, events int
	last := cooptest.Replay(t, raidRules{}, path, raidOptions{OnStep: func(step rules.Step, g *Raid, emitted []rules.Event) {
		assert.EqualValues(t, seen, step)
		assert.EqualValues(t, seen, g.Steps)
		seen++
		events += len(emitted)
	}})
	assert.EqualValues(t, 200, last.Steps)
	assert.Equal(t, 201, seen)
	assert.Equal(t, 1, events)

	assert.Regexp(t, `at step 60 the replay has hash .*\n.*InputsOnly`, replayFailure(raidRules{bonus: 1}, path, raidOptions{}))
	assert.EqualValues(t, 200, cooptest.Replay(t, raidRules{bonus: 1}, path, raidOptions{InputsOnly: true}).Order)
	assert.EqualValues(t, 200, cooptest.Replay(t, raidRules{bonus: 1, version: "2"}, path, raidOptions{}).Order)
	assert.Contains(t, replayFailure(raidRules{rangeAt: 70}, path, raidOptions{}), "step 70: two runs of the same inputs differ")
	assert.Contains(t, replayFailure(CartRules{}, path, cooptest.ReplayOptions[Cart]{}), "of another game")
}

func TestReplayOfACrashFailsUntilItIsFixed(t *testing.T) {
	// The state after step 119 is hashed, and the recorder never got that far.
	for _, step := range []rules.Step{100, 119} {
		faulty := raidRules{panicAt: step}
		recording, _ := recordRaid(t, faulty, faulty, nil)
		for _, data := range [][]byte{recording, recording[:len(recording)-3]} {
			path := stored(t, data)
			failure := replayFailure(faulty, path, raidOptions{})
			assert.Contains(t, failure, fmt.Sprintf("step %d: the game panicked: no bat", step))
			assert.Contains(t, failure, "raidRules.Step")
			assert.EqualValues(t, step+1, cooptest.Replay(t, raidRules{}, path, raidOptions{}).Steps)
		}
	}
}

// desyncedRaid returns the files of a run in which the map's order differed on step 70.
func desyncedRaid(t *testing.T) (recording, report []byte) {
	for report == nil { // the two orders agree about three times in four
		recording, report = recordRaid(t, raidRules{rangeAt: 70}, raidRules{rangeAt: 70}, nil)
	}
	return recording, report
}

func TestReplayOfADesyncFailsUntilItIsFixed(t *testing.T) {
	recording, report := desyncedRaid(t)
	for _, data := range [][]byte{recording, report} {
		failure := replayFailure(raidRules{rangeAt: 70}, stored(t, data), raidOptions{})
		assert.Regexp(t, `step 70: two runs of the same inputs differ\n +Order: \d+, \d+\nLikely cause: ranging over a map`, failure)
		assert.Contains(t, failure, "Hashes differ at step 120")
		assert.NotContains(t, failure, "Seed")
		assert.GreaterOrEqual(t, cooptest.Replay(fatal{}, raidRules{}, stored(t, data), raidOptions{}).Steps, int64(120))
	}
}

type listedRaid struct{ Bats []int64 }

// listedRules are the raid's once its map has become a slice.
type listedRules struct{ rules.Defaults[listedRaid] }

func (listedRules) Spec() rules.Spec { return rules.Spec{Name: "raid"} }

func (listedRules) New(rules.Setup, *rules.Events) (*listedRaid, error) { return &listedRaid{}, nil }

func (listedRules) Step(*listedRaid, rules.PlayerInputs, *rules.Events) {}

func TestReplayUpgradesTheStateOfAReport(t *testing.T) {
	_, report := desyncedRaid(t)
	path := stored(t, report)
	var options cooptest.ReplayOptions[listedRaid]
	assert.Contains(t, replayFailure(listedRules{}, path, options), "ReplayOptions.Upgrade")

	options.Upgrade = func(old rules.Outdated) (*listedRaid, error) {
		g, err := rules.ReadAs[Raid](old)
		if err != nil {
			return nil, err
		}
		return &listedRaid{slices.Sorted(maps.Keys(g.Bats))}, nil
	}
	assert.Equal(t, []int64{1, 2}, cooptest.Replay(fatal{}, listedRules{}, path, options).Bats)
}

// shuffledRules have the map's order in the state that New makes.
type shuffledRules struct{ raidRules }

func (r shuffledRules) New(s rules.Setup, out *rules.Events) (*Raid, error) {
	g, err := r.raidRules.New(s, out)
	g.Order = slices.Collect(maps.Keys(g.Bats))[0]
	return g, err
}

func TestReplayOfAnEarlyDesyncSuspectsNew(t *testing.T) {
	_, report := recordRaid(t, raidRules{}, raidRules{bonus: 1}, nil)
	assert.Contains(t, replayFailure(shuffledRules{}, stored(t, report), raidOptions{}), "in New: two runs of the same inputs differ")
}

func TestReplayAsksForTheContent(t *testing.T) {
	bats := func(count string) coop.ContentLoader {
		return coop.ContentFS(fstest.MapFS{"bats.json": {Data: []byte(count)}})
	}
	recording, _ := recordRaid(t, raidRules{}, raidRules{}, bats("1"))
	path := stored(t, recording)
	assert.Contains(t, replayFailure(raidRules{}, path, raidOptions{}), "load it in ReplayOptions.Content")
	assert.Contains(t, replayFailure(raidRules{}, path, raidOptions{Content: bats("2")}), "made with other content")
	assert.EqualValues(t, 200, cooptest.Replay(t, raidRules{}, path, raidOptions{Content: bats("1")}).Steps)
	assert.EqualValues(t, 200, cooptest.Replay(t, raidRules{}, path, raidOptions{Content: bats("2"), InputsOnly: true}).Steps)

	match := func(ctx context.Context, settings []byte) (*content.Set, error) { return bats(string(settings))(ctx) }
	assert.EqualValues(t, 200, cooptest.Replay(t, raidRules{}, path, raidOptions{Match: match}).Steps)
}
