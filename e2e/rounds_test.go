//go:build integration && unix

package e2e

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBotsPlaySeveralRounds(t *testing.T) {
	t.Parallel()
	s := startSignald(t)
	host, code := s.host("--mode", "timed", "--rounds", "2", "--seconds", "1")
	guest := s.join(code)
	ended := host.lastLine(0, "ended")
	agree(ended["step"].(float64), host, guest)
	assert.Equal(t, "ranked", ended["outcome"])

	rounds := host.lines("round")
	require.Equal(t, slices.Repeat([]any{"loading", "started", "ended"}, 2), column(rounds, "change"))
	assert.Equal(t, rounds, guest.lines("round"))
	last := rounds[5]
	assert.Equal(t, []any{2.0, "timeUp", rounds[4]["step"].(float64) + 60}, []any{last["number"], last["reason"], last["step"]})
	assert.Len(t, last["ranking"], 2)
}
