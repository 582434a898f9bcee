package lockstep

import (
	"bytes"
	"errors"
	"math"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// acks say how much of a guest's input the host has: the first of each that it
// lacks.
type acks struct {
	sample         rules.Step
	press, command actionID
}

func (in *input) acks() acks { return acks{in.samples.next, in.presses.next, in.commands.next} }

func appendAcks(dst []byte, a acks) []byte {
	return appendNumber(appendNumber(appendNumber(dst, a.sample), a.press), a.command)
}

func (r *reader) acks() acks { return acks{r.step(), actionID(r.number()), actionID(r.number())} }

// A sample's flags, for each local player in turn. The first sample of a packet is written
// against no input, and each later one against the one before.
const (
	samplePaused = 1 << iota
	sampleHeld
	sampleAnswer
	// sampleMore says that another player follows.
	sampleMore
)

const (
	// listRoom is what a list takes besides its items: a number and a count.
	listRoom = 6
	// actionRoom is what an action takes besides its data: a step and a length.
	actionRoom = 9
	// playerShift puts a local player above the length, so that the first costs nothing.
	playerShift = 20
)

// appendInput fills a packet with the input that the host lacks, oldest first.
// Each list leaves room for one item of those after it, so that none starves.
func (g *guest) appendInput(dst []byte) []byte {
	in, from := &g.local.input, g.acked
	pressLimit := maxPacket - listRoom - actionRoom
	if n := max(from.command, in.commands.first); n < in.commands.next && g.inline(in.commands.at(n)) {
		pressLimit -= len(in.commands.at(n).data)
	}
	sampleLimit := pressLimit - listRoom - actionRoom - pressSize

	if g.timing.carryOn {
		// The host has gone on without older samples.
		from.sample = max(from.sample, in.samples.next-min(in.samples.next, g.timing.worthRepeating))
	}
	before := &sample{}
	dst = appendList(dst, &in.samples, from.sample, sampleLimit, func(dst []byte, s *sample) ([]byte, bool) {
		dst = appendSample(dst, s, before)
		before = s
		if g.timing.adaptive {
			dst = append(dst, byte(min(math.MaxUint8, (g.clock.wall-s.takenAt)/time.Millisecond)))
		}
		return dst, true
	})
	appendAction := func(dst []byte, a *action) ([]byte, bool) {
		return append(a.appendHead(dst), a.data...), a.step < in.samples.next
	}
	dst = appendList(dst, &in.presses, from.press, pressLimit, appendAction)
	return appendList(dst, &in.commands, from.command, maxPacket, func(dst []byte, a *action) ([]byte, bool) {
		if !g.inline(a) {
			return dst, false
		}
		return appendAction(dst, a)
	})
}

func (a *action) appendHead(dst []byte) []byte {
	return appendNumber(appendNumber(dst, a.step), uint32(a.player)<<playerShift|uint32(len(a.data)))
}

func (r *reader) action() action {
	step, head := r.step(), uint32(r.numberUpTo(rules.MaxLocalPlayers<<playerShift-1))
	return action{step: step, player: rules.LocalIndex(head >> playerShift), data: r.take(head & (1<<playerShift - 1))}
}

// inline reports whether a command goes in packets.
func (s *core) inline(command *action) bool {
	return len(command.data) <= s.inlineLimit && !command.offered
}

// appendList writes a count and, unless that is zero, the first item's number
// and as many items as are ready and end within limit.
func appendList[N ~uint32, T any](
	dst []byte, q *ring[N, T], from N, limit int, appendItem func([]byte, *T) ([]byte, bool),
) []byte {
	from = max(from, q.first)
	countAt := len(dst)
	dst = appendNumber(append(dst, 0), from)
	for n := from; n < q.next && dst[countAt] < math.MaxUint8; n++ {
		longer, ready := appendItem(dst, q.at(n))
		if !ready || len(longer) > limit {
			break
		}
		dst = longer
		dst[countAt]++
	}
	if dst[countAt] == 0 {
		return dst[:countAt+1]
	}
	return dst
}

func appendSample(dst []byte, s, before *sample) []byte {
	for player := range s.players() {
		now, was, flagsAt := s.of(player), before.of(player), len(dst)
		dst = append(dst, 0)
		if s.paused && player == 0 {
			dst[flagsAt] |= samplePaused
		}
		if player+1 < s.players() {
			dst[flagsAt] |= sampleMore
		}
		if !bytes.Equal(now.held, was.held) {
			dst[flagsAt] |= sampleHeld
			dst = appendBytes(dst, now.held)
		}
		if !bytes.Equal(now.answer, was.answer) {
			dst[flagsAt] |= sampleAnswer
			dst = appendBytes(dst, now.answer)
		}
	}
	return dst
}

func (r *reader) list() (first uint32, count int) {
	count = int(r.byte())
	if count > 0 {
		first = r.number()
	}
	return first, count
}

var errMalformed = errors.New("malformed message")

// sample reads a sample over the one before it, and under adaptive delay also
// the milliseconds since it was taken. Its controls stay a part of the message.
func (r *reader) sample(s *sample, aged bool) (age uint8) {
	flags := r.controls(&s.controls)
	s.paused = flags&samplePaused != 0
	more := 0
	for ; flags&sampleMore != 0; more++ {
		if more == rules.MaxLocalPlayers-1 {
			r.fail()
			break
		}
		if more == len(s.couch) {
			s.couch = append(s.couch, controls{})
		}
		flags = r.controls(&s.couch[more])
	}
	s.couch = s.couch[:more]
	if aged {
		age = r.byte()
	}
	return age
}

func (r *reader) controls(c *controls) (flags byte) {
	flags = r.byte()
	if flags&sampleHeld != 0 {
		c.held = r.bytes()
	}
	if flags&sampleAnswer != 0 {
		c.answer = r.bytes()
	}
	return flags
}

func readActions(r *reader, q *actions, validate func([]byte) error) error {
	first, count := r.list()
	var backlog Backlog
	if count > 0 {
		backlog = backlogOf(q)
	}
	for i := range count {
		a := r.action()
		if r.bad || actionID(first)+actionID(i) != q.next || !backlog.Add(len(a.data)) {
			continue
		}
		if err := validate(a.data); err != nil {
			return err
		}
		pushAction(q, a.step, a.player, a.data)
	}
	if r.bad {
		return errMalformed
	}
	return nil
}

// appendSteps fills a packet with confirmed steps from one on, and returns the
// first that it left out.
func appendSteps(dst []byte, log *stepLog, from rules.Step) ([]byte, rules.Step) {
	dst = appendNumber(dst, from)
	for ; from < log.next && len(dst)+2+len(log.at(from).inPacket()) <= maxPacket; from++ {
		dst = appendBytes(dst, log.at(from).inPacket())
	}
	return dst, from
}

// readSteps adds to the log the steps of a packet that come next, as far as there is room
// and their payloads have come.
func (g *guest) readSteps(r *reader) {
	for step := r.step(); r.more(); step++ {
		record := r.bytes()
		wanted := step == g.log.next && step < g.simulated+stepWindow
		if !wanted || r.bad || len(record) > maxRecord {
			continue
		}
		if record, whole := g.payloads.resolve(record); whole && len(record) <= maxLogged {
			g.log.add(record)
		}
	}
}
