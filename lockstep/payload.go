package lockstep

import "github.com/coopkit/coopkit/rules"

// A command that does not suit a packet is a payload. It goes to the host as bulk, the host
// passes it on as bulk, and a step refers to it once the players have it. Payloads land in the
// order that the host sent them, so a reference needs no number.
//
// A guest takes a step only together with its payloads, and logs it with the commands in place.
// So transfers, migrations and replays know nothing of payloads.

const (
	// MaxCommand is the size in bytes of the largest command that a spec may allow.
	MaxCommand = 256 << 10
	// MaxMessage is the size in bytes of the largest bulk [Message]. Any other has at most 1,100.
	MaxMessage = MaxCommand + maxFraming

	// payloadOverhead is what a payload counts for beyond its size, so that bytes bound their number too.
	payloadOverhead = 64
	// stepPayloads is the most that the payloads of one step cost, and of one second.
	stepPayloads = MaxCommand + payloadOverhead
	// payloadWindow is the cost past which the host sends a guest no more, until it has used some.
	payloadWindow = 4 * stepPayloads
	// maxLogged is the size of the largest record with its payloads in place.
	maxLogged = maxRecord + stepPayloads
)

func payloadCost(data []byte) int { return len(data) + payloadOverhead }

// crowdedOut reports whether a command is better sent as bulk, given the bytes that wait for packets before it.
func crowdedOut(size, waiting int) bool { return size >= 128 && waiting > maxRecord }

// payloadID numbers those of one host.
type payloadID uint32

// References lead a record in a packet: an entry with the sender's slot, and one of these.
const (
	payloadDropped = iota
	payloadLands

	referenceSize = 2
)

func inlineLimit(spec rules.Spec) int {
	room := commandRoom(spec)
	if most := spec.Command.MaxSize(); sized(most) <= room {
		return most
	}
	return max(0, room-3)
}

// payloadInbox holds the payloads that a guest has, and that no step has referred to yet.
type payloadInbox struct {
	ring[payloadID, []byte]
	cost int
}

// add reports whether the host has kept to its window.
func (p *payloadInbox) add(data []byte) bool {
	if len(data) > MaxCommand || p.cost >= payloadWindow {
		return false
	}
	*p.push() = owned(data)
	p.cost += payloadCost(data)
	return true
}

// resolve returns a packet's record with its payloads in place, unless one has yet to come.
func (p *payloadInbox) resolve(record []byte) (_ []byte, whole bool) {
	count := 0
	for rest := record; len(rest) >= referenceSize && entry(rest[0]&^entrySlotMask) == entryReference; rest = rest[referenceSize:] {
		count++
	}
	if count == 0 || count > p.len() {
		return record, count == 0
	}
	references := record[:count*referenceSize]
	record = owned(record[len(references):])
	for ; len(references) > 0; references = references[referenceSize:] {
		data := p.take()
		if references[1] == payloadLands {
			record = appendDataEntry(record, entryCommand, rules.Slot(references[0]&entrySlotMask), data)
		}
	}
	return record, true
}

func (p *payloadInbox) take() []byte {
	data := *p.at(p.first)
	*p.at(p.first) = nil
	p.first++
	p.cost -= payloadCost(data)
	return data
}

// receivePayload takes the host's next: a command, or the number of one of this guest's own plus one.
func (g *guest) receivePayload(r *reader) {
	own, pending := actionID(r.number()), &g.local.commands
	data := r.data
	if own > pending.first && own <= pending.next {
		data = pending.at(own - 1).data
	} else if own != 0 {
		r.fail()
	}
	if r.bad || !g.payloads.add(data) {
		g.leave(true)
		g.stop(&BadInputError{g.log.next, errMalformed})
	}
}

// uploadCommands sends as bulk each command that is large or crowded out. The small ones before
// it go along, since the host takes commands only in order.
func (g *guest) uploadCommands() {
	pending := &g.local.commands
	if !g.following || !g.uplink.stamped {
		return // only the host's acks tell which have landed in steps that are yet to come
	}
	g.uploaded = max(g.uploaded, g.acked.command, pending.first)
	var backlog Backlog
	inline := 0
	for n := pending.first; n < pending.next && backlog.Add(len(pending.at(n).data)); n++ {
		size := len(pending.at(n).data)
		if n < g.acked.command {
			continue
		}
		if g.inline(pending.at(n)) && !crowdedOut(size, inline) {
			inline += sized(size)
			continue
		}
		for ; g.uploaded <= n; g.uploaded++ {
			command := pending.at(g.uploaded)
			list := appendNumber(append(g.out.open(kindCommand), 1), g.uploaded)
			g.out.bulk(g.config.Host, command.appendHead(list), command.data)
		}
	}
}
