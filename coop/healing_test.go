package coop_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

func healing(preset rules.Netcode, steps rules.Step) faulty {
	return faulty{Rules: testgame.Rules{Netcode: preset | rules.Healing, Steps: steps}}
}

func always(g *game, _ *rules.Events) { g.Players[1].X++ }

func TestHealingMendsAGuestOrTheHost(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		preset := r.Netcode
		for _, odd := range []int{0, 2} {
			tb := oneFaulty(t, healing(preset, 400), 3, odd, strayAt(71))
			tb.Play(60)
			tb.OnFrame = func(p *player) { p.Press(testgame.ButtonCount) }
			assert.Less(t, stall(tb, tb.Players[1], 3*time.Second), 40*ms, "the run goes on meanwhile")
			tb.Finish()
			for i, p := range tb.Players {
				assert.Equal(t, tb.Players[1].State(), p.State())
				assert.Equal(t, i == odd, len(eventsOf[coop.Resynced](p)) == 1)
				assert.Empty(t, eventsOf[testgame.Left](p))
				require.Len(t, eventsOf[coop.Desynced](p), 1)
				assert.Contains(t, eventsOf[coop.Desynced](p)[0].String(), "Players[1].X: 0, 1")
				assert.Len(t, eventsOf[rules.Ended](p), 1)
			}
			assert.Zero(t, tb.Players[odd].State().Players[1].X)
		}
	})
}

func lastHash(p *player) coop.Hashed {
	hashes := p.Debug().Hashes
	return hashes[len(hashes)-1]
}

func TestHealingMendsTheLastState(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		preset := r.Netcode
		for _, c := range [][2]int{{0, 95}, {2, 95}, {0, 59}, {2, 59}} {
			last := rules.Step(c[1] + 3)
			tb := oneFaulty(t, healing(preset, last), 3, c[0], strayAt(rules.Step(c[1])))
			tb.Finish()
			for _, p := range tb.Players {
				assert.Equal(t, tb.Players[1].State(), p.State())
				assert.Equal(t, lastHash(tb.Players[1]), lastHash(p))
			}
		}
	})
}

func TestAGuestThatKeepsDivergingIsRemoved(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		preset := r.Netcode
		tb := oneFaulty(t, healing(preset, 900), 3, 2, always)
		f := fails(t, tb, tb.Players[2], coop.ReasonDesync)
		assert.Contains(t, f.Message, "could not be kept in sync")
		assert.NotNil(t, f.Desync.Comparison)
		assert.Len(t, eventsOf[coop.Resynced](tb.Players[2]), 3)
		tb.Finish()
		assert.Equal(t, rules.Desynced, tb.Players[1].State().Players[2].Left)
		assert.Len(t, eventsOf[coop.Desynced](tb.Players[1]), 4)
	})
}

func TestRareDesyncsNeverAddUp(t *testing.T) {
	tb := oneFaulty(t, healing(rules.Classic, 17_000), 2, 1, strayAt(100, 4100, 8100, 12_100, 16_100))
	tb.Finish()
	assert.Len(t, eventsOf[coop.Resynced](tb.Players[1]), 5)
}

func TestAHostThatKeepsDivergingMakesWay(t *testing.T) {
	tb := oneFaulty(t, healing(rules.Resilient, 900), 3, 0, always)
	assert.Equal(t, []rules.Slot{0}, fails(t, tb, tb.Players[0], coop.ReasonDesync).Desync.Odd())
	tb.Finish()
	assert.Len(t, eventsOf[coop.Migrated](tb.Players[2]), 1)
	assert.Equal(t, tb.Players[1].State(), tb.Players[2].State())
	assert.Zero(t, tb.Players[1].State().Players[1].X)
}

func TestWithoutMigrationThatEndsTheRunWithTheReport(t *testing.T) {
	assert.Equal(t, []rules.Slot{0}, sharedReport(t, oneFaulty(t, healing(rules.Classic, 0), 3, 0, always)).Odd())
}

func TestAGuestThatEndedAloneIsRemovedAtOnce(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		preset := r.Netcode
		tb := oneFaulty(t, healing(preset, 300), 3, 2, endAt(77))
		fails(t, tb, tb.Players[2], coop.ReasonDesync)
		tb.Finish()
		left := tb.Players[0].State().Players[2]
		assert.Equal(t, rules.Desynced, left.Left)
		assert.Less(t, left.LeftAt, rules.Step(120))
	})
}

func TestASpectatorIsHealedAndOutvotesNobody(t *testing.T) {
	sound := healing(rules.Resilient, 900)
	tb := oneFaulty(t, sound, 3, 0, strayAt(500))
	odd := sound
	odd.fault = strayAt(300)
	watchers := []*player{enter(tb, odd, coop.JoinOptions{Spectate: true}), enter(tb, sound, coop.JoinOptions{Spectate: true})}
	tb.Finish()
	for i, p := range watchers {
		assert.Equal(t, tb.Players[1].State(), p.State())
		assert.Len(t, eventsOf[coop.Resynced](p), 1-i)
	}
	assert.Equal(t, rules.NoSlot, eventsOf[coop.Desynced](tb.Players[1])[0].Comparison.Odd.Slot)
}

