package replay_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

func opened(r *replay.Replay, game rules.CoopRules[tally], c *content.Set, step rules.Step) (save *lobby.Save, err error) {
	opening, err := replay.NewOpening(r, game, step)
	for err == nil && save == nil {
		save, err = opening.Next(c)
	}
	return save, err
}

func stateOf(t *testing.T, save *lobby.Save) *tally {
	g, err := rules.ReadAs[tally](rules.Outdated{State: save.Snapshot.State})
	require.NoError(t, err)
	return g
}

func TestAnyStepOfEveryFormatOpens(t *testing.T) {
	for _, format := range []string{"format1", "format2"} {
		for _, name := range []string{"host", "late"} {
			data := goldenOf(t, format, name)
			file, p := read(t, data), open(t, data, game)
			for _, step := range []rules.Step{file.First, file.First + 1, 700, file.Last} {
				save, err := opened(file, game, tallyContent(t), step)
				require.NoError(t, err)
				require.NoError(t, p.Seek(step))
				assert.Equal(t, p.State(), stateOf(t, save))
				assert.Equal(t, step, save.Resumed.Step)
				assert.NotZero(t, save.Resumed.Run, "these files have no run id of their own")
			}
		}
	}
}

func TestTheSampleOfASaveIsWhole(t *testing.T) {
	file := read(t, goldenOf(t, "format2", "save"))
	const first, second = 0xf418581d0266b76d, 0x4714de2bd7063961
	assert.Equal(t, lobby.Resumed{Run: first, Step: 400, First: first}, file.Header.Resumed)
	save, err := opened(file, game, tallyContent(t), file.Last)
	require.NoError(t, err)
	assert.Equal(t, lobby.Resumed{Run: second, Step: 500, First: first}, save.Resumed)
	assert.Equal(t, []int64{526, 426, 473, 554}, stateOf(t, save).Sums[:4])
	assert.Equal(t, []string{"Ann", "Guest 2", "Guest 3", "Guest 4"}, save.Snapshot.Roster().Names())

	resumed := open(t, goldenOf(t, "format2", "resumed"), game)
	require.NoError(t, resumed.Seek(500))
	assert.Equal(t, stateOf(t, save), resumed.State())
	require.ErrorIs(t, playOn(resumed), io.EOF)
}

func TestAStepThatThisBuildSimulatesOtherwiseDoesNotOpen(t *testing.T) {
	file, odd := read(t, golden(t, "host")), game
	odd.strayAt = 100
	_, err := opened(file, odd, tallyContent(t), 99)
	require.NoError(t, err)
	_, err = opened(file, odd, tallyContent(t), 130)
	assert.ErrorContains(t, err, "at step 120")
}

// upgrading is a later version of the game.
type upgrading struct {
	tallyRules
	upgrade func(rules.Outdated) (*tally, error)
}

func (r upgrading) State() rules.State[tally] { return rules.State[tally]{Upgrade: r.upgrade} }

func TestOnlyAStoredStateIsUpgraded(t *testing.T) {
	asItIs := func(old rules.Outdated) (*tally, error) { return rules.ReadAs[tally](old) }
	refusal := errors.New("too old")
	later := tallyRules{name: "tally", version: "2"}
	for message, c := range map[string]struct {
		format, name string
		step         rules.Step
		upgrade      func(rules.Outdated) (*tally, error)
	}{
		"as that of step 400":              {"format2", "resumed", 450, asItIs},
		"no stored state":                  {"format2", "host", 0, asItIs},
		`"1", and this is "2"`:             {"format1", "late", 700, asItIs},
		"could not upgrade it: too old":    {"format2", "save", 500, func(rules.Outdated) (*tally, error) { return nil, refusal }},
		"the game crashed on it: no world": {"format2", "save", 500, func(rules.Outdated) (*tally, error) { panic("no world") }},
	} {
		_, err := opened(read(t, goldenOf(t, c.format, c.name)), upgrading{later, c.upgrade}, tallyContent(t), c.step)
		assert.ErrorContains(t, err, message)
	}
	_, err := opened(read(t, goldenOf(t, "format2", "save")), game, nil, 500)
	assert.ErrorIs(t, err, replay.ErrContent)
}

func FuzzOpening(f *testing.F) {
	file, set := goldenOf(f, "format2", "save"), tallyContent(f)
	good := chunksOf(file)
	for i, chunk := range good {
		f.Add(uint8(i), chunk)
	}
	f.Fuzz(func(t *testing.T, place uint8, chunk []byte) {
		if len(chunk) == 0 {
			return
		}
		chunks := append([][]byte{}, good...)
		chunks[int(place)%len(chunks)] = chunk
		if r, err := replay.Read(bytes.NewReader(seal(file, chunks...))); err == nil {
			save, err := opened(r, game, set, r.Last)
			assert.NotEqual(t, save == nil, err == nil)
		}
	})
}
