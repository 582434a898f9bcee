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
	shelves map[release][]*pin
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

func (t turn) settleListing(r *room) {
	if t.listable(r) {
		t.pin(r, ListDesk(r.key.game, r.GameVersion), errand{Listing: &listingNotice{r.key.game, r.GameVersion, t.describe(r)}})
	} else {
		t.unpin(r, listingKind)
	}
}

// add leaves a room that is listed in its place.
func (d *directory) add(p *pin) {
	if k := (release{p.Listing.Game, p.Listing.Version}); p.cursor == 0 {
		d.last++
		p.cursor, d.shelves[k] = d.last, append(d.shelves[k], p)
	}
}

func (d *directory) remove(p *pin) {
	k := release{p.Listing.Game, p.Listing.Version}
	i := seek(d.shelves[k], p.cursor)
	if d.shelves[k] = slices.Delete(d.shelves[k], i, i+1); len(d.shelves[k]) == 0 {
		delete(d.shelves, k)
	}
}

// seek returns how many rooms of a shelf were listed before a cursor.
func seek(shelf []*pin, cursor signal.Cursor) int {
	i, _ := slices.BinarySearchFunc(shelf, cursor, func(p *pin, c signal.Cursor) int { return cmp.Compare(p.cursor, c) })
	return i
}

// list answers with one page, and hangs up. A room that stays listed is on
// exactly one page, whatever comes and goes between them.
func (t turn) list(from ConnID, m signal.List) {
	shelf := t.board.public.shelves[release{m.Game, m.GameVersion}]
	if m.From != 0 {
		shelf = shelf[:seek(shelf, m.From)]
	}
	var page signal.Page
	first := max(0, len(shelf)-signal.PageSize)
	for _, p := range slices.Backward(shelf[first:]) {
		page.Rooms = append(page.Rooms, p.Listing.Line)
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
