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
	"errors"
	"fmt"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// RunID tells a run's messages from those of an earlier run on the same link.
type RunID uint32

// Term numbers the reigns of a run's hosts.
type Term uint32

// Config is what all peers of a run agree on, and which of them this one is.
type Config struct {
	Spec rules.Spec
	Run  RunID
	Term Term
	// Players[i] has slot i.
	Players    []rules.Player
	Host, Self rules.Slot
}

// Game is the simulation that a session drives.
type Game interface {
	// Step simulates a confirmed step, and reports whether it ended the run.
	// Behind is the number of steps that are ready after this one.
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
	To rules.Slot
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
	peers  Slots
	timing timing
	game   Game
	role   role

	clock  clock
	local  localInput
	out    outbox
	hashes chain
	// reader is a field because a local one would escape to the heap.
	reader reader

	// log holds the records of confirmed steps: on the host until every guest
	// has them, on a guest until they are simulated.
	log       ring[rules.Step, []byte]
	decoder   stepDecoder
	simulated rules.Step
	// steppedAt is when the last step was simulated, and sampledFor the wall
	// time at which the last sample was due.
	steppedAt, steppedWall, sampledFor time.Duration

	stats  Stats
	strain strain
	// These back the last guess.
	guess   []rules.Input
	guessed [][]byte

	status Status
	// ended says that the game ended the run, as opposed to a dispute.
	ended bool
	err   error
}

// role is what the host and a guest do differently.
type role interface {
	receive(from rules.Slot, h header, r *reader)
	disconnect(slot rules.Slot)
	tick()
	leave()
	waitingFor() Slots
	slow() Slots
	link(slot rules.Slot) *link
	delays(slot rules.Slot) (lead, buffer time.Duration)
}

// New starts a session on a game in its initial state, which it hashes. The
// host confirms no step before [Session.Begin].
func New(config Config, game Game, now time.Duration) (*Session, error) {
	var err error
	if config.Spec, err = config.Spec.Resolve(); err != nil {
		return nil, err
	}
	if err := errors.Join(CheckSpec(config.Spec), config.checkSlots()); err != nil {
		return nil, err
	}
	s := &Session{
		config:  config,
		peers:   config.peers(),
		timing:  newTiming(config),
		game:    game,
		clock:   clock{wall: now},
		out:     outbox{run: config.Run, term: config.Term},
		hashes:  newChain(config.Spec),
		decoder: newStepDecoder(config),
	}
	s.local.fillBefore(s.timing.delay)
	if config.Self == config.Host {
		s.role = newHost(s)
	} else {
		s.role = newGuest(s)
	}
	s.checkpoint()
	return s, nil
}

func (c Config) checkSlots() error {
	if len(c.Players) > c.Spec.MaxPlayers {
		return fmt.Errorf("lockstep: %d players in a game for %d", len(c.Players), c.Spec.MaxPlayers)
	}
	for _, slot := range []rules.Slot{c.Host, c.Self} {
		if int(slot) >= len(c.Players) || c.Players[slot].Bot {
			return fmt.Errorf("lockstep: no peer has slot %d", slot)
		}
	}
	return nil
}

// peers returns the slots that this peer has a link to.
func (c Config) peers() Slots {
	if c.Self != c.Host {
		return Slots(0).with(c.Host)
	}
	var guests Slots
	for i, p := range c.Players {
		if slot := rules.Slot(i); slot != c.Host && !p.Bot {
			guests = guests.with(slot)
		}
	}
	return guests
}

// Begin lets the host confirm steps, from its next tick on. A guest needs no
// such call.
func (s *Session) Begin() {
	if h, ok := s.role.(*host); ok {
		h.mayBegin = true
	}
}

// Receive takes a message from either channel of the link to a slot. It does
// not keep data. Junk costs at most its sender's place in the run.
func (s *Session) Receive(now time.Duration, from rules.Slot, data []byte) {
	s.clock.advance(now)
	r := &s.reader
	*r = reader{data: data}
	h := r.header()
	if s.status != Over && !r.bad && h.run == s.config.Run && h.term == s.config.Term && s.peers.Has(from) {
		s.role.link(from).bytesReceived += int64(len(data))
		s.role.receive(from, h, r)
	}
}

// Disconnect says that the link to a slot has closed.
func (s *Session) Disconnect(slot rules.Slot) {
	if s.status != Over {
		s.role.disconnect(slot)
	}
}

// Remove takes a guest out of the run, on the next step. Only the host can.
func (s *Session) Remove(slot rules.Slot, cause rules.Cause) {
	if h, ok := s.role.(*host); ok && s.status != Over {
		h.remove(slot, cause)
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
func (s *Session) Leave() {
	if s.status != Over {
		s.role.leave()
		s.stop(s.err)
	}
}

// Outgoing returns the messages to send, and forgets them. They are valid
// until the session's next call.
func (s *Session) Outgoing() []Message {
	messages := s.out.take()
	for _, m := range messages {
		s.role.link(m.To).bytesSent += int64(len(m.Data))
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

// Playing returns the slots that had not left by the last step simulated.
func (s *Session) Playing() Slots { return s.decoder.playing }

// Slow returns the players whose processors have not kept pace for a second.
func (s *Session) Slow() Slots {
	if s.status != Running {
		return 0
	}
	return s.role.slow() & s.decoder.playing
}

func (s *Session) ownSlowness() Slots {
	if s.strain.slow {
		return Slots(0).with(s.config.Self)
	}
	return 0
}

// mayStep reports whether a tick that has run some steps can afford another.
func (s *Session) mayStep(done int) bool {
	return s.status == Running && done < s.timing.stepsPerTick && (done == 0 || s.game.Spent() < tickBudget)
}

// simulate runs the next confirmed step, after which more are ready.
func (s *Session) simulate(more int) (ok bool) {
	in, err := s.decoder.decode(s.simulated, *s.log.at(s.simulated))
	if err != nil {
		s.role.leave()
		s.stop(err)
		return false
	}
	s.countStep(s.simulated)
	s.simulated++
	s.local.samples.dropBefore(s.simulated)
	s.ended = s.game.Step(in, more)
	if s.ended {
		s.status = Comparing
	}
	if s.ended || s.simulated%rules.Step(s.config.Spec.HashInterval) == 0 {
		s.checkpoint()
	}
	s.settleAnswer()
	return true
}

// checkpoint hashes the state and tells the peers.
func (s *Session) checkpoint() {
	c := s.hashes.fold(s.simulated, s.game.Hash(), s.ended)
	s.game.Hashed(c)
	peers := s.peers
	if h, ok := s.role.(*host); ok {
		peers = h.linked
	}
	for slot := range peers.All() {
		s.out.hash(slot, kindHash, c)
	}
}

func (s *Session) stop(err error) {
	if _, desync := err.(*DesyncError); s.ended && !desync { //nolint:errorlint // never wrapped here
		err = nil
	}
	s.status, s.err = Over, err
}
