package lockstep

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
)

const tick = 4 * time.Millisecond

var testSpec = rules.Spec{
	Name: "test", MaxPlayers: rules.MaxSlots, InputDelay: 4,
	Held: rules.Packed[[2]int8](), Answer: rules.Packed[uint16](), Command: rules.CBOR[string](300),
}

// tally is a game that keeps a digest of all its input.
type tally struct {
	digest   rules.Hash
	steps    rules.Step
	lastStep rules.Step
	// flipAt, unless zero, corrupts the state after that many steps.
	flipAt rules.Step
	// still, if set, is the hash: the state of a game that waits.
	still rules.Hash
	// cost is the time that a step takes, and spent that of this tick's steps.
	cost, spent time.Duration

	presses  [rules.MaxSlots]int
	commands [rules.MaxSlots][]string
	left     map[rules.Slot]departure
	onStep   func(in rules.PlayerInputs, behind int)
}

type departure struct {
	step  rules.Step
	cause rules.Cause
}

func (g *tally) mix(data ...byte) {
	for _, b := range data {
		g.digest = (g.digest ^ rules.Hash(b)) * 1099511628211
	}
	g.digest++
}

func (g *tally) Step(in Confirmed) bool {
	for _, d := range in.Left {
		g.left[d.Slot] = departure{in.Step, d.Cause}
		g.mix(byte(d.Slot), byte(d.Cause))
	}
	for slot, input := range in.Inputs {
		g.mix(input.Held...)
		g.mix(input.Answer...)
		g.mix(byte(input.Pressed))
		if input.Paused {
			g.mix(1)
		}
		g.presses[slot] += int(input.Pressed & 1)
		for _, command := range input.Commands {
			g.mix(command...)
			g.commands[slot] = append(g.commands[slot], string(command))
		}
	}
	g.spent += g.cost
	if g.steps++; g.steps == g.flipAt {
		g.digest ^= 1
	}
	if g.onStep != nil {
		g.onStep(in.PlayerInputs, in.Behind)
	}
	return g.steps == g.lastStep
}

func (g *tally) Settled([]byte) bool  { return g.steps%16 == 0 }
func (g *tally) Hash() rules.Hash     { return cmp.Or(g.still, g.digest) }
func (g *tally) Spent() time.Duration { return g.spent }
func (g *tally) Starved() bool        { return false }
func (g *tally) Hashed(Checkpoint)    {}

type peer struct {
	*Session
	game *tally
	// frozen peers neither tick nor read; their messages wait.
	frozen bool
	inbox  []flight
	// reliableAt keeps each sender's reliable messages in order.
	reliableAt [rules.MaxSlots]time.Duration
	packets    int
	// conditions, if set, replace the star's on this guest's link.
	conditions *conditions
	// The peer's clock is ahead of the star's by offset, and gains drift of it.
	offset    time.Duration
	drift     float64
	busyUntil time.Duration
	// uplink is the bits a second that it can send, or zero for any. Its queue empties at freeAt.
	uplink int
	freeAt time.Duration
}

type flight struct {
	at   time.Duration
	from Peer
	data []byte
}

// star is a host, in slot 0, and its guests on a simulated network.
type star struct {
	t      require.TestingT
	peers  []*peer
	now    time.Duration
	random *rand.Rand

	conditions
}

// conditions hold in each direction. Jitter only ever adds to the delay.
type conditions struct {
	delay, jitter     time.Duration
	loss, duplication float64
}

func newStar(t require.TestingT, spec rules.Spec, players int, seed uint64) *star {
	s := &star{t: t, random: rand.New(rand.NewPCG(seed, 0))}
	for slot := range Peer(players) {
		game := &tally{left: map[rules.Slot]departure{}}
		session, err := New(Config{Spec: spec, Run: 7, Seats: seats(players), Self: slot, CPU: game}, game, 0)
		require.NoError(t, err)
		s.peers = append(s.peers, &peer{Session: session, game: game})
	}
	s.peers[0].Host().Begin()
	return s
}

