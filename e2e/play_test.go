//go:build integration && unix

package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFourProcessesPlayARun(t *testing.T) {
	t.Parallel()
	s := startSignald(t)
	host, code := s.host("--classic", "--players", "4", "--steps", "130", "--pick", "monk")
	bots := []*process{
		host,
		s.join(code, "--classic", "--name", "Ada", "--pick", "witch"),
		s.join(strings.ToLower(code[:3]+"-"+code[3:]), "--classic", "--pick", "monk"),
		s.join(code, "--classic", "--pick", "no such hero"),
	}
	agree(130, bots...)

	assert.Equal(t, []any{0.0, 60.0, 120.0, 130.0}, column(host.lines("hash"), "step"))
	assert.Equal(t, []any{"Host", "Ada", "Guest 3", "Guest 4"}, column(host.members(), "name"))
	assert.Equal(t, []any{"monk", "witch", "monk", "no such hero"}, column(host.members(), "pick"))
	for slot, bot := range bots {
		assert.Equal(t, code, bot.awaitLine("lobby")["code"])
		assert.Equal(t, []line{{"event": "started", "slot": float64(slot), "slots": []any{float64(slot)}, "step": 0.0}}, bot.lines("started"))
		assert.Empty(t, bot.lines("left"))
	}
	for _, guest := range bots[1:] {
		stats := guest.awaitLine("ended")["stats"].(map[string]any)
		assert.Equal(t, "direct", stats["path"])
		assert.Positive(t, stats["rttMs"])
	}
}

func waitingFor(slots ...any) func(line) bool {
	return func(l line) bool { return slices.Equal(l["waitingFor"].([]any), slots) }
}

// trio returns a host and two guests whose run has started.
func trio(t *testing.T, args ...string) (host, second, third *process) {
	s := startSignald(t)
	host, code := s.host(append(args, "--players", "3")...)
	preset := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg != "--classic" })
	second, third = s.join(code, preset...), s.join(code, preset...)
	for _, bot := range []*process{host, second, third} {
		bot.awaitLine("hash", func(l line) bool { return l["step"] == 60.0 })
	}
	return host, second, third
}

func TestASuspendedGuestIsWaitedFor(t *testing.T) {
	t.Parallel()
	host, sleeper, other := trio(t, "--classic", "--steps", "300")
	sleeper.signal(syscall.SIGSTOP)
	host.awaitLine("waiting", waitingFor(1.0))
	other.awaitLine("waiting", waitingFor(0.0))
	sleeper.signal(syscall.SIGCONT)

	agree(300, host, sleeper, other)
	waits := host.lines("waiting")
	assert.Empty(t, waits[len(waits)-1]["waitingFor"])
}

func TestAnInterruptedGuestLeavesAndTheRestFinish(t *testing.T) {
	t.Parallel()
	host, leaver, other := trio(t, "--steps", "300")
	leaver.signal(os.Interrupt)
	assert.Equal(t, "coopdemo: interrupted\n", leaver.exits(1).stderr.String())

	agree(300, host, other)
	assert.Equal(t, []any{1.0}, column(host.lines("left"), "slot"))
	assert.Equal(t, host.lines("left"), other.lines("left"))
}

func TestAnInterruptedClassicHostIsLost(t *testing.T) {
	t.Parallel()
	host, second, third := trio(t, "--classic")
	host.signal(syscall.SIGTERM)
	host.exits(1)
	second.fails("hostLost")
	third.fails("hostLost")
}

// Nothing acknowledges the goodbye, and WebRTC alone would wait for ever.
func TestLeavingDoesNotWaitForAPeerThatIsGone(t *testing.T) {
	t.Parallel()
	host, second, third := trio(t)
	host.signal(syscall.SIGKILL)
	for _, guest := range []*process{second, third} {
		guest.signal(os.Interrupt)
	}
	for _, guest := range []*process{second, third} {
		assert.Equal(t, "coopdemo: interrupted\n", guest.exits(1).stderr.String())
	}
}

func TestARoomThatCannotBeEntered(t *testing.T) {
	t.Parallel()
	s := startSignald(t)
	assert.Equal(t, "unknownCode", s.join("ABCDEF").fails("room")["cause"])

	plain := s.coopdemo("join", "ABCDEF").exits(1)
	assert.Empty(t, plain.stdout.String())
	assert.Equal(t, "coopdemo: failed (room): no room has that code\n", plain.stderr.String())

	url, kill, _ := serve(t, 0)
	kill()
	host := start(t, "coopdemo", "host", "--json", "--loopback-only", "--signal", url)
	assert.Equal(t, "unreachable", host.fails("room")["cause"])
}

func TestOtherPlayersTextStaysText(t *testing.T) {
	t.Parallel()
	const name, shown = "\x1b[2J<b>Eve</b>\a\u009b\u202e\r\nroom", "[2J<b>Eve</b>  room"
	const pick = "\x1b[31m\u009b\u202e"
	s := startSignald(t)
	host := s.coopdemo("host", "--steps", "10")
	room := regexp.MustCompile(`^room (\w{6}):`)
	host.await("the code", func() bool { return room.MatchString(host.stdout.String()) })
	guest := s.join(room.FindStringSubmatch(host.stdout.String())[1], "--name", name, "--pick", pick)

	guest.lastLine(0, "ended")
	assert.Equal(t, shown, guest.members()[1]["name"])
	assert.Equal(t, pick, guest.members()[1]["pick"])
	assert.Contains(t, host.exits(0).stdout.String(), shown)
	for _, text := range append(host.stdout.Lines(), guest.stdout.Lines()...) {
		assert.NotRegexp(t, `[\p{Cc}\x{202e}]`, text)
	}
}

func TestBotsPrintASummary(t *testing.T) {
	t.Parallel()
	const end = `finished after 20 steps, and all agree on the final hash [0-9a-f]{16}\n$`
	for players, want := range map[string]string{
		"1": `^room \w{6}: Ada \(ranger\)\nplaying\.\.\.\n  Ada +host\n` + end,
		"4": `^room \w{6}: Ada \(ranger\)(, Guest \d \([a-z]+\)){3}\nplaying\.\.\.\n  Ada +host\n` +
			`(  Guest \d +direct link, [\d.]+ ms round trip\n){3}` + end,
	} {
		bots := start(t, "coopdemo", "bots", "--players", players, "--steps", "20", "--name", "Ada").exits(0)
		assert.Regexp(t, want, bots.stdout.String())
		assert.Empty(t, bots.stderr.String())
	}
}

func TestBotsPrintAnEndForEachPlayer(t *testing.T) {
	t.Parallel()
	bots := start(t, "coopdemo", "bots", "--json", "--classic", "--players", "3", "--steps", "20")
	bots.lastLine(0, "ended")
	ends := bots.lines("ended")
	require.ElementsMatch(t, []any{0.0, 1.0, 2.0}, column(ends, "slot"))
	assert.Equal(t, []any{20.0, 20.0, 20.0}, column(ends, "step"))
	assert.Len(t, slices.Compact(column(ends, "hash")), 1)
}
