package replay_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
)

// laterRules end the run sooner, and mark the states that they upgrade.
type laterRules struct{ tallyRules }

func (r laterRules) Step(g *tally, in rules.PlayerInputs, out *rules.Events) {
	r.tallyRules.Step(g, in, out)
	if g.Steps == 90 {
		out.Emit(rules.Ended{})
	}
}

func (laterRules) State() rules.State[tally] {
	return rules.State[tally]{Upgrade: func(old rules.Outdated) (*tally, error) {
		g, err := rules.ReadAs[tally](old)
		if err == nil {
			g.Log = []string{"from " + old.Version}
		}
		return g, err
	}}
}

func TestAnInputPlayerUpgradesAndStopsWhereTheGameDoes(t *testing.T) {
	file, err := os.Open("testdata/format2/desync.replay")
	require.NoError(t, err)
	recorded, err := replay.Read(file)
	require.NoError(t, err)
	require.NoError(t, file.Close())

	player, err := replay.NewInputPlayer(recorded, laterRules{tallyRules{name: "tally", version: "2"}}, nil, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"from 1"}, player.State().Log)
	for err == nil {
		err = player.Next()
	}
	assert.Equal(t, io.EOF, err)
	assert.EqualValues(t, 90, player.Step())

	_, err = replay.NewInputPlayer(recorded, tallyRules{name: "other"}, nil, nil)
	assert.ErrorIs(t, err, replay.ErrGame)
}

// These have jumps, reports, late starts and the first format.
func TestTheSamplesPlayAsTests(t *testing.T) {
	for _, name := range []string{"format1/healed", "format1/late", "format2/healed", "format2/late", "format2/host"} {
		path := filepath.Join("testdata", name+".replay")
		last := cooptest.Replay(t, game, path, cooptest.ReplayOptions[tally]{
			Content: func(context.Context) (*content.Set, error) { return tallyContent(t), nil },
		})
		assert.EqualValues(t, tallySteps, last.Steps, name)
	}
}