func (s *star) endAt(step rules.Step) {
	for _, p := range s.peers {
		p.game.lastStep = step
	}
}

func (s *star) advance(d time.Duration) {
	for end := s.now + d; s.now < end; {
		s.now += tick
		for slot, p := range s.peers {
			if p.frozen || s.now < p.busyUntil {
				continue
			}
			now := s.now + p.offset + time.Duration(float64(s.now)*p.drift)
			for len(p.inbox) > 0 && p.inbox[0].at <= s.now {
				p.Receive(now, p.inbox[0].from, p.inbox[0].data)
				p.inbox = p.inbox[1:]
			}
			p.game.spent = 0
			p.Tick(now)
			p.busyUntil = s.now + p.game.spent
			s.send(Peer(slot))
		}
	}
}

func (s *star) send(from Peer) {
	for _, m := range s.peers[from].Outgoing() {
		if len(m.Data) > maxPacket && !m.Bulk || len(m.Data) > MaxMessage {
			require.FailNow(s.t, "a packet is too large")
		}
		to := s.peers[m.To]
		c := cmp.Or(s.peers[max(from, m.To)].conditions, &s.conditions)
		wait, dropped := s.peers[from].queue(s.now, len(m.Data)+packetHeaders)
		to.queue(s.now, ackBytes)
		if m.Reliable {
			to.reliableAt[from] = max(to.reliableAt[from], s.arrival(c)+wait)
			to.deliver(flight{to.reliableAt[from], from, slices.Clone(m.Data)})
			continue
		}
		s.peers[from].packets++
		for again := s.random.Float64() >= c.loss && !dropped; again; again = s.random.Float64() < c.duplication {
			to.deliver(flight{s.arrival(c) + wait, from, slices.Clone(m.Data)})
		}
	}
}

// WebRTC puts packetHeaders on each message, and acknowledges every other one with twice ackBytes.
const packetHeaders, ackBytes = 93, 43

// queue sends through a modem that holds 200 ms.
func (p *peer) queue(now time.Duration, bytes int) (wait time.Duration, dropped bool) {
	if p.uplink == 0 || p.freeAt-now > 200*time.Millisecond {
		return 0, p.uplink > 0
	}
	p.freeAt = max(p.freeAt, now) + time.Duration(8*bytes)*time.Second/time.Duration(p.uplink)
	return p.freeAt - now, false
}

func (s *star) arrival(c *conditions) time.Duration {
	return s.now + c.delay + time.Duration(s.random.Int64N(int64(c.jitter)+1))
}

func (p *peer) deliver(f flight) {
	i := len(p.inbox)
	for i > 0 && p.inbox[i-1].at > f.at {
		i--
	}
	p.inbox = slices.Insert(p.inbox, i, f)
}

// until returns how long it took for done to hold.
func (s *star) until(done func() bool) time.Duration {
	start := s.now
	for !done() {
		if s.now-start > 5*time.Minute {
			require.FailNow(s.t, "the run never got there")
		}
		s.advance(tick)
	}
	return s.now - start
}

func (s *star) allOver() bool {
	return !slices.ContainsFunc(s.peers, func(p *peer) bool { return !p.frozen && p.Status().Phase != Over })
}

func (s *star) leave(slot Peer) {
	s.peers[slot].Leave(true)
	s.send(slot)
}

func command(t require.TestingT, text string) []byte {
	data, err := testSpec.Command.Append(nil, text)
	require.NoError(t, err)
	return data
}

// message returns the start of a message of the star's run.
func message(k kind, body ...byte) []byte {
	o := outbox{run: 7}
	return append(o.open(k), body...)
}

// smooth is the part of the resilient preset that needs no new links.
const smooth = rules.AdaptiveDelay | rules.CarryOn

// seats gives slot i to peer i.
func seats(n int) []Seat {
	seats := make([]Seat, n)
	for i := range seats {
		seats[i].Peer = Peer(i)
	}
	return seats
}
