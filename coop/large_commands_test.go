package coop_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

var (
	goodLink  = cooptest.Conditions{Delay: 25 * ms, Jitter: 5 * ms, Loss: 0.01}
	poorLink  = cooptest.Conditions{Delay: 75 * ms, Jitter: 10 * ms, Loss: 0.05}
	awfulLink = cooptest.Conditions{Delay: 150 * ms, Jitter: 20 * ms, Loss: 0.2}

	blobCodec = rules.CBOR[[]byte](coop.MaxCommand)
)

// largestBlob fills a command, with the five bytes of its CBOR head.
const largestBlob = coop.MaxCommand - 5

// pasting is the test game with commands of any bytes. It keeps a digest of each, and its step.
type pasting struct{ testgame.Rules }

func (r pasting) Spec() rules.Spec {
	spec := r.Rules.Spec()
	spec.Command = blobCodec
	return spec
}

func (r pasting) Step(g *game, in rules.PlayerInputs, out *rules.Events) {
	given := in.Inputs
	in.Inputs = nil
	for _, input := range given {
		input.Commands = nil
		in.Inputs = append(in.Inputs, input)
	}
	r.Rules.Step(g, in, out)
	for slot, input := range given {
		for _, command := range input.Commands {
			p := &g.Players[slot]
			p.Commands = append(p.Commands, digestOf(blobCodec.Read(command)))
			p.X += int32(in.Step)
		}
	}
}

func digestOf(blob []byte) string { return fmt.Sprintf("%d bytes %x", len(blob), xxhash.Sum64(blob)) }

// clipboard gives commands that no compression shrinks, and remembers them by slot.
type clipboard struct {
	random *rand.ChaCha8
	given  [rules.MaxSlots][]string
}

func newClipboard() *clipboard { return &clipboard{random: rand.NewChaCha8([32]byte{})} }

func (c *clipboard) paste(t *testing.T, p *player, sizes ...int) {
	t.Helper()
	for _, size := range sizes {
		blob := make([]byte, size)
		_, _ = c.random.Read(blob)
		require.NoError(t, p.Command(blob))
		slot := p.Debug().Slot
		c.given[slot] = append(c.given[slot], digestOf(blob))
	}
}

// await returns how long it took until each of some players had all the commands, once and in order.
func (c *clipboard) await(t *testing.T, tb *table, players ...*player) (took time.Duration) {
	t.Helper()
	for _, p := range players {
		for slot := range p.State().Players {
			took += tb.Until("the commands land", func() bool { return len(p.State().Players[slot].Commands) >= len(c.given[slot]) })
			require.Equal(t, c.given[slot], p.State().Players[slot].Commands)
		}
	}
	return took
}

func pastingRun(t *testing.T, netcode rules.Netcode, players int, link cooptest.Conditions) *table {
	tb := cooptest.NewTable(t, pasting{testgame.Rules{Netcode: netcode}}, cooptest.TableOptions{Players: players, Conditions: link})
	tb.Start()
	tb.Advance(3 * time.Second)
	return tb
}

func TestFourPastesAreSeenByAllWithinTwoSeconds(t *testing.T) {
	for _, netcode := range []rules.Netcode{rules.Classic, rules.Resilient} {
		tb, c := pastingRun(t, netcode, 4, goodLink), newClipboard()
		from := tb.Players[1].Stats().Step
		for _, p := range tb.Players {
			c.paste(t, p, 30_000)
		}
		took := c.await(t, tb, tb.Players...)
		t.Log(netcode, took)
		assert.Less(t, took, 2*time.Second, netcode)
		assert.InDelta(t, took.Seconds()*60, float64(tb.Players[1].Stats().Step-from), 4, "%v goes on meanwhile", netcode)
		tb.Play(from + 240)
	}
}

func TestLargeAndSmallCommandsKeepTheirOrder(t *testing.T) {
	for name, link := range map[string]cooptest.Conditions{"good": goodLink, "poor": poorLink, "awful": awfulLink} {
		t.Run(name, func(t *testing.T) {
			tb, c := pastingRun(t, rules.Resilient, 3, link), newClipboard()
			for _, p := range tb.Players {
				c.paste(t, p, 10, 2000, 0, 900, 900, 900, 20, 40_000, 700, 1, 5000)
			}
			c.paste(t, tb.Players[1], largestBlob, 3)
			c.await(t, tb, tb.Players...)
			stillPlaying(t, tb, tb.Players...)
		})
	}
}

func TestALargeCommandHoldsUpNeitherStepsNorTheOthersCommands(t *testing.T) {
	tb, c := pastingRun(t, rules.Resilient, 3, cooptest.Conditions{Delay: 25 * ms}), newClipboard()
	host, paster, other := tb.Players[0], tb.Players[1], tb.Players[2]
	host.Endpoint.SetConditions(cooptest.Conditions{Bandwidth: mbit})
	landing := func() time.Duration {
		c.paste(t, other, 20)
		return tb.Until("it lands", func() bool { return len(other.State().Players[2].Commands) == len(c.given[2]) })
	}
	usual, before := landing(), other.Stats()

	c.paste(t, paster, largestBlob)
	for len(host.State().Players[1].Commands) == 0 {
		assert.Less(t, landing(), usual+60*ms)
	}
	c.await(t, tb, tb.Players...)
	assert.LessOrEqual(t, other.Stats().LateSteps-before.LateSteps, 2)
	assert.False(t, host.Stats().Players[2].Missing)
}

