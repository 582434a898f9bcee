package lockstep

import (
	"errors"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// core is what a peer has as a host and as a guest alike, and keeps when it changes roles.
type core struct {
	config Config
	timing timing
	// inlineLimit is the size of the largest command that goes in packets.
	inlineLimit int
	game        Game
	role        role

	clock      clock
	local      Input
	out        outbox
	checks     Checks
	meter      meter
	load       cpuLoad
	quiescence quiescence
	absences   absences

	log       stepLog
	decoder   stepDecoder
	lineage   lineage
	simulated rules.Step
	// termStarts are the first steps of the latest lineages.
	termStarts []rules.Step
	// opening is what every guest of a reopened run begins with, until the host confirms a step.
	opening *Transfer

	phase Phase
	// ended says that the game ended the run, as opposed to a desync.
	ended bool
	err   error
}

// lineage is the last term whose host this peer has been, or followed, or taken steps
// from, and that term's first step.
type lineage struct {
	term  Term
	start rules.Step
}

// role is what the host and a guest do differently.
type role interface {
	receive(from Peer, h header, r *reader)
	disconnect(peer Peer)
	tick()
	leave(final bool)
	announce(c Checkpoint)
	waitingFor() Slots
	slow() Slots
	unproven() rules.Step
	disputed() bool
	// dropSamples lets go of the local samples that steps have passed.
	dropSamples()
	paceChanged()
	// link returns nil if there is none to the peer.
	link(peer Peer) *link
	delays(peer Peer) (lead, buffer time.Duration)
}

func (s *core) slotOf(peer Peer) rules.Slot { return s.decoder.roster().SlotOf(peer) }

// slot returns the slot that this peer plays now, or [rules.NoSlot].
func (s *core) slot() rules.Slot {
	if own := s.own(); own == nil || own.Standing != Playing {
		return rules.NoSlot
	}
	return s.slotOf(s.config.Self)
}

// claimed returns a peer's occupant only if it is that of this claim.
func (s *core) claimed(peer Peer, claim Claim) *occupant {
	slot := s.slotOf(peer)
	if slot == rules.NoSlot || s.decoder.occupants[slot].Claim != claim {
		return nil
	}
	return &s.decoder.occupants[slot]
}

func (s *core) own() *occupant { return s.claimed(s.config.Self, s.config.Claim) }

// slowSlots returns the players whose processors have not kept pace for a second.
func (s *core) slowSlots() Slots {
	if s.phase != Running {
		return 0
	}
	slow := s.role.slow()
	if slow != 0 {
		slow &= s.decoder.roster().Playing()
	}
	return slow
}

func (s *core) ownSlowness() Slots {
	if s.load.slow || s.load.starved {
		return Slots(0).with(s.slot())
	}
	return 0
}

// mayStep reports whether a tick that has run some steps can afford another.
func (s *core) mayStep(done int) bool {
	if s.phase != Running || done >= s.timing.stepsPerTick {
		return false
	}
	return done == 0 || s.config.CPU.Spent() < tickBudget
}

// simulate runs the next confirmed step, after which more are ready.
func (s *core) simulate(more int) (ok bool) {
	record := s.log.at(s.simulated).record
	in, err := s.decoder.decode(s.simulated, record)
	if err != nil {
		s.role.leave(true)
		s.stop(err)
		return false
	}
	if own := s.own(); own != nil {
		s.local.land(own.Presses, own.Commands)
	}
	if hasNews(record) {
		s.quiescence.stir(s.clock.now)
	}
	s.countStep(s.simulated)
	s.absences.addStep(in.Left, s.timing.step)
	s.simulated++
	s.role.dropSamples()
	s.ended = s.game.Step(Confirmed{in, record, more})
	if s.ended {
		s.phase = Comparing
	}
	if checkpointDue(&s.config.Spec, s.simulated, s.ended) {
		s.checkpoint()
	}
	s.settleAnswers()
	s.followPace()
	return true
}

// checkpoint hashes the state and tells the peers.
func (s *core) checkpoint() {
	hash := s.game.Hash()
	if s.timing.mayGoQuiet {
		s.quiescence.hashed(s.clock.now, hash)
	}
	c := s.checks.chain.last().Fold(s.simulated, hash, s.ended)
	s.checks.chain.add(c)
	s.game.Hashed(c)
	s.role.announce(c)
}

func (s *core) stop(err error) {
	if _, desync := errors.AsType[*DesyncError](err); s.ended && !desync {
		err = nil
	}
	s.phase, s.err = Over, err
}
