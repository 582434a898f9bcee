package record

import (
	"cmp"
	"slices"

	"github.com/coopkit/coopkit/signal"
)

const (
	// MaxKicks bounds a record. It is enough for a host that kicks everyone.
	MaxKicks = signal.MaxMembers
	// maxRemovals is twice what one restart can bring back.
	maxRemovals = 2 * signal.MaxMembers
)

// Kick is why a host ended a seat, kept for a member that was not there to hear it.
type Kick struct {
	Member signal.MemberID `cbor:"1,keyasint"`
	At     Stamp           `cbor:"2,keyasint"`
	Cause  signal.Cause    `cbor:"3,keyasint"`
	Detail signal.Cause    `cbor:"4,keyasint,omitempty"`
	// Text stays out of the record, which every member can read.
	Text string `cbor:"-"`
}

// Kicks are a room's latest, the oldest first. They are never changed in place.
type Kicks []Kick

func (ks Kicks) index(id signal.MemberID) int {
	return slices.IndexFunc(ks, func(k Kick) bool { return k.Member == id })
}

// With returns the latest of these kicks and some more, one for each member.
func (ks Kicks) With(more ...Kick) Kicks {
	all := slices.Clone(ks)
	for _, k := range more {
		if all.index(k.Member) < 0 {
			all = append(all, k)
		}
	}
	slices.SortStableFunc(all, func(a, b Kick) int { return cmp.Compare(a.At, b.At) })
	return all[max(0, len(all)-MaxKicks):]
}

// Refusal answers the token of a seat that has ended.
func (ks Kicks) Refusal(id signal.MemberID) *signal.Error {
	i := ks.index(id)
	if i < 0 {
		return &signal.Error{Cause: signal.UnknownSeat}
	}
	return &signal.Error{Cause: signal.UnknownSeat, Dismissal: ks[i].Cause, Detail: ks[i].Detail, Text: ks[i].Text}
}

// lastUnwanted returns when a host last kicked a player that it does not want back.
func (ks Kicks) lastUnwanted() Stamp {
	for _, k := range slices.Backward(ks) {
		if k.Detail == signal.Kicked || k.Detail == signal.NotAdmitted {
			return k.At
		}
	}
	return 0
}

// Removal is who kicked a member from a restored room, and when. That room may have come from
// a stale record, so the kick is undone if another shows that its host had been replaced by then.
type Removal struct {
	_          struct{} `cbor:",toarray"`
	Member, By signal.MemberID
	Term       uint32
	At         Stamp
}

// Removals are a room's latest, the oldest first. They are never changed in place.
type Removals []Removal

// With returns the latest of these removals and one more.
func (rs Removals) With(r Removal) Removals {
	return append(slices.Clip(rs[max(0, len(rs)+1-maxRemovals):]), r)
}

// Of returns a member's removal, or nil.
func (rs Removals) Of(id signal.MemberID) *Removal {
	if i := slices.IndexFunc(rs, func(r Removal) bool { return r.Member == id }); i >= 0 {
		return &rs[i]
	}
	return nil
}

// hadReplaced reports whether the record knows that a term's host was replaced by some time.
func (rec *Record) hadReplaced(host signal.MemberID, term uint32, at Stamp) bool {
	laterTerm := rec.Term > term && at > rec.Since
	return laterTerm || rec.Ended(host) && at > rec.Revision
}

// Discredits reports whether another record's orders are a replaced host's.
func (rec *Record) Discredits(other *Record) bool {
	return rec.hadReplaced(other.Host, other.Term, other.Orders.At)
}

// Reinstates reports whether a seat that has ended in another record was ended by a replaced host.
func (rec *Record) Reinstates(other *Record, id signal.MemberID) bool {
	r := other.Removals.Of(id)
	return r != nil && rec.hadReplaced(r.By, r.Term, r.At)
}
