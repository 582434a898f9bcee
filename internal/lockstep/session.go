// Package lockstep is one peer's part of a run, as a pure state machine.
//
// Guests send their input to the host. The host merges one input for each
// player into a confirmed step, and every peer, the host included, simulates
// confirmed steps alone. Games use this package through package coop.
//
// A [Session] has no goroutine, clock or socket. Its driver owes it, every few
// milliseconds and in this order: each message that arrived ([Session.Receive]),
// a [Session.Tick], and the sending of [Session.Outgoing].
package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

// Game is the simulation that a session drives.
type Game interface {
	// Step simulates a confirmed step, and reports whether it ended the run.
	// Behind is the number of steps that are ready after this one. Meanwhile
	// [Session.Record] returns the step as it travelled.
	Step(in rules.PlayerInputs, behind int) (ended bool)
	// Spent returns the real time that this tick has taken so far.
	Spent() time.Duration
	// Settled reports whether the local player's answer can be dropped.
	Settled(answer []byte) bool
	// Hash hashes the present state.
	Hash() rules.Hash
	// Hashed is told each checkpoint as it is made.
	Hashed(c Checkpoint)
}

// Status is how far a session has come.
type Status uint8

const (
	// Running sessions simulate steps.
	Running Status = iota
	// Comparing sessions have simulated their last step, and wait for hashes.
	Comparing
	// Over sessions do nothing more. [Session.Err] says whether they failed.
	Over
)

// Message is something to send to another peer.
type Message struct {
	To Peer
	// Reliable messages must arrive once and in order. The others may be lost,
	// doubled or reordered.
	Reliable bool
	Data     []byte
}

// Session is one peer's part of a run. It is not safe for concurrent use.
//
// Times are durations since any fixed moment, on a clock that never goes back.
type Session struct {
	config Config
	timing timing
	game   Game
	role   role

	clock  clock
	local  localInput
	out    outbox
	hashes chain
	// reader is a field because a local one would escape to the heap.
	reader reader

	log     stepLog
	decoder stepDecoder
	// lineage is the last term whose host this peer has been, or followed, or
	// taken steps from. It began on step lineageStart.
	lineage      Term
	lineageStart rules.Step
	simulated    rules.Step
	// steppedAt is when the last step was simulated, and sampledFor the wall
	// time at which the last sample was due.
	steppedAt, steppedWall, sampledFor time.Duration

	stats   Stats
	strain  strain
	starved bool
	// These back the last guess.
	guess   []rules.Input
	guessed [][]byte

	status Status
	// ended says that the game ended the run, as opposed to a dispute.
	ended bool
	err   error
	// verdict is one that the run goes on from, and that the driver has yet to take.
	verdict *DesyncError
	odd     oddSlots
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
	// link returns nil if there is none to the peer.
	link(peer Peer) *link
	delays(peer Peer) (lead, buffer time.Duration)
}

// New starts a session on a game in its initial state, which it hashes. The
// host confirms no step before [Session.Begin].
func New(config Config, game Game, now time.Duration) (*Session, error) {
	s, err := newSession(config, game, now)
	if err == nil {
		err = s.config.checkSeats()
	}
	if err != nil {
		return nil, err
	}
	s.local.fillBefore(s.timing.delay)
	if config.Self == config.Host {
		s.role = newHost(s, true)
	} else {
		s.role = newGuest(s, true)
	}
	s.checkpoint()
	s.log.digest = uint64(s.hashes.last().Hash)
	return s, nil
}

func newSession(config Config, game Game, now time.Duration) (*Session, error) {
	var err error
	if config.Spec, err = config.Spec.Resolve(); err != nil {
		return nil, err
	}
	return &Session{
		config:  config,
		timing:  newTiming(config),
		game:    game,
		clock:   clock{wall: now},
		out:     outbox{run: config.Run, term: config.Term},
		hashes:  newChain(config.Spec),
		decoder: newStepDecoder(config.Spec, config.Seats),
		lineage: config.Term,
		local:   localInput{keepsLanded: config.Spec.Netcode.Has(rules.Migration)},
	}, CheckSpec(config.Spec)
}

// Begin lets the host confirm steps, from its next tick on. A guest needs no
// such call.
func (s *Session) Begin() {
	if h, ok := s.role.(*host); ok {
		h.mayBegin = true
	}
}

// Hold stops a host from confirming steps, or lets it go on. Under rejoin the wait counts
// against no guest. Otherwise the drop rule applies as ever.
func (s *Session) Hold(held bool) {
	if h, ok := s.role.(*host); ok {
		h.holding = held
	}
}

// SetStarved says whether messages wait long in this peer before [Session.Receive]. A starved
// peer counts as slow. As a host it waits for input, and holds only silence against a guest.
func (s *Session) SetStarved(starved bool) { s.starved = starved }

