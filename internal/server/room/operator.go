package room

import (
	"cmp"
	"encoding/hex"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

// HostKey names a dedicated host to the operator. It lasts as long as the host's secret and the server's.
type HostKey string

// HostKeyLength is that of every key, in hexadecimal digits.
const HostKeyLength = 16

func hostKeyOf(owner signal.MAC) HostKey {
	if owner == (signal.MAC{}) {
		return ""
	}
	return HostKey(hex.EncodeToString(owner[:HostKeyLength/2]))
}

// Policy is what the operator has ordered. The zero value allows everything.
type Policy struct {
	// Closed has the codes that no room may have, each with what to tell those who ask.
	Closed   map[signal.Code]*signal.Error
	Unlisted map[signal.Code]bool
	// Reserved has the code of each dedicated host that has one, and Holders is its inverse.
	Reserved map[HostKey]signal.Code
	Holders  map[signal.Code]HostKey
	// Banned is by subject, since a seat outlasts its connection and so its address.
	Banned map[signal.Subject]*signal.Error
}

// withholds reports whether a code must not be drawn for a new room.
func (p *Policy) withholds(code signal.Code) bool {
	return p.Closed[code] != nil || p.Unlisted[code] || p.Holders[code] != ""
}

// closes returns why a room must end, or nil.
func (p *Policy) closes(r *room) *signal.Error {
	if why := p.Closed[r.key.Code]; why != nil || len(p.Reserved) == 0 {
		return why
	}
	key, holder := hostKeyOf(r.Owner), p.Holders[r.key.Code]
	if code := p.Reserved[key]; code != "" && code != r.key.Code {
		return &signal.Error{Cause: signal.Closed, Text: "the room has a new code: join again by " + string(code)}
	}
	if holder != "" && holder != key {
		return &signal.Error{Cause: signal.Closed, Text: "the room's code is reserved for another host"}
	}
	return nil
}

// Enforce replaces the policy, and holds every room to it. It also ends the seat of each
// connection for which banned returns a refusal.
func (h *Hub) Enforce(now time.Duration, policy Policy, banned func(ConnID) *signal.Error, out Outbox) {
	h.now, h.out = now, out
	former := h.policy
	h.policy = policy
	isBanned := func(s *seat) bool { return policy.Banned[s.Subject] != nil || s.connected() && banned(s.conn) != nil }
	var touched []*room
	for _, r := range h.waiting { // every room has a deadline
		relisted := policy.Unlisted[r.key.Code] != former.Unlisted[r.key.Code]
		if relisted || policy.closes(r) != nil || r.seats.has(isBanned) {
			touched = append(touched, r)
		}
	}
	for _, r := range touched {
		if h.rooms[r.id] != r {
			continue
		}
		for _, s := range slices.Backward(r.seats) {
			if s.connected() && banned(s.conn) != nil {
				r.ban(s, banned(s.conn))
			}
		}
		r.settle()
	}
}

// obey holds a room to the policy, also one that a record has just brought back. It returns why
// the room must end, or nil.
func (r *room) obey() *signal.Error {
	policy := &r.hub.policy
	if len(policy.Banned) > 0 {
		for _, s := range slices.Backward(r.seats) {
			if why := policy.Banned[s.Subject]; why != nil {
				r.ban(s, why)
			}
		}
	}
	return policy.closes(r)
}

// ban keeps the reason for a member who is away.
func (r *room) ban(s *seat, why *signal.Error) {
	r.kicks = r.kicks.With(record.Kick{Member: s.ID, At: r.revise(), Cause: signal.Removed, Detail: signal.Banned, Text: why.Text})
	r.expel(s, why)
}

// Notify sends a notice to the members of a code's room, or with "" of every room. It returns how many they are.
func (h *Hub) Notify(code signal.Code, notice signal.Notice, out Outbox) (told int) {
	frame := signal.Encode(notice)
	for _, r := range h.waiting {
		if code != "" && code != r.key.Code {
			continue
		}
		for _, s := range r.seats {
			if s.welcomed {
				out.Send(s.conn, frame)
				told++
			}
		}
	}
	return told
}

// Survey is a room as the operator sees it.
type Survey struct {
	record.Key
	*record.Record

	HostKey HostKey
	Listed  bool
	// Conns has the connection of each of the Members, or zero.
	Conns []ConnID
}

// Query picks rooms. Each field that is set must match.
type Query struct {
	Code    signal.Code
	Game    string
	Subject signal.Subject
	Limit   int
}

func (q *Query) matches(r *room) bool {
	seated := func(s *seat) bool { return s.Subject == q.Subject }
	named := (q.Code == "" || q.Code == r.key.Code) && (q.Game == "" || q.Game == r.key.Game)
	return named && (q.Subject == "" || r.seats.has(seated))
}

// Survey returns the newest rooms that match, up to the limit, and how many match in all.
func (h *Hub) Survey(q Query) (surveys []Survey, matched int) {
	var found []*room
	for _, r := range h.waiting {
		if q.matches(r) {
			found = append(found, r)
		}
	}
	slices.SortFunc(found, func(a, b *room) int { return cmp.Compare(b.id.Born(), a.id.Born()) })
	for _, r := range found[:min(len(found), max(0, q.Limit))] {
		survey := Survey{Key: r.key, Record: r.record(), HostKey: hostKeyOf(r.Owner), Listed: r.listing.kind != 0}
		for _, s := range r.seats {
			survey.Conns = append(survey.Conns, s.conn)
		}
		surveys = append(surveys, survey)
	}
	return surveys, len(found)
}
