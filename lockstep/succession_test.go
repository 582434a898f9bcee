package lockstep

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
)

// pull detaches a peer, and has it simulate the steps that only another has.
func (s *star) pull(to, from *peer) {
	to.Detach()
	steps, err := from.Transfer(to.Position())
	require.NoError(s.t, err)
	require.NoError(s.t, to.Apply(steps))
	s.until(func() bool { return to.Status().Step == to.Position().Step })
}

func TestALostHostsHashDoesNotJudgeAnotherHostsSteps(t *testing.T) {
	s := newStar(t, withNetcode(rules.Resilient), 3, 1)
	lost, second, third := s.peers[0], s.peers[1], s.peers[2]
	s.advance(time.Second)
	lost.frozen = true
	s.advance(time.Second)
	// A hash is reliable, so it can arrive without the steps that lead to it.
	third.hashFrom(0, Checkpoint{third.Position().Step + 5, 1})

	third.Detach()
	second.Detach()
	second.Lead(1, Seat{Peer: 1}).Begin()
	s.advance(time.Second)
	second.frozen = true
	s.pull(third, second)
	assert.False(t, third.Checks().Disputed())
}

func (p *peer) hashFrom(host Peer, c Checkpoint) {
	out := outbox{run: p.config.Run}
	out.hash(p.config.Self, kindHash, c)
	p.Receive(p.clock.wall, host, out.take()[0].Data)
}

func TestASuccessorWithNoSlotYetKeepsRoomForItself(t *testing.T) {
	spec := withNetcode(rules.Resilient)
	spec.MaxPlayers = 3
	s := newStar(t, spec, 2, 1)
	lost, successor := s.peers[0], s.peers[1]
	s.advance(time.Second)
	successor.Detach()
	lost.Host().Withdraw(1)
	s.advance(time.Second)
	lost.frozen = true
	s.pull(successor, lost)

	host := successor.Lead(1, Seat{Peer: 1})
	_, err := host.Admit(Seat{Peer: 2, Couch: make([]LocalPlayer, 1)}, false, Position{})
	require.ErrorIs(t, err, ErrRunFull)
	_, err = host.Admit(Seat{Peer: 2}, false, Position{})
	assert.NoError(t, err)
}

func TestASuccessorsOwnSlotDoesNotExpire(t *testing.T) {
	spec := withNetcode(rules.Resilient)
	spec.Grace = 20 * time.Second
	s := newStar(t, spec, 2, 1)
	lost, successor := s.peers[0], s.peers[1]
	s.advance(time.Second)
	successor.Detach()
	lost.Host().StepAway(1)
	s.until(func() bool { return lost.absences.of(1) >= lost.Host().graceOf(1) })
	lost.frozen = true
	s.pull(successor, lost)
	require.Equal(t, Away, successor.Roster().At(1).Standing)

	successor.Lead(1, Seat{Peer: 1}).Begin()
	s.advance(time.Second)
	assert.Equal(t, Playing, successor.Roster().At(1).Standing)
}
