package room

import (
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
	h.policy = policy
	for _, r := range slices.Clone(h.waiting) { // every room has a deadline
		if h.rooms[r.id] != r {
			continue
		}
		for _, s := range slices.Backward(r.seats) {
			if s.Away {
				continue
			}
			if why := banned(s.conn); why != nil {
				r.expel(s, why)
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
				r.expel(s, why)
			}
		}
	}
	return policy.closes(r)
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

// Surveys yields every room, in no order. The caller must not call the hub meanwhile.
func (h *Hub) Surveys(yield func(Survey) bool) {
	for _, r := range h.waiting {
		survey := Survey{Key: r.key, Record: r.record(), HostKey: hostKeyOf(r.Owner), Listed: r.listing.kind != 0}
		for _, s := range r.seats {
			survey.Conns = append(survey.Conns, s.conn)
		}
		if !yield(survey) {
			return
		}
	}
}
