package room

import (
	"slices"
	"strconv"
	"strings"

	"github.com/coopkit/coopkit/signal"
)

type room struct {
	key     key
	members []member // in lobby order, the host first
	lastID  signal.MemberID
	started bool
}

type member struct {
	signal.Member

	conn ConnID
}

func (r *room) host() *member { return &r.members[0] }

func (r *room) byID(id signal.MemberID) *member {
	return r.find(func(m member) bool { return m.ID == id })
}

func (r *room) byConn(conn ConnID) *member {
	return r.find(func(m member) bool { return m.conn == conn })
}

func (r *room) find(match func(member) bool) *member {
	if i := slices.IndexFunc(r.members, match); i >= 0 {
		return &r.members[i]
	}
	return nil
}

func (r *room) add(conn ConnID, name, pick string, out Outbox) {
	if name == "" {
		name = r.defaultName()
	}
	r.lastID++
	r.members = append(r.members, member{signal.Member{ID: r.lastID, Name: name, Pick: pick}, conn})
	out.Send(conn, signal.Encode(signal.Welcome{Code: r.key.code, Self: r.lastID}))
	r.announce(out)
}

// defaultName numbers a newcomer by its place, or the next number not in use.
func (r *room) defaultName() string {
	if len(r.members) == 0 {
		return "Host"
	}
	for n := len(r.members) + 1; ; n++ {
		name := "Guest " + strconv.Itoa(n)
		if r.find(func(m member) bool { return strings.EqualFold(m.Name, name) }) == nil {
			return name
		}
	}
}

func (r *room) remove(conn ConnID, out Outbox) {
	r.members = slices.DeleteFunc(r.members, func(m member) bool { return m.conn == conn })
	r.announce(out)
}

// choose forgives a pick after the start, which may have crossed it on the way.
func (r *room) choose(from ConnID, pick string, out Outbox) {
	if m := r.byConn(from); !r.started && m.Pick != pick {
		m.Pick = pick
		r.announce(out)
	}
}

func (r *room) start(from ConnID, out Outbox) error {
	if from != r.host().conn {
		return misplaced("only the host may start")
	}
	r.started = true
	r.announce(out)
	return nil
}

func (r *room) relay(from ConnID, m signal.Relay, out Outbox) error {
	sender, to := r.byConn(from), r.byID(m.Peer)
	if to == nil {
		return nil // it left, and the sender has yet to hear
	}
	if (sender == r.host()) == (to == r.host()) {
		return misplaced("relays go between the host and a guest")
	}
	out.Send(to.conn, signal.Encode(signal.Relay{Peer: sender.ID, Data: m.Data}))
	return nil
}

// announce sends the roster to every member.
func (r *room) announce(out Outbox) {
	roster := signal.Roster{Host: r.host().ID, Members: make([]signal.Member, len(r.members)), Started: r.started}
	for i, m := range r.members {
		roster.Members[i] = m.Member
	}
	frame := signal.Encode(roster)
	for _, m := range r.members {
		out.Send(m.conn, frame)
	}
}
