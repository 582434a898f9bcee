package messaging

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const (
	// window is the most reliable messages on their way to one member.
	window = 16
	// lossyPacket is the most bytes of data in one, with lossyOverhead for each message.
	lossyPacket, lossyOverhead = 1000, 32
)

// Room is what a relay knows of its room.
type Room interface {
	Members() []signal.Member
	KeyOf(id signal.MemberID) rules.Key
	Send(to signal.MemberID, p Packet)
}

// Relay is the host's part, for one term. A sender who passes the rate is delayed, and then
// dropped, and no other is.
type Relay struct {
	Room Room
	// Keep is how long a message waits for a member that has no link.
	Keep time.Duration

	members []*member
	log     []entry
	place   uint32
	lossyAt time.Duration
}

// member is the relay's knowledge of one, as a sender and as a receiver.
type member struct {
	id     signal.MemberID
	linked bool

	heard  numbers
	bucket Bucket
	queue  []Message
	lossy  *Message

	// It has had the log up to acked, and has been sent it up to sent.
	acked, sent uint32
}

type entry struct {
	Message
	at time.Duration
	to []signal.MemberID
}

func (r *Relay) member(id signal.MemberID) *member {
	if i := slices.IndexFunc(r.members, func(m *member) bool { return m.id == id }); i >= 0 {
		return r.members[i]
	}
	return nil
}

func (r *Relay) listed(id signal.MemberID) *signal.Member {
	members := r.Room.Members()
	if i := slices.IndexFunc(members, func(m signal.Member) bool { return m.ID == id }); i >= 0 {
		return &members[i]
	}
	return nil
}

// Connect follows the admission of a member, the host included.
func (r *Relay) Connect(id signal.MemberID) {
	r.members = slices.DeleteFunc(r.members, func(m *member) bool { return !m.linked && r.listed(m.id) == nil })
	if r.member(id) == nil {
		r.members = append(r.members, &member{id: id})
	}
	m := r.member(id)
	m.linked, m.sent = true, m.acked
}

// Disconnect says that its link has closed.
func (r *Relay) Disconnect(id signal.MemberID) {
	if m := r.member(id); m != nil {
		m.linked = false
	}
}

// Receive takes a member's packet.
func (r *Relay) Receive(from signal.MemberID, p Packet) {
	m, listed := r.member(from), r.listed(from)
	if m == nil || listed == nil {
		return
	}
	m.acked = max(m.acked, min(p.Ack, m.sent))
	key := r.Room.KeyOf(from)
	stamp := func(given *Message) Message {
		return Message{Number: given.Number, To: given.To, Data: given.Data, From: from, Claim: listed.Claim, Keyed: key != rules.Key{}}
	}
	for i := range p.Lossy {
		if message := stamp(&p.Lossy[i]); m.heard.advance(&message, true) {
			m.lossy = &message
		}
	}
	if p.Reliable == nil || len(m.queue) >= 2*Kept {
		return
	}
	if message := stamp(p.Reliable); m.heard.advance(&message, false) {
		message.Name, message.Key, message.Newest = listed.Name, key, p.Reliable.Newest
		m.queue = append(m.queue, message)
	}
}

// Tick relays what is due.
func (r *Relay) Tick(now time.Duration) {
	for len(r.log) > 0 && now-r.log[0].at > r.Keep {
		r.log = r.log[1:]
	}
	// Senders take turns, so that none waits behind another's burst.
	for more := true; more; {
		more = false
		for _, m := range r.members {
			// The burst is that of a member who repeats all that it keeps.
			if len(m.queue) > 0 && m.bucket.Take(now, Kept) {
				r.add(now, m.queue[0])
				m.queue, more = m.queue[1:], true
			}
		}
	}
	for _, m := range r.members {
		if m.linked && m.sent < r.place {
			r.sendLog(m)
		}
	}
	if now >= r.lossyAt && slices.ContainsFunc(r.members, func(m *member) bool { return m.lossy != nil }) {
		r.lossyAt = now + LossyInterval
		r.sendLossy()
	}
}

// add makes room at the cost of the sender's own oldest.
func (r *Relay) add(now time.Duration, message Message) {
	r.place++
	e := entry{Message: message, at: now}
	e.Place = r.place
	for _, other := range r.Room.Members() {
		if message.Newest == 0 {
			e.Newest = max(e.Newest, other.ID)
		}
		if other.ID == e.From || other.ID <= e.Newest && r.isFor(&message, other.ID) {
			e.to = append(e.to, other.ID)
		}
	}
	oldest, count := 0, 0
	for i := len(r.log) - 1; i >= 0; i-- {
		if r.log[i].From == e.From {
			oldest, count = i, count+1
		}
	}
	if count >= 2*Kept {
		r.log = slices.Delete(r.log, oldest, oldest+1)
	}
	r.log = append(r.log, e)
}

// isFor counts the spectators as a team of their own.
func (r *Relay) isFor(message *Message, id signal.MemberID) bool {
	switch from, to := r.listed(message.From), r.listed(id); {
	case message.To.Member != 0:
		return message.To.Member == id
	case message.To.Team:
		return from != nil && to != nil && from.Team == to.Team && from.Spectator == to.Spectator
	}
	return true
}

func (r *Relay) sendLog(m *member) {
	inFlight := 0
	for _, e := range r.log {
		if e.Place <= m.acked || !slices.Contains(e.to, m.id) {
			continue
		}
		inFlight++
		if inFlight > window {
			return
		}
		if e.Place > m.sent {
			m.sent = e.Place
			r.Room.Send(m.id, Packet{Reliable: &e.Message})
		}
	}
	m.sent = r.place
}

// sendLossy gives each member the others' latest, in as few packets as hold them.
func (r *Relay) sendLossy() {
	var latest []Message
	for _, m := range r.members {
		if m.lossy != nil {
			latest, m.lossy = append(latest, *m.lossy), nil
		}
	}
	for _, m := range r.members {
		var packet []Message
		size := 0
		for _, message := range latest {
			if !m.linked || message.From == m.id || !r.isFor(&message, m.id) {
				continue
			}
			if size+len(message.Data)+lossyOverhead > lossyPacket {
				r.Room.Send(m.id, Packet{Lossy: packet})
				packet, size = nil, 0
			}
			packet, size = append(packet, message), size+len(message.Data)+lossyOverhead
		}
		if packet != nil {
			r.Room.Send(m.id, Packet{Lossy: packet})
		}
	}
}
