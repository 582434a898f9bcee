package room

import (
	"crypto/hmac"

	"github.com/coopkit/coopkit/signal"
)

// forfeit ends a seat for the holder of its token, and any seat that it has in a match.
func (t turn) forfeit(k key, from ConnID, proof signal.MAC) error {
	r := t.codes[k]
	if r == nil {
		return t.noSeat(k)
	}
	m := r.find(func(m *member) bool {
		want := t.tokenOf(r, m).Forfeit()
		return hmac.Equal(want[:], proof[:])
	})
	if m == nil {
		return t.noSeat(k)
	}
	if o := r.party.outing(m.ID); o != nil && (t.config.Cluster == nil || r.venue.node != "") {
		t.post(Address{Node: r.venue.node}, errand{Room: o.Room, Forfeit: o.Seat})
	}
	t.close(from, nil)
	t.endSeat(r, m.ID)
	return nil
}

// endSeat ends a seat that a newer program has given up. An older one may still hold it.
func (t turn) endSeat(r *room, id signal.MemberID) {
	if m := r.byID(id); m != nil {
		t.expel(r, m, &signal.Error{Cause: signal.Replaced})
		t.settle(r)
	}
}
