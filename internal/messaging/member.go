package messaging

import (
	"maps"
	"slices"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// Member is one program's end, which outlasts links and hosts. A host has one too, linked to its own relay.
type Member struct {
	// Keep is how long a message that has been relayed is repeated on a new link.
	Keep time.Duration
	// Deliver is given each message once.
	Deliver func(m Message, lossy bool)

	// send is nil while there is no link.
	send func(Packet)
	// outbox is the oldest first.
	outbox []outgoing
	number uint32

	// lossy is the latest, until it has gone.
	lossy       *Message
	lossyNumber uint32
	lossyAt     time.Duration

	heard map[signal.MemberID]numbers
}

type outgoing struct {
	Message
	// relayedAt counts only once the message has a Newest, which its echo brings.
	relayedAt time.Duration
}

func (o outgoing) relayed() bool { return o.Newest != 0 }

// numbers are the last of one sender's program.
type numbers struct{ claim, reliable, lossy uint32 }

// advance reports whether a message is news.
func (n *numbers) advance(m *Message, lossy bool) bool {
	if m.Claim > n.claim {
		*n = numbers{claim: m.Claim}
	}
	last := &n.reliable
	if lossy {
		last = &n.lossy
	}
	news := m.Claim == n.claim && m.Number > *last
	if news {
		*last = m.Number
	}
	return news
}

// Connect follows a host's admission of this member. With nil it says that the link has closed.
func (m *Member) Connect(now time.Duration, send func(Packet)) {
	// Nothing expires while there is no link, since the wait for a host may itself last that long.
	if m.send != nil {
		m.outbox = slices.DeleteFunc(m.outbox, func(o outgoing) bool { return o.relayed() && now-o.relayedAt > m.Keep })
	}
	m.send = send
	for _, o := range m.outbox {
		m.transmit(o.Message)
	}
}

func (m *Member) transmit(message Message) {
	if m.send != nil {
		m.send(Packet{Reliable: &message})
	}
}

// Waiting counts the reliable messages that no host has relayed. The caller keeps it under [Kept].
func (m *Member) Waiting() (n int) {
	for _, o := range m.outbox {
		if !o.relayed() {
			n++
		}
	}
	return n
}

// Send sends a reliable message, and keeps its data.
func (m *Member) Send(to Audience, data []byte) {
	if len(m.outbox) >= Kept {
		m.outbox = slices.Delete(m.outbox, 0, 1)
	}
	m.number++
	message := Message{Number: m.number, To: to, Data: data}
	m.outbox = append(m.outbox, outgoing{Message: message})
	m.transmit(message)
}

// SendLossy replaces any lossy message that has yet to go.
func (m *Member) SendLossy(to Audience, data []byte) {
	m.lossyNumber++
	m.lossy = &Message{Number: m.lossyNumber, To: to, Data: data}
}

// Tick sends a lossy message that is due.
func (m *Member) Tick(now time.Duration) {
	if m.lossy != nil && m.send != nil && now >= m.lossyAt {
		m.send(Packet{Lossy: []Message{*m.lossy}})
		m.lossy, m.lossyAt = nil, now+LossyInterval
	}
}

// Receive takes a packet from the host. Self and claim are this program's.
func (m *Member) Receive(now time.Duration, p Packet, self signal.MemberID, claim uint32) {
	for _, message := range p.Lossy {
		m.hear(message, true)
	}
	message := p.Reliable
	if message == nil || m.send == nil {
		return
	}
	m.send(Packet{Ack: message.Place})
	for i, o := range m.outbox {
		if message.From == self && message.Claim == claim && o.Number <= message.Number && !o.relayed() {
			m.outbox[i].Newest, m.outbox[i].relayedAt = max(message.Newest, self), now
		}
	}
	m.hear(*message, false)
}

// mostSenders bounds what is remembered of those who have spoken.
const mostSenders = 256

func (m *Member) hear(message Message, lossy bool) {
	last := m.heard[message.From]
	if !last.advance(&message, lossy) {
		return
	}
	if m.heard == nil {
		m.heard = map[signal.MemberID]numbers{}
	}
	m.heard[message.From] = last
	if len(m.heard) > mostSenders {
		delete(m.heard, slices.Min(slices.Collect(maps.Keys(m.heard))))
	}
	m.Deliver(message, lossy)
}
