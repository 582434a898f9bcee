//go:build integration && unix

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBotsTalkOnACouchAtTheirOwnPace(t *testing.T) {
	t.Parallel()
	for _, preset := range [][]string{nil, {"--classic"}} {
		s := startSignald(t)
		host, code := s.host(append(preset, "--players", "5", "--steps", "240", "--pace", "200", "--local-players", "2", "--name", "Ada", "--say", "hi \x1b[2J")...)
		guest := s.join(code, append(preset, "--local-players", "3", "--name", "Bo", "--say", "héllo")...)
		agree(240, host, guest)

		assert.Equal(t, []any{0.0, 1.0}, host.awaitLine("started")["slots"])
		assert.Equal(t, []any{2.0, 3.0, 4.0}, guest.awaitLine("started")["slots"])
		for _, bot := range []*process{host, guest} {
			assert.InDelta(t, 200, bot.awaitLine("paced")["pace"], 0)
			assert.ElementsMatch(t, []any{"hi \x1b[2J", "hi \x1b[2J", "héllo", "héllo"}, column(bot.lines("message"), "text"))
			assert.ElementsMatch(t, []any{"Ada", "Ada", "Bo", "Bo"}, column(bot.lines("message"), "from"))
			assert.ElementsMatch(t, []any{-1.0, -1.0, 0.0, 0.0}, column(bot.lines("message"), "step"))
			assert.NotContains(t, bot.stdout.String(), "\x1b")
		}
	}
}

func TestAGuestFetchesWhatDiffersOnce(t *testing.T) {
	t.Parallel()
	s, dir, cache := startSignald(t), writeContent(t, renamed), t.TempDir()
	for _, files := range []float64{1, 0} {
		host, code := s.host("--steps", "20", "--content", dir, "--pick", "friar", "--map", "keep")
		guest := s.join(code, "--fetch-content", "--cache", cache)
		agree(20, host, guest)
		fetched := 0.0
		for _, l := range guest.lines("fetched") {
			fetched += l["files"].(float64)
		}
		assert.InDelta(t, files, fetched, 0)
	}
}
