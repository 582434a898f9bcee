package replay_test

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

func TestWhatIsWrittenTodayPlays(t *testing.T) {
	r := record(t)
	host, late := open(t, r.host, game), open(t, r.late, game)
	assert.Equal(t, []rules.Event{"new"}, host.Events())
	assert.Greater(t, late.Step(), rules.Step(150))
	for _, p := range []*replay.Player[tally]{host, late} {
		require.ErrorIs(t, playOn(p), io.EOF)
	}
	assert.Equal(t, host.State(), late.State())
	assert.Contains(t, host.State().Log, "hello")
}

func TestSeekingGivesTheStateThatPlayingDoes(t *testing.T) {
	data := golden(t, "host")
	var sums [][]int64
	for p := open(t, data, game); len(sums) <= tallySteps; _ = p.Next() {
		sums = append(sums, slices.Clone(p.State().Sums))
	}
	steps := 0
	p, err := replay.NewPlayer(read(t, data), counted{game, &steps}, tallyContent(t))
	require.NoError(t, err)
	for _, step := range []rules.Step{1400, 3, 600, 599, 601, 0, 1500, 9999, 1201} {
		steps = 0
		require.NoError(t, p.Seek(step))
		assert.Equal(t, min(step, tallySteps), p.Step())
		assert.Equal(t, sums[p.Step()], p.State().Sums)
		assert.Less(t, steps, 600, "it starts from the nearest snapshot")
	}
}

type counted struct {
	tallyRules
	steps *int
}

func (c counted) Step(g *tally, in rules.PlayerInputs, out *rules.Events) {
	*c.steps++
	c.tallyRules.Step(g, in, out)
}

func TestAMismatchNamesItsStepAndPlayGoesOnFromASnapshot(t *testing.T) {
	odd := game
	odd.strayAt = 130
	p := open(t, golden(t, "host"), odd)
	var mismatch *replay.MismatchError
	require.ErrorAs(t, playOn(p), &mismatch)
	assert.EqualValues(t, 180, mismatch.Step)
	require.NoError(t, p.Next())
	assert.EqualValues(t, 600, p.Step())
	assert.ErrorIs(t, playOn(p), io.EOF)
}

func TestAFileCutAnywherePlaysAsFarAsItGoes(t *testing.T) {
	data := golden(t, "host")
	var last rules.Step
	for size := 1; size < len(data); size++ {
		r, err := replay.Read(bytes.NewReader(data[:size]))
		if err != nil {
			require.ErrorIs(t, err, replay.ErrCutOff)
			require.Zero(t, last, "only before the first state")
			continue
		}
		require.True(t, r.CutOff)
		require.GreaterOrEqual(t, r.Last, last)
		if r.Last > last {
			p := open(t, data[:size], game)
			require.ErrorIs(t, playOn(p), replay.ErrCutOff)
			require.Equal(t, r.Last, p.Step())
		}
		last = r.Last
	}
	assert.EqualValues(t, tallySteps, last)
}

func TestAFileThatEndsInZerosIsCutOff(t *testing.T) {
	data := golden(t, "host")
	for kept := len(data) / 2; kept < len(data)-4; kept += 7 {
		r := read(t, append(slices.Clone(data[:kept]), make([]byte, len(data)-kept)...))
		require.True(t, r.CutOff)
		require.GreaterOrEqual(t, r.Last, read(t, data[:kept]).Last)
	}
}

func TestEveryFlippedBitIsFound(t *testing.T) {
	data := golden(t, "desync")
	const start = len("\x89coopkit\r\n\x1a\n") + 1
	for bit := 8 * start; bit < 8*len(data); bit++ {
		data[bit/8] ^= 1 << (bit % 8)
		_, err := replay.Read(bytes.NewReader(data))
		require.ErrorIs(t, err, replay.ErrDamaged, "bit %d", bit)
		data[bit/8] ^= 1 << (bit % 8)
	}
}

func TestAWrongFileGetsAnErrorThatSaysHow(t *testing.T) {
	data := string(golden(t, "host"))
	for _, c := range []struct {
		data string
		is   error
		says string
	}{
		{"", replay.ErrNotReplay, "empty"},
		{`{"json": "of some length"}`, replay.ErrNotReplay, "not a replay"},
		{strings.Replace(data, "\n\x01", "\n\x03", 1), replay.ErrFormat, "it has version 3, and this program reads up to version 2"},
		{strings.ReplaceAll(data, "\r\n", "\n"), replay.ErrDamaged, "copied as text"},
		{data[:900] + data[1000:], replay.ErrDamaged, "at byte"},
		{data + data, replay.ErrDamaged, "follows its end"},
	} {
		_, err := replay.Read(strings.NewReader(c.data))
		assert.ErrorIs(t, err, c.is)
		assert.ErrorContains(t, err, c.says)
	}
	_, err := replay.Read(io.MultiReader(strings.NewReader(data[:500]), iotest.ErrReader(io.ErrClosedPipe)))
	assert.ErrorIs(t, err, io.ErrClosedPipe)
}

func TestAReplayOfSomethingElseSaysWhat(t *testing.T) {
	r := read(t, golden(t, "host"))
	_, err := replay.NewPlayer(r, tallyRules{name: "chess", version: "1"}, tallyContent(t))
	assert.ErrorIs(t, err, replay.ErrGame)
	assert.ErrorContains(t, err, `"tally", and this is "chess"`)
	_, err = replay.NewPlayer(r, tallyRules{name: "tally", version: "2"}, tallyContent(t))
	assert.ErrorIs(t, err, replay.ErrVersion)
	_, err = replay.NewPlayer(r, game, nil)
	assert.ErrorIs(t, err, replay.ErrContent)
}

func TestAReportsTextsAreSafeToPrint(t *testing.T) {
	const evil = "a\x1b[2J\n\u202e\xff"
	stored, err := (&replay.Report{Note: evil, Claims: []replay.Claim{{Name: evil}}, Comparison: &replay.Comparison{
		Odd: replay.Side{Platform: evil}, Sound: replay.Side{Platform: evil}, Fields: []replay.Field{{Path: evil, Sound: evil, Odd: evil}},
	}}).MarshalBinary()
	require.NoError(t, err)
	var r replay.Report
	require.NoError(t, r.UnmarshalBinary(stored))
	assert.Equal(t, 7, strings.Count(r.String(), "a?[2J???"))
}

func TestAfterAJumpBackASeekTakesTheLaterSnapshot(t *testing.T) {
	file := golden(t, "host")
	chunks := chunksOf(file)
	seek := slices.IndexFunc(chunks, func(chunk []byte) bool { return chunk[0] == byte(tape.KindSeek) })
	jumpBack := append([]byte{byte(tape.KindJump)}, chunks[seek][1:]...)
	steps := 0
	r := read(t, seal(file, append(chunks[:len(chunks)-1], jumpBack)...))
	p, err := replay.NewPlayer(r, counted{game, &steps}, tallyContent(t))
	require.NoError(t, err)

	require.NoError(t, p.Seek(1400))
	assert.EqualValues(t, 600, p.Step(), "the file ends there")
	assert.Zero(t, steps)
	require.NoError(t, p.Seek(10))
	assert.Equal(t, 10, steps)
}

func TestAChunkWithAWrongCountOfStepsIsFound(t *testing.T) {
	file := golden(t, "host")
	chunks := chunksOf(file)[:4]
	require.EqualValues(t, tape.KindSteps, chunks[2][0])
	chunks[2][1]++
	assert.ErrorContains(t, playOn(open(t, seal(file, chunks...), game)), "out of place")
}
