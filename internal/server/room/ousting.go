package room

import (
	"slices"

	"github.com/coopkit/coopkit/signal"
)

// maxOustings is twice what one restart can bring back.
const maxOustings = 2 * signal.MaxMembers

// ousting is a dismissal in a restored room. The room may have come from a stale
// record, so this is the one end of a seat that can be taken back: if a record
// shows that its host had been replaced by then.
type ousting struct {
	_          struct{} `cbor:",toarray"`
	Member, By signal.MemberID
	Term       uint32
	At         stamp
}

// noteOusting leaves out newcomers, whom no earlier record can list.
func (r *room) noteOusting(guest *member) {
	if uint32(guest.ID) <= r.floor {
		r.addOusting(ousting{Member: guest.ID, By: r.host.ID, Term: r.term, At: r.orders.At})
	}
}

func (r *room) addOusting(o ousting) {
	r.oustings = append(slices.Clip(r.oustings[max(0, len(r.oustings)+1-maxOustings):]), o)
}

func (r *room) forgetOusting(id signal.MemberID) {
	r.oustings = slices.DeleteFunc(slices.Clone(r.oustings), func(o ousting) bool { return o.Member == id })
}

func (rec *record) ousting(id signal.MemberID) (o ousting, found bool) {
	if i := slices.IndexFunc(rec.Oustings, func(o ousting) bool { return o.Member == id }); i >= 0 {
		return rec.Oustings[i], true
	}
	return o, false
}

// hadReplaced reports whether the record knows that a term's host was one no
// longer at some time.
func (rec *record) hadReplaced(host signal.MemberID, term uint32, at stamp) bool {
	return rec.Term > term && at > rec.Since || rec.ended(host) && at > rec.Revision
}

// discredits reports whether another record's orders are a replaced host's.
func (rec *record) discredits(other *record) bool {
	return rec.hadReplaced(other.Host, other.Term, other.Orders.At)
}

// reinstates reports whether a replaced host's word is all that ended a seat in
// another record.
func (rec *record) reinstates(other *record, id signal.MemberID) bool {
	o, found := other.ousting(id)
	return found && rec.hadReplaced(o.By, o.Term, o.At)
}

// mergeOustings keeps an ousting only while no record has its seat ended for good.
func (r *room) mergeOustings(own, rec *record) {
	for _, o := range own.Oustings {
		if _, both := rec.ousting(o.Member); r.byID(o.Member) != nil || rec.ended(o.Member) && !both {
			r.forgetOusting(o.Member)
		}
	}
	for _, o := range rec.Oustings {
		if r.byID(o.Member) == nil && !own.ended(o.Member) {
			r.addOusting(o)
		}
	}
}