func TestABurstOfMiddlingCommandsGoesAsBulk(t *testing.T) {
	for _, size := range []int{500, 1500} {
		for seed := range uint64(8) {
			options := cooptest.TableOptions{Conditions: goodLink, Seed: seed}
			tb, c := cooptest.NewTable(t, pasting{resilient}, options), newClipboard()
			tb.Start()
			tb.Play(100)
			for range 200 {
				c.paste(t, tb.Players[seed%2], size)
			}
			assert.Less(t, c.await(t, tb, tb.Players...), 2*time.Second, "%d bytes each, with seed %d", size, seed)
		}
	}
}

func TestLargeCommandsLandOnceThroughAnyFault(t *testing.T) {
	faults := map[string]func(tb *table) (survivors []*player){
		"the host is killed": func(tb *table) []*player {
			tb.Players[0].Kill()
			return tb.Players[1:]
		},
		"a sender is frozen until it is away": func(tb *table) []*player {
			tb.Players[1].Frozen = true
			tb.Advance(12 * time.Second)
			tb.Players[1].Frozen = false
			return tb.Players
		},
		"the host is frozen and comes back as a guest": func(tb *table) []*player {
			tb.Players[0].Frozen = true
			tb.Advance(8 * time.Second)
			tb.Players[0].Frozen = false
			return tb.Players
		},
		"a player joins": func(tb *table) []*player {
			late := tb.Add(pasting{resilient}, coop.Options{})
			late.Join(string(tb.Code), coop.JoinOptions{})
			tb.Until("it plays", func() bool { return late.Phase() == coop.PhaseRunning })
			return tb.Players
		},
	}
	for name, fault := range faults {
		for moment := time.Duration(0); moment < 1500*ms; moment += 130 * ms {
			t.Run(fmt.Sprint(name, " after ", moment), func(t *testing.T) {
				tb, c := pastingRun(t, rules.Resilient, 3, goodLink), newClipboard()
				c.paste(t, tb.Players[1], 5, 20_000, 6, 30_000)
				c.paste(t, tb.Players[2], 40_000, 7)
				tb.Advance(moment)
				survivors := fault(tb)
				tb.Advance(time.Second)
				c.await(t, tb, survivors...)
				tb.Advance(3 * time.Second)
				c.await(t, tb, survivors...)
				stillPlaying(t, tb, survivors...)
			})
		}
	}
}

func TestASilentGuestHoldsALargeCommandUpOnlyBriefly(t *testing.T) {
	tb, c := pastingRun(t, rules.Resilient, 3, goodLink), newClipboard()
	tb.Players[2].Frozen = true
	c.paste(t, tb.Players[1], 10_000)
	assert.Less(t, c.await(t, tb, tb.Players[:2]...), 2500*ms)
	tb.Players[2].Frozen = false
	c.await(t, tb, tb.Players...)
}

func TestAReplayHoldsLargeCommands(t *testing.T) {
	var tape file
	r, c := pasting{resilient}, newClipboard()
	tb := cooptest.NewTable(t, r, cooptest.TableOptions{})
	recorder := join(tb, r, tape.options())
	tb.Start()
	c.paste(t, tb.Players[0], largestBlob, largestBlob, largestBlob, largestBlob, largestBlob, 9)
	c.await(t, tb, tb.Players...)
	recorder.Leave()
	tb.Advance(time.Second)

	recorded := tape.read(t)
	playback, err := replay.NewPlayer(recorded, rules.CoopRules[game](r), nil)
	require.NoError(t, err)
	for playback.Step() < recorded.Last {
		require.NoError(t, playback.Next())
	}
	assert.Equal(t, c.given[0], playback.State().Players[0].Commands)
}

func TestARefusalOfACommandGivesTheSizeAndTheLimit(t *testing.T) {
	tb, c := pastingRun(t, rules.Resilient, 2, goodLink), newClipboard()
	guest := tb.Players[1]
	assert.EqualError(t, guest.Command(make([]byte, 300_000)), "coop: command: the value takes 300005 bytes, and its codec allows 262144")

	for range coop.MaxBacklogSize / coop.MaxCommand {
		c.paste(t, guest, largestBlob)
	}
	err := guest.Command([]byte{1})
	require.ErrorIs(t, err, coop.ErrBacklog)
	assert.ErrorContains(t, err, "the limit is 1024, of 4194304 bytes together; 16 of 4194304 bytes wait, and this one takes 2")
	c.await(t, tb, tb.Players...)

	_, err = coop.NewClient(variant{spec: func(s *rules.Spec) { s.Command = rules.CBOR[[]byte](300_000) }}, coop.Options{})
	assert.EqualError(t, err, "lockstep: Spec.Command allows 300000 bytes, and the limit is 262144")
}
