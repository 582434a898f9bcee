package lockstep

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
)

func (s *star) sharedReport(t *testing.T) *DesyncError {
	t.Helper()
	s.until(s.allOver)
	var report *DesyncError
	require.ErrorAs(t, s.peers[0].Status().Err, &report)
	for _, p := range s.peers {
		if !p.frozen {
			require.Equal(t, report, p.Status().Err)
		}
	}
	return report
}

func TestEveryPeerGetsTheSameReport(t *testing.T) {
	for name, c := range map[string]struct {
		players int
		flips   map[int]rules.Step
		ends    map[int]rules.Step
		step    rules.Step
		odd     []rules.Slot
	}{
		"a guest":                    {players: 4, flips: map[int]rules.Step{2: 70}, step: 120, odd: []rules.Slot{2}},
		"the host":                   {players: 4, flips: map[int]rules.Step{0: 60}, step: 60, odd: []rules.Slot{0}},
		"a tie sides with the host":  {players: 2, flips: map[int]rules.Step{0: 5}, step: 60, odd: []rules.Slot{1}},
		"two against two":            {players: 4, flips: map[int]rules.Step{0: 5, 3: 5}, step: 60, odd: []rules.Slot{1, 2}},
		"after the last interval":    {players: 3, flips: map[int]rules.Step{1: 199}, step: 200, odd: []rules.Slot{1}},
		"a guest that ends early":    {players: 3, ends: map[int]rules.Step{2: 90}, step: 90, odd: []rules.Slot{2}},
		"a guest that does not end":  {players: 3, ends: map[int]rules.Step{1: 900}, step: 200, odd: []rules.Slot{1}},
		"a host that ends too early": {players: 3, ends: map[int]rules.Step{0: 120}, step: 120, odd: []rules.Slot{0}},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(5) {
				s := newStar(t, testSpec, c.players, seed)
				s.delay, s.jitter, s.loss = 10*time.Millisecond, 40*time.Millisecond, 0.15
				s.endAt(200)
				for slot, step := range c.flips {
					s.peers[slot].game.flipAt = step
				}
				for slot, step := range c.ends {
					s.peers[slot].game.lastStep = step
				}
				report := s.sharedReport(t)
				assert.Equal(t, c.step, report.Step)
				assert.Equal(t, c.odd, report.Odd())
				assert.Len(t, report.Hashes, c.players)
			}
		})
	}
}

func TestTheEarliestMismatchWinsWhicheverIsHeardFirst(t *testing.T) {
	spec := testSpec
	spec.HashInterval = 1
	s := newStar(t, spec, 4, 1)
	s.peers[1].game.flipAt, s.peers[2].game.flipAt = 12, 11
	s.until(func() bool { return s.peers[2].Status().Step == 10 })
	s.peers[2].frozen = true
	s.until(func() bool { return s.peers[0].Status().Phase == Comparing })
	s.peers[2].frozen = false
	report := s.sharedReport(t)
	assert.EqualValues(t, 11, report.Step)
	assert.Equal(t, []rules.Slot{2}, report.Odd())
}

func TestTheHostGathersForTwoSecondsAtMost(t *testing.T) {
	s := newStar(t, testSpec, 3, 1)
	s.peers[1].game.flipAt = 30
	s.until(func() bool { return s.peers[2].Status().Step == 59 })
	s.peers[2].frozen = true
	s.until(func() bool { return s.peers[0].Status().Phase == Comparing })
	assert.Equal(t, 2*time.Second, s.until(func() bool { return s.peers[0].Status().Phase == Over }))
	assert.Len(t, s.sharedReport(t).Hashes, 2)
}

func TestAGuestReportsByItselfIfTheHostDoesNot(t *testing.T) {
	s := newStar(t, testSpec, 2, 1)
	s.peers[1].game.flipAt = 30
	s.until(func() bool { return s.peers[1].Status().Phase == Comparing })
	s.peers[0].frozen = true
	s.until(s.allOver)
	var report *DesyncError
	require.ErrorAs(t, s.peers[1].Status().Err, &report)
	assert.EqualError(t, report, "the players' states differ at step 60; odd slots: [1]")
}

func TestAGuestCannotSpeakForOthers(t *testing.T) {
	s := newStar(t, testSpec, 3, 1)
	s.advance(time.Second)
	forged := claims{step: 60}
	forged.add(2, 1)
	s.peers[0].Receive(s.now, 1, appendClaims(message(kindReport), &forged))
	s.peers[0].Receive(s.now, 1, message(kindRemoved, byte(rules.Stalled)))
	s.peers[2].Receive(s.now, 1, message(kindGoodbye))
	s.advance(time.Second)
	for _, p := range s.peers {
		require.Equal(t, Running, p.Status().Phase)
	}

	s.peers[0].Receive(s.now, 1, message(kindHash, 60, 1, 2, 3, 4, 5, 6, 7, 8))
	assert.Equal(t, []rules.Slot{1}, s.sharedReport(t).Odd(), "a false hash names its sender")
}
