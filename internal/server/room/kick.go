package room

import (
	"cmp"
	"slices"

	"github.com/coopkit/coopkit/signal"
)

// maxKicks bounds a record. It is enough for a host that puts everyone out.
const maxKicks = signal.MaxMembers

// kick is why a host ended a seat, kept for a member that was not there to hear it.
type kick struct {
	Member signal.MemberID `cbor:"1,keyasint"`
	At     stamp           `cbor:"2,keyasint"`
	Cause  signal.Cause    `cbor:"3,keyasint"`
	Detail signal.Cause    `cbor:"4,keyasint,omitempty"`
	// text stays out of the record, which every member can read.
	text string
}

// kicks are a room's latest, the oldest first. They are never changed in place.
type kicks []kick

func (ks kicks) index(id signal.MemberID) int {
	return slices.IndexFunc(ks, func(k kick) bool { return k.Member == id })
}

func (ks kicks) with(more ...kick) kicks {
	all := slices.Clone(ks)
	for _, k := range more {
		if all.index(k.Member) < 0 {
			all = append(all, k)
		}
	}
	slices.SortStableFunc(all, func(a, b kick) int { return cmp.Compare(a.At, b.At) })
	return all[max(0, len(all)-maxKicks):]
}

// refusal answers the token of a seat that has ended.
func (ks kicks) refusal(id signal.MemberID) *signal.Error {
	i := ks.index(id)
	if i < 0 {
		return &signal.Error{Cause: signal.UnknownSeat}
	}
	return &signal.Error{Cause: signal.UnknownSeat, Dismissal: ks[i].Cause, Detail: ks[i].Detail, Text: ks[i].text}
}

// lastUnwanted returns when a host last put out a player that it does not want back.
func (ks kicks) lastUnwanted() stamp {
	for _, k := range slices.Backward(ks) {
		if k.Detail == signal.Kicked || k.Detail == signal.NotAdmitted {
			return k.At
		}
	}
	return 0
}

func (r *room) noteKick(m signal.Dismiss) {
	r.kicks = r.kicks.with(kick{Member: m.Member, At: r.orders.At, Cause: m.Cause, Detail: m.Detail, text: m.Text})
}

// forgetVoidKicks drops those of a replaced host, whose seats a record has given back.
func (r *room) forgetVoidKicks() {
	r.kicks = slices.DeleteFunc(slices.Clone(r.kicks), func(k kick) bool { return r.byID(k.Member) != nil })
}
