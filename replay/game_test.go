package replay_test

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
)

// The golden files are of this game, so what it simulates must never change. It
// takes every kind of input into its state.
type tally struct {
	Seed     uint64
	Settings []byte
	Steps    rules.Step
	Sums     []int64
	Log      []string
}

type tallyRules struct {
	rules.Defaults[tally]
	name, version string
	// strayAt, unless zero, is the step on which this copy goes wrong.
	strayAt rules.Step
}

const tallySteps = 1500

var (
	lean    = rules.Packed[int8]()
	message = rules.CBOR[string](40)
	game    = tallyRules{name: "tally", version: "1"}
)

func (r tallyRules) Spec() rules.Spec {
	return rules.Spec{
		Name: r.name, Version: r.version, Netcode: rules.Resilient | rules.Healing, StepRate: 30,
		Held: lean, Answer: lean, Command: message,
	}
}

func (tallyRules) New(s rules.Setup, out *rules.Events) (*tally, error) {
	g := &tally{Seed: s.Seed, Settings: s.Settings, Sums: make([]int64, rules.MaxSlots)}
	for _, p := range s.Players {
		g.Log = append(g.Log, p.Pick+string(p.Loadout))
	}
	out.Emit("new")
	return g, nil
}

func (r tallyRules) Step(g *tally, in rules.PlayerInputs, out *rules.Events) {
	for _, d := range in.Left {
		g.Sums[d.Slot] -= int64(d.Cause)
	}
	for _, p := range in.Joined {
		g.Log = append(g.Log, p.Pick+string(p.Loadout))
	}
	for slot, input := range in.Inputs {
		g.Sums[slot] += int64(lean.Read(input.Held)) + int64(lean.Read(input.Answer)) + int64(input.Pressed)
		if input.Paused || input.Missing {
			g.Sums[slot] *= -1
		}
		for _, command := range input.Commands {
			g.Log = append(g.Log, message.Read(command))
		}
	}
	if g.Steps++; g.Steps == r.strayAt {
		g.Sums[1]++
	}
	if g.Steps == tallySteps {
		out.Emit(rules.Ended{})
	}
}

func tallyContent(t testing.TB) *content.Set {
	set, err := content.FromValues(map[string]any{"rules": 1})
	require.NoError(t, err)
	return set
}

type buffer struct{ bytes.Buffer }

func (*buffer) Close() error { return nil }

// recordings are the files of one run with every kind of chunk and entry in it.
type recordings struct{ host, healed, late, desync []byte }

func record(t testing.TB) recordings {
	load := coop.ContentFS(fstest.MapFS{"rules.json": {Data: []byte("1")}})
	var files [3]buffer
	tb := cooptest.NewTable(t, game, cooptest.TableOptions{Players: 1, Seed: 7, Conditions: cooptest.Conditions{Delay: 30 * time.Millisecond, Loss: 0.1}})
	tb.Players[0].Leave()
	add := func(r tallyRules, file *buffer) *cooptest.Player[tally] {
		return tb.Add(r, coop.Options{Content: load, Record: func() (io.WriteCloser, error) { return file, nil }})
	}
	odd := game
	odd.strayAt = 100
	host, healed, third := add(game, &files[0]), add(odd, &files[1]), add(game, &buffer{})
	host.Host(coop.HostOptions{Name: "Host", Settings: []byte("hard"), Seed: 7, Loadout: []byte("hat")})
	tb.Advance(time.Second)
	code := string(host.Lobby().Code)
	healed.Join(code, coop.JoinOptions{})
	third.Join(code, coop.JoinOptions{})
	tb.Advance(3 * time.Second)
	host.Start()
	tb.OnFrame = func(p *cooptest.Player[tally]) { p.Held = int8(int(tb.Now()/time.Second) % (p.Index + 2)) }
	tb.Advance(6 * time.Second)
	add(game, &files[2]).Join(code, coop.JoinOptions{Loadout: bytes.Repeat([]byte("boots"), 20)})
	healed.Press(5)
	healed.SetPaused(true)
	require.NoError(t, errors.Join(healed.Command("hello"), healed.Answer(int8(3))))
	tb.Advance(3 * time.Second)
	healed.SetPaused(false)
	third.Frozen = true
	tb.Advance(12 * time.Second)
	third.Frozen = false
	tb.Advance(5 * time.Second)
	third.Leave()
	tb.Finish()

	r := recordings{host: files[0].Bytes(), healed: files[1].Bytes(), late: files[2].Bytes()}
	for _, e := range healed.Events {
		if e, ok := e.(coop.Desynced); ok {
			r.desync = e.File
		}
	}
	return r
}

func read(t testing.TB, data []byte) *replay.Replay {
	t.Helper()
	r, err := replay.Read(bytes.NewReader(data))
	require.NoError(t, err)
	return r
}

func open(t testing.TB, data []byte, r tallyRules) *replay.Player[tally] {
	t.Helper()
	p, err := replay.NewPlayer(read(t, data), r, tallyContent(t))
	require.NoError(t, err)
	return p
}

// playOn returns the error that stops a player, which may be io.EOF.
func playOn(p *replay.Player[tally]) (err error) {
	for err == nil {
		err = p.Next()
	}
	return err
}
