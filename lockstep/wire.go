package lockstep

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/coopkit/coopkit/rules"
)

// kind is a message's first byte. Those below 0x10 are the lobby's.
type kind uint8

const (
	kindInput kind = 0x10 + iota
	kindSteps
	kindHash
	kindAsk
	kindReport
	kindDone
	kindRemoved
	kindGoodbye
	kindResumeChecks
	// These two are bulk: a guest's command, and the host's next payload.
	kindCommand
	kindPayload
)

// goodbyeForNow is the body of a goodbye that keeps the slot.
const goodbyeForNow = 1

const (
	// maxPacket keeps a packet in one datagram on a path with an MTU of 1,280,
	// under the headers of IPv6, UDP, TURN, DTLS and SCTP.
	maxPacket = 1100
	// maxFraming bounds all of a packet that is not input: its header, stamps,
	// acknowledgements, numbers and counts.
	maxFraming = 48
	// maxRecord is the room for one confirmed step.
	maxRecord = maxPacket - maxFraming
)

// sized is the room that data takes after one byte of tag and its length.
func sized(length int) int {
	if length < 0x80 {
		return 2 + length
	}
	return 3 + length
}

// playerRoom is the most that one player adds to a step, commands aside: held
// input, answer, pause, presence and a press. A departure takes less.
func playerRoom(spec rules.Spec) int {
	return sized(spec.Held.MaxSize()) + sized(spec.Answer.MaxSize()) + 2 + sized(pressSize)
}

// commandRoom is what a step has left for commands when all else is largest.
func commandRoom(spec rules.Spec) int {
	room := maxRecord - spec.MaxPlayers*playerRoom(spec)
	if spec.Netcode&(rules.Rejoin|rules.LateJoin) != 0 {
		room -= entryRoom
	}
	return room
}

// CheckSpec refuses a resolved spec whose largest step would not fit a packet, or whose
// commands may be larger than [MaxCommand].
func CheckSpec(spec rules.Spec) error {
	held, answer, command := spec.Held.MaxSize(), spec.Answer.MaxSize(), spec.Command.MaxSize()
	if command > MaxCommand {
		return fmt.Errorf("lockstep: Spec.Command allows %d bytes, and the limit is %d", command, MaxCommand)
	}
	if max(held, answer) > maxRecord || commandRoom(spec) < referenceSize {
		return fmt.Errorf("lockstep: %d players' held input (%d bytes) and answers (%d) "+
			"do not fit a packet, whose %d bytes hold a dozen more for each player: lower a codec's size or MaxPlayers",
			spec.MaxPlayers, held, answer, maxRecord)
	}
	return nil
}

type header struct {
	kind kind
	run  Serial
	term Term
}

// stamps lead each input packet. They let both ends measure the link, and
// carry what is true only of the moment.
type stamps struct {
	sent     uint16
	sequence uint8
	echo     uint16
	table    timetable
	slow     Slots
	// payloads counts those that a guest has had on this link.
	payloads payloadID
	batching batching

	echoing, scheduled bool
	// quiet is the host's word that the run is. Stands is a guest's that its input does, and the host's ack of that.
	quiet, stands bool
	// retakes is a guest's word that its samples replace any that the host has. It has the flag of quiet.
	retakes bool
}

// The flags say which of the stamps' fields follow.
const (
	stampEcho = 1 << iota
	stampTimetable
	stampSlow
	stampPayloads
	stampBatch
	stampPace
	stampQuiet
	stampStands
)

// batchQueueing is set in the byte of a batch's extra steps.
const batchQueueing = 0x80

func appendNumber[N ~uint32](dst []byte, n N) []byte { return binary.AppendUvarint(dst, uint64(n)) }

func appendBytes(dst, data []byte) []byte {
	return append(appendNumber(dst, uint32(len(data))), data...)
}

