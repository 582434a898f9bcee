package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

// Session is one peer's part of a run. It is not safe for concurrent use.
//
// Times are durations since any fixed moment, on a clock that never goes back.
type Session struct {
	core
	// reader is a field because a local one would escape to the heap.
	reader reader
}

// Message is something to send to another peer.
type Message struct {
	To Peer
	// Reliable messages must arrive once and in order. The others may be lost,
	// doubled or reordered.
	Reliable bool
	// Bulk messages are reliable, and as large as a command. They keep their order among themselves.
	// The others should pass them, and never wait in a queue that they have filled.
	Bulk bool
	Data []byte
}

// Phase is how far a session has come.
type Phase uint8

const (
	// Running sessions simulate steps.
	Running Phase = iota
	// Comparing sessions have simulated their last step, and wait for hashes.
	Comparing
	// Over sessions do nothing more. [Status.Err] says whether they failed.
	Over
)

// Status is where a session stands.
type Status struct {
	Phase Phase
	// Following says that this peer is a guest that expects steps.
	Following bool
	// Step is the number of steps simulated.
	Step rules.Step
	// Pace is that at which the next ones come.
	Pace rules.Pace
	// Err says why a session that is over failed: [ErrHostLost], or a [*DesyncError],
	// [*RemovedError] or [*BadInputError]. Once the game has ended the run, only a
	// desync is a failure.
	Err error
}

// New starts a session on a game in its initial state, which it hashes. The
// host confirms no step before [Host.Begin].
func New(config Config, game Game, now time.Duration) (*Session, error) {
	s, err := newSession(config, game, now)
	if err == nil {
		err = s.config.checkSeats()
	}
	if err != nil {
		return nil, err
	}
	s.decoder.host = s.slotOf(config.Host)
	s.local.fillBefore(s.timing.delay)
	if config.Self == config.Host {
		s.role = newHost(&s.core, true)
	} else {
		s.role = newGuest(&s.core, true)
	}
	s.followPace()
	s.checkpoint()
	s.log.digest = uint64(s.checks.chain.last().Hash)
	return s, nil
}

func newSession(config Config, game Game, now time.Duration) (*Session, error) {
	spec, err := config.Spec.Resolve()
	if err != nil {
		return nil, err
	}
	config.Spec = spec
	if config.CPU == nil {
		config.CPU = idleCPU{}
	}
	s := &Session{core: core{
		config:  config,
		timing:  newTiming(config),
		game:    game,
		clock:   clock{wall: now},
		out:     outbox{run: config.Run, term: config.Term},
		decoder: newStepDecoder(spec, config.Seats),
		lineage: lineage{term: config.Term},
		local:   Input{held: spec.Held, answer: spec.Answer, command: spec.Command, keepsLanded: spec.Netcode.Has(rules.Migration)},
	}}
	s.inlineLimit = inlineLimit(spec)
	s.checks = Checks{core: &s.core, chain: newChain(spec)}
	return s, CheckSpec(spec)
}

// Input returns the local player's input, which steps are sampled from.
func (s *Session) Input() *Input { return &s.local }

// Receive takes a message from either channel of the link to a peer. It does
// not keep data. Junk costs at most its sender's place in the run.
func (s *Session) Receive(now time.Duration, from Peer, data []byte) {
	s.clock.advance(now)
	r := &s.reader
	*r = reader{data: data}
	h, l := r.header(), s.role.link(from)
	current := !r.bad && h.run == s.config.Run && h.term == s.config.Term
	if current && s.phase != Over && l != nil {
		l.bytesReceived += int64(len(data))
		s.role.receive(from, h, r)
	}
}

// Disconnect says that the link to a peer has closed.
func (s *Session) Disconnect(peer Peer) {
	if s.phase != Over {
		s.role.disconnect(peer)
	}
}

// Tick confirms and simulates the steps that are ready, at most a quarter of a
// second's worth and for about 8 ms, and applies the time-outs.
func (s *Session) Tick(now time.Duration) {
	s.clock.advance(now)
	s.load.starved = s.config.CPU.Starved()
	if s.phase != Over {
		s.role.tick()
	}
}

// Outgoing returns the messages to send, and forgets them. All but the bulk
// are valid only until the session's next call.
func (s *Session) Outgoing() []Message {
	messages := s.out.take()
	for _, m := range messages {
		if l := s.role.link(m.To); l != nil {
			l.bytesSent += int64(len(m.Data))
		}
	}
	return messages
}

// Leave ends the session with a goodbye, which [Session.Outgoing] then holds.
// Unless it is final, and if the game has rejoin, the player keeps its slot.
func (s *Session) Leave(final bool) {
	if s.phase != Over {
		s.role.leave(final)
		s.stop(s.err)
	}
}

// Status says where the session stands.
func (s *Session) Status() Status {
	g, isGuest := s.role.(*guest)
	return Status{Phase: s.phase, Following: isGuest && g.following, Step: s.simulated, Pace: s.timing.pace, Err: s.err}
}

// Roster returns who holds each slot, as of the last step simulated. During a
// [Game.Step] that is the step in hand.
func (s *Session) Roster() Roster { return s.decoder.roster() }

// Host returns what only the host can do, or nil on a guest.
func (s *Session) Host() *Host {
	h, _ := s.role.(*Host)
	return h
}

// Checks returns what the comparing of hashes has found.
func (s *Session) Checks() *Checks { return &s.checks }