// Receive takes a message from either channel of the link to a peer. It does
// not keep data. Junk costs at most its sender's place in the run.
func (s *Session) Receive(now time.Duration, from Peer, data []byte) {
	s.clock.advance(now)
	r := &s.reader
	*r = reader{data: data}
	h, l := r.header(), s.role.link(from)
	if s.status != Over && !r.bad && h.run == s.config.Run && h.term == s.config.Term && l != nil {
		l.bytesReceived += int64(len(data))
		s.role.receive(from, h, r)
	}
}

// Disconnect says that the link to a peer has closed.
func (s *Session) Disconnect(peer Peer) {
	if s.status != Over {
		s.role.disconnect(peer)
	}
}

// Remove takes a guest out of the run for good, on the next step. Only the host
// can.
func (s *Session) Remove(peer Peer, cause rules.Cause) {
	if h, ok := s.role.(*host); ok && s.status != Over && peer != s.config.Self {
		h.remove(peer, cause)
	}
}

// Tick confirms and simulates the steps that are ready, at most a quarter of a
// second's worth and for about 8 ms, and applies the time-outs.
func (s *Session) Tick(now time.Duration) {
	s.clock.advance(now)
	if s.status != Over {
		s.role.tick()
	}
}

// Leave ends the session with a goodbye, which [Session.Outgoing] then holds.
// Unless it is final, and if the game has rejoin, the player keeps its slot.
func (s *Session) Leave(final bool) {
	if s.status != Over {
		s.role.leave(final)
		s.stop(s.err)
	}
}

// Outgoing returns the messages to send, and forgets them. They are valid
// until the session's next call.
func (s *Session) Outgoing() []Message {
	messages := s.out.take()
	for _, m := range messages {
		if l := s.role.link(m.To); l != nil {
			l.bytesSent += int64(len(m.Data))
		}
	}
	return messages
}

// Status says how far the session has come.
func (s *Session) Status() Status { return s.status }

// Err says why a session that is over failed: [ErrHostLost], or a
// [*DesyncError], [*RemovedError] or [*BadInputError]. Once the game has ended
// the run, only a desync is a failure.
func (s *Session) Err() error { return s.err }

// Step returns the number of steps simulated.
func (s *Session) Step() rules.Step { return s.simulated }

// Record returns the step in hand during a [Game.Step], in the form that a
// [Playback] reads.
func (s *Session) Record() []byte { return s.log.at(s.simulated - 1).record }

// Alpha says how much of a step's time has passed at now since the last step,
// from 0 to 1.
func (s *Session) Alpha(now time.Duration) float64 { return s.timing.alpha(now - s.steppedWall) }

// WaitingFor returns who has held up the next step for 300 ms or more. A guest
// can only name the host.
func (s *Session) WaitingFor() Slots {
	if s.status != Running {
		return 0
	}
	return s.role.waitingFor()
}

// Slow returns the players whose processors have not kept pace for a second.
func (s *Session) Slow() Slots {
	if s.status != Running {
		return 0
	}
	slow := s.role.slow()
	if slow != 0 {
		slow &= s.Playing()
	}
	return slow
}

func (s *Session) ownSlowness() Slots {
	if s.strain.slow || s.starved {
		return Slots(0).with(s.Slot())
	}
	return 0
}

// mayStep reports whether a tick that has run some steps can afford another.
func (s *Session) mayStep(done int) bool {
	return s.status == Running && done < s.timing.stepsPerTick && (done == 0 || s.game.Spent() < tickBudget)
}

// simulate runs the next confirmed step, after which more are ready.
func (s *Session) simulate(more int) (ok bool) {
	in, err := s.decoder.decode(s.simulated, s.log.at(s.simulated).record)
	if err != nil {
		s.role.leave(true)
		s.stop(err)
		return false
	}
	if own := s.own(); own != nil {
		s.local.land(own.Presses, own.Commands)
	}
	s.countStep(s.simulated)
	s.simulated++
	s.local.samples.dropBefore(s.simulated)
	s.ended = s.game.Step(in, more)
	if s.ended {
		s.status = Comparing
	}
	if checkpointDue(&s.config.Spec, s.simulated, s.ended) {
		s.checkpoint()
	}
	s.settleAnswer()
	return true
}

// checkpoint hashes the state and tells the peers.
func (s *Session) checkpoint() {
	c := s.hashes.last().Fold(s.simulated, s.game.Hash(), s.ended)
	s.hashes.add(c)
	s.game.Hashed(c)
	s.role.announce(c)
}

func (s *Session) stop(err error) {
	if _, desync := err.(*DesyncError); s.ended && !desync { //nolint:errorlint // never wrapped here
		err = nil
	}
	s.status, s.err = Over, err
}