func appendStamps(dst []byte, s stamps) []byte {
	put := binary.LittleEndian.AppendUint16
	dst = append(put(dst, s.sent), s.sequence, 0)
	flags := len(dst) - 1
	if s.echoing {
		dst[flags] |= stampEcho
		dst = put(dst, s.echo)
	}
	if s.scheduled {
		dst[flags] |= stampTimetable
		dst = put(put(dst, s.table.origin), s.table.lead)
	}
	if s.slow != 0 {
		dst[flags] |= stampSlow
		dst = put(dst, uint16(s.slow))
	}
	if s.payloads != 0 {
		dst[flags] |= stampPayloads
		dst = appendNumber(dst, s.payloads)
	}
	if s.batching != (batching{}) {
		dst[flags] |= stampBatch
		dst = append(dst, s.batching.extra)
	}
	if s.batching.queueing {
		dst[len(dst)-1] |= batchQueueing
	}
	if s.table.pace != 0 {
		dst[flags] |= stampPace
		dst = put(dst, uint16(s.table.pace))
	}
	if s.quiet || s.retakes {
		dst[flags] |= stampQuiet
	}
	if s.stands {
		dst[flags] |= stampStands
	}
	return dst
}

// reader reads a message. After the first fault it is bad, and reads zeros.
type reader struct {
	data []byte
	bad  bool
}

func (r *reader) more() bool { return len(r.data) > 0 }

func (r *reader) fail() { r.data, r.bad = nil, true }

var zeros rules.Key

// fixed reads at most the size of a key.
func (r *reader) fixed(n int) []byte {
	if len(r.data) < n {
		r.fail()
		return zeros[:n]
	}
	field := r.data[:n]
	r.data = r.data[n:]
	return field
}

func (r *reader) byte() byte { return r.fixed(1)[0] }

func (r *reader) number() uint32 { return uint32(r.numberUpTo(math.MaxUint32)) }

func (r *reader) numberUpTo(most uint64) uint64 {
	n, size := binary.Uvarint(r.data)
	if size <= 0 || n > most {
		r.fail()
		return 0
	}
	r.data = r.data[size:]
	return n
}

func (r *reader) step() rules.Step { return rules.Step(r.number()) }

// slot reads a slot's number plus one, so that zero is [rules.NoSlot].
func (r *reader) slot() rules.Slot { return rules.Slot(r.numberUpTo(rules.MaxSlots)) - 1 }

func appendSlot(dst []byte, slot rules.Slot) []byte { return append(dst, byte(slot+1)) }

func (r *reader) hash() rules.Hash { return rules.Hash(binary.LittleEndian.Uint64(r.fixed(8))) }

func (r *reader) pace() rules.Pace {
	pace := rules.Pace(r.uint16())
	if pace.Check() != nil {
		r.fail()
	}
	return pace
}

func (r *reader) bytes() []byte { return r.take(r.number()) }

func (r *reader) take(n uint32) []byte {
	if uint64(n) > uint64(len(r.data)) {
		r.fail()
		return nil
	}
	field := r.data[:n:n]
	r.data = r.data[n:]
	return field
}

func (r *reader) header() header {
	return header{kind(r.byte()), Serial(binary.LittleEndian.Uint32(r.fixed(4))), Term(r.number())}
}

func (r *reader) uint16() uint16 { return binary.LittleEndian.Uint16(r.fixed(2)) }

func (r *reader) stamps() stamps {
	s := stamps{sent: r.uint16(), sequence: r.byte()}
	flags := r.byte()
	s.echoing = flags&stampEcho != 0
	if s.echoing {
		s.echo = r.uint16()
	}
	s.scheduled = flags&stampTimetable != 0
	if s.scheduled {
		s.table = timetable{origin: r.uint16(), lead: r.uint16()}
	}
	if flags&stampSlow != 0 {
		s.slow = Slots(r.uint16())
	}
	if flags&stampPayloads != 0 {
		s.payloads = payloadID(r.number())
	}
	if flags&stampBatch != 0 {
		batch := r.byte()
		s.batching = batching{batch &^ batchQueueing, batch&batchQueueing != 0}
	}
	if flags&stampPace != 0 {
		s.table.pace = r.pace()
	}
	s.quiet, s.stands = flags&stampQuiet != 0, flags&stampStands != 0
	s.retakes = s.quiet
	return s
}

func (r *reader) checkpoint() Checkpoint { return Checkpoint{r.step(), r.hash()} }
