package room

import (
	"cmp"
	"slices"

	"github.com/coopkit/coopkit/signal"
)

// directory holds just the rooms that are listed, so that a page never has to
// look past another.
type directory struct {
	// shelves are in the order of listing, which is that of the rooms' cursors.
	shelves map[release][]*room
	last    signal.Cursor
}

type release struct{ game, version string }

// admits says that the room is open to newcomers, if it has the space.
func (r *room) admits() bool { return !r.orders.Locked && (!r.orders.Started || r.LateJoin) }

// listable also wants a host to link to. In a restored room that host has
// brought its own record, so a stale one cannot list a private room.
func (h *Hub) listable(r *room) bool {
	return r.orders.Listing.Public && r.Match == nil && r.admits() && r.host != nil && r.host.connected() && h.codes[r.key] == r
}

func (d *directory) set(r *room, listed bool) {
	if listed == (r.cursor != 0) {
		return
	}
	k := release{r.key.game, r.GameVersion}
	shelf := d.shelves[k]
	if listed {
		d.last++
		r.cursor, d.shelves[k] = d.last, append(shelf, r)
		return
	}
	i := seek(shelf, r.cursor)
	r.cursor, d.shelves[k] = 0, slices.Delete(shelf, i, i+1)
	if len(shelf) == 1 {
		delete(d.shelves, k)
	}
}

// seek returns how many rooms of a shelf were listed before a cursor.
func seek(shelf []*room, cursor signal.Cursor) int {
	i, _ := slices.BinarySearchFunc(shelf, cursor, func(r *room, c signal.Cursor) int { return cmp.Compare(r.cursor, c) })
	return i
}

// list answers with one page, and hangs up. A room that stays listed is on
// exactly one page, whatever comes and goes between them.
func (t turn) list(from ConnID, m signal.List) {
	shelf := t.public.shelves[release{m.Game, m.GameVersion}]
	if m.From != 0 {
		shelf = shelf[:seek(shelf, m.From)]
	}
	var page signal.Page
	first := max(0, len(shelf)-signal.PageSize)
	for _, r := range slices.Backward(shelf[first:]) {
		page.Rooms = append(page.Rooms, t.describe(r))
	}
	if first > 0 {
		page.Next = shelf[first].cursor
	}
	t.out.Send(from, signal.Encode(page))
	t.close(from, nil)
}

func (h *Hub) describe(r *room) signal.PublicRoom {
	size := uint8(h.config.RoomSize)
	line := signal.PublicRoom{
		Code: r.key.code, Host: r.host.Name, Info: r.orders.Listing.Info, MaxPlayers: min(size, cmp.Or(r.MaxPlayers, size)),
		HasPassword: r.Password != nil, Started: r.orders.Started,
	}
	for _, m := range r.members {
		if m.plays() {
			line.Players++
		}
	}
	return line
}
