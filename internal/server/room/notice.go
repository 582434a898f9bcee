package room

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/internal/server/match"
	"github.com/coopkit/coopkit/signal"
)

// repinEvery is how often a room in a cluster repeats its notices. That is all that
// fills a desk again after it has moved.
const repinEvery = 3 * time.Second

// noticeKind is one of the things that a room can have pinned at a desk.
type noticeKind uint8

const (
	ticketKind noticeKind = iota + 1
	openingKind
	listingKind
)

func (e *errand) kind() noticeKind {
	switch {
	case e.Ticket != nil:
		return ticketKind
	case e.Opening != nil:
		return openingKind
	case e.Listing != nil:
		return listingKind
	}
	return 0
}

// quest is a search with the options of its room, which a match's room takes over.
type quest struct {
	Game     string        `cbor:"1,keyasint"`
	Grace    time.Duration `cbor:"2,keyasint,omitempty"`
	Migrate  bool          `cbor:"3,keyasint,omitempty"`
	LateJoin bool          `cbor:"4,keyasint,omitempty"`
	Search   signal.Search `cbor:"5,keyasint"`
}

func (r *room) quest(s signal.Search) quest {
	return quest{r.key.game, r.Grace, r.Migrate, r.LateJoin, s}
}

func (q *quest) desk() Desk { return deskOf("queue", q.Game, q.Search.Region, q.Search.Playlist.Name) }

func (q *quest) teamSize() uint8 { return q.Search.Playlist.Players / q.Search.Playlist.Teams }

func (q *quest) pool() match.Pool {
	p := &q.Search.Playlist
	return match.Pool{
		Game: q.Game, Region: q.Search.Region,
		Fingerprint: fmt.Sprintf("%x %d %t %t", q.Search.Fingerprint, q.Grace, q.Migrate, q.LateJoin),
		Playlist: match.Playlist{
			Name:  fmt.Sprintf("%q %d %t %s", p.Name, p.TimeoutMs, p.ManualStart, p.Settings),
			Teams: int(p.Teams), TeamSize: int(q.teamSize()), MinPlayers: int(p.MinPlayers), Bots: p.Bots,
			Patience: time.Duration(p.PatienceMs) * time.Millisecond, Window: int(p.SkillWindow), Growth: int(p.SkillGrowth),
		},
	}
}

// ticketNotice is a party that looks for a match.
type ticketNotice struct {
	Quest quest `cbor:"1,keyasint"`
	// Members have an id, a name and a pick.
	Members []signal.Member `cbor:"2,keyasint"`
	Since   stamp           `cbor:"3,keyasint"`
	Last    roomID          `cbor:"4,keyasint,omitzero"`
}

func (n *ticketNotice) sound() bool {
	return frames.Sound(n.Quest.Search) && len(n.Members) > 0 && len(n.Members) <= int(n.Quest.teamSize())
}

// openingNotice is a match's run that takes more players.
type openingNotice struct {
	Quest quest                   `cbor:"1,keyasint"`
	Free  [match.MaxPlayers]uint8 `cbor:"2,keyasint"`
}

func (n *openingNotice) sound() bool {
	return frames.Sound(n.Quest.Search) && slices.Max(n.Free[:]) <= n.Quest.teamSize()
}

// listingNotice is a public room.
type listingNotice struct {
	Game    string            `cbor:"1,keyasint"`
	Version string            `cbor:"2,keyasint,omitempty"`
	Line    signal.PublicRoom `cbor:"3,keyasint"`
}

// pinned is what a room remembers of a notice.
type pinned struct {
	kind noticeKind
	desk Desk
	data []byte // nil in a hub that is alone
	due  time.Duration
}

// pin puts up a notice, in place of the room's last of that kind.
func (t turn) pin(r *room, desk Desk, e errand) {
	e.Room = r.id
	i := slices.IndexFunc(r.pinned, func(p pinned) bool { return p.kind == e.kind() })
	if i < 0 {
		i, r.pinned = len(r.pinned), append(r.pinned, pinned{kind: e.kind(), desk: desk, due: never})
	}
	if t.config.Cluster == nil {
		t.run("", e)
	} else if p, data := &r.pinned[i], e.encode(); t.now >= p.due || !bytes.Equal(data, p.data) {
		p.desk, p.data, p.due = desk, data, t.now+repinEvery
		t.config.Cluster.Post(Address{Desk: desk}, data)
	}
}

func (t turn) unpin(r *room, kind noticeKind) {
	if i := slices.IndexFunc(r.pinned, func(p pinned) bool { return p.kind == kind }); i >= 0 {
		desk := r.pinned[i].desk
		r.pinned = slices.Delete(r.pinned, i, i+1)
		t.post(Address{Desk: desk}, errand{Room: r.id, Unpin: kind})
	}
}
