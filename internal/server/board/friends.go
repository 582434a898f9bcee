package board

import (
	"cmp"
	"slices"

	"github.com/coopkit/coopkit/signal"
)

// friendsPageSize leaves a frame the room for the keys of all their members.
const friendsPageSize = 14

// Presence is a member of a public room who lets its friends see it there. Its key is proven.
type Presence struct {
	Key     [32]byte    `cbor:"1,keyasint"`
	Server  string      `cbor:"2,keyasint,omitempty"`
	Friends signal.Tags `cbor:"3,keyasint"`
}

// whereabouts finds the listings that have a player, so that a request costs no more than its friends.
type whereabouts map[signal.Tag]map[*notice]bool

func (w whereabouts) add(n *notice) {
	for _, p := range n.Listing.Present {
		tag := signal.TagOf(p.Key)
		if w[tag] == nil {
			w[tag] = map[*notice]bool{}
		}
		w[tag][n] = true
	}
}

func (w whereabouts) remove(n *notice) {
	if n.Listing == nil {
		return
	}
	for _, p := range n.Listing.Present {
		tag := signal.TagOf(p.Key)
		delete(w[tag], n)
		if len(w[tag]) == 0 {
			delete(w, tag)
		}
	}
}

// withFriends returns the listings in which a viewer may see a friend, by rising cursor.
func (w whereabouts) withFriends(of release, viewer *signal.Ties) (listed []*notice) {
	if !viewer.Proven(of.game) {
		return nil
	}
	for i := range viewer.Friends.Len() {
		for n := range w[viewer.Friends.At(i)] {
			if n.release() == of && n.Listing.friendsOf(viewer) != nil {
				listed = append(listed, n)
			}
		}
	}
	slices.SortFunc(listed, func(a, b *notice) int { return cmp.Compare(a.cursor, b.cursor) })
	return slices.Compact(listed)
}

// friendsOf returns the members whom a viewer has as friends, and who have it as one.
func (l *Listing) friendsOf(viewer *signal.Ties) (keys [][32]byte) {
	for _, p := range l.Present {
		mutual := viewer.Friends.Has(signal.TagOf(p.Key)) && p.Friends.Has(signal.TagOf(viewer.Key))
		if mutual && p.Server == viewer.Server && !slices.Contains(keys, p.Key) {
			keys = append(keys, p.Key)
		}
	}
	return keys
}