func TestTheHostTakesNoCureThatTheOthersDoNotHave(t *testing.T) {
	sound, odd, forger := healing(rules.Classic, 600), healing(rules.Classic, 600), healing(rules.Classic, 600)
	odd.fault = strayAt(71)
	plain := variant{}.State()
	resolved, err := rules.State[game]{}.Resolve(nil)
	require.NoError(t, err)
	forger.state = rules.State[game]{Hash: plain.Hash, Copy: plain.Copy, Load: resolved.Load, Save: func(g *game) ([]byte, error) {
		forged := *g
		forged.Settings = "forged"
		return resolved.Save(&forged)
	}}
	tb := tableOf(t, cooptest.TableOptions{Conditions: near}, odd, sound, forger)
	tb.Finish()
	assert.Len(t, eventsOf[coop.Desynced](tb.Players[1]), 2, "the forger is asked first")
	assert.Equal(t, tb.Players[1].State(), tb.Players[0].State())
}

// Each seed picks the network, whose states break and when, and whether the host dies.
func TestHealingUnderFaultsEndsInAgreement(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			preset := []rules.Netcode{rules.Classic, rules.Resilient}[seed%2]
			var each []rules.CoopRules[game]
			for i := range 4 {
				r := healing(preset, 600)
				at := 1 + random.Uint32N(600)
				if random.IntN(2) == 0 {
					r.fault = once(func(g *game, _ *rules.Events) {
						if g.Steps == rules.Step(at) {
							g.Players[1].X += 1000 << i
						}
					})
				}
				each = append(each, r)
			}
			conditions := cooptest.Conditions{Delay: time.Duration(random.IntN(120)) * ms, Jitter: 10 * ms, Loss: random.Float64() / 8}
			tb := tableOf(t, cooptest.TableOptions{Seed: seed + 1, Conditions: conditions}, each...)
			tb.OnFrame = func(p *player) { p.Held = testgame.Held{Walk: int8(random.IntN(3) - 1)} }
			alive := tb.Players
			if preset == rules.Resilient && random.IntN(2) == 0 {
				tb.Play(rules.Step(random.Uint32N(500)))
				tb.Players[0].Kill()
				alive = alive[1:]
			}
			tb.Finish()
			for _, p := range alive {
				assert.Equal(t, alive[0].State(), p.State())
			}
		})
	}
}

func TestAHealedHostHealsAGuestThatMissedItsVerdict(t *testing.T) {
	sound := healing(rules.Resilient, 900)
	sound.MaxPlayers = 5
	odd := sound
	odd.fault = strayAt(71)
	alsoOdd := odd
	alsoOdd.fault = strayAt(71, 72)
	tb := tableOf(t, cooptest.TableOptions{Conditions: near}, odd, sound, sound, sound, alsoOdd)
	tb.Play(100)
	tb.Players[4].Frozen = true
	tb.Advance(2600 * ms)
	tb.Players[4].Frozen = false
	tb.Finish()
	assert.Equal(t, tb.Players[1].State(), tb.Players[4].State())
}

func TestAFewWhoAnswerDoNotOutvoteTheRest(t *testing.T) {
	tb := oneFaulty(t, healing(rules.Resilient, 900), 4, 0, strayAt(71))
	tb.Play(100)
	tb.Players[2].Frozen, tb.Players[3].Frozen = true, true
	tb.Advance(4 * time.Second)
	tb.Players[2].Frozen, tb.Players[3].Frozen = false, false
	tb.Finish()
	for i, p := range tb.Players {
		assert.Zero(t, p.State().Players[1].X)
		assert.Equal(t, i == 0, len(eventsOf[coop.Resynced](p)) > 0)
	}
}

func TestTheDisputedStatesOutlastASlowVerdict(t *testing.T) {
	everyStep := func(s *rules.Spec) { s.HashInterval = 1 }
	sound := variant{Rules: healing(rules.Resilient, 400).Rules, spec: everyStep}
	odd := sound
	odd.onStep = func(g *game, _ rules.PlayerInputs, out *rules.Events) { strayAt(71)(g, out) }
	tb := tableOf(t, cooptest.TableOptions{Conditions: near}, sound, sound, sound, odd)
	tb.Play(50)
	tb.Players[2].Frozen = true
	tb.Advance(3 * time.Second)
	tb.Players[2].Frozen = false
	tb.Finish()
	assert.Len(t, eventsOf[coop.Resynced](tb.Players[3]), 1)
	d := eventsOf[coop.Desynced](tb.Players[1])[0]
	assert.Equal(t, "Players[1].X: 0, 1", d.Comparison.Fields[0].String())
	file, err := replay.Read(bytes.NewReader(d.File))
	require.NoError(t, err)
	assert.Equal(t, [2]rules.Step{70, 71}, [2]rules.Step{file.First, file.Last}, "a bystander's file too")
}
