package lockstep

import (
	"encoding/binary"
	"slices"
)

// outbox holds the messages of a tick, in buffers that the next tick reuses.
type outbox struct {
	run      Serial
	term     Term
	messages []Message
	// spare[i] is the buffer of messages[i].
	spare [][]byte
}

// open returns a buffer that holds a message's header. Send must follow.
func (o *outbox) open(k kind) []byte {
	if len(o.messages) == len(o.spare) {
		o.spare = append(o.spare, make([]byte, 0, maxPacket))
	}
	data := o.spare[len(o.messages)][:0]
	data = append(data, byte(k))
	return appendNumber(binary.LittleEndian.AppendUint32(data, uint32(o.run)), o.term)
}

func (o *outbox) send(to Peer, reliable bool, data []byte) {
	o.spare[len(o.messages)] = data
	o.messages = append(o.messages, Message{To: to, Reliable: reliable, Data: data})
}

// bulk sends in a buffer of its own, since it is too large to keep.
func (o *outbox) bulk(to Peer, head, body []byte) {
	o.send(to, true, head)
	last := &o.messages[len(o.messages)-1]
	last.Bulk, last.Data = true, slices.Concat(head, body)
}

func (o *outbox) take() []Message {
	messages := o.messages
	o.messages = messages[:0]
	return messages
}

func (o *outbox) notice(to Peer, k kind, body ...byte) {
	o.send(to, true, append(o.open(k), body...))
}

func (o *outbox) hash(to Peer, k kind, c Checkpoint) {
	o.send(to, true, binary.LittleEndian.AppendUint64(appendNumber(o.open(k), c.Step), uint64(c.Hash)))
}
