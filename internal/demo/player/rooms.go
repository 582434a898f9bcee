package player

import (
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo/progress"
	"github.com/coopkit/coopkit/signal"
)

// Rooms is a page of the public rooms, or the reason why there is none.
type Rooms struct {
	Rooms []Room `json:"rooms"`
	// More says that another page follows.
	More    bool   `json:"more"`
	Problem string `json:"problem"`
}

// Room is a public room. Its title and its host's name are a stranger's words.
type Room struct {
	Code        signal.Code `json:"code"`
	Title       string      `json:"title"`
	Host        string      `json:"host"`
	Players     uint8       `json:"players"`
	MaxPlayers  uint8       `json:"maxPlayers"`
	HasPassword bool        `json:"hasPassword"`
	Started     bool        `json:"started"`
	// Friends are the names that this player knows them by.
	Friends []string `json:"friends"`
}

// browser is a player's way through the list of rooms.
type browser struct {
	search *coop.PageRequest
	next   signal.Cursor
}

// Browse asks for the first page of public rooms and for those with friends, or for the page after
// the last that came. They come as news.
func (p *Player) Browse(more bool) {
	if !more {
		p.browser.next = 0
		p.ofFriends.await(p.Client.BrowseFriends(0))
	}
	p.browser.await(p.Client.Browse(p.browser.next))
}

func (b *browser) await(search *coop.PageRequest) {
	if b.search != nil {
		b.search.Close()
	}
	b.search = search
}

// poll returns a search's outcome, once.
func (b *browser) poll(own *progress.Progress) *Rooms {
	if b.search == nil {
		return nil
	}
	page, err := b.search.Poll()
	if page == nil && err == nil {
		return nil
	}
	b.search = nil
	if err != nil {
		return &Rooms{Rooms: []Room{}, More: b.next != 0, Problem: err.Error()}
	}
	b.next = page.Next
	shown := &Rooms{Rooms: make([]Room, len(page.Rooms)), More: page.Next != 0}
	for i, r := range page.Rooms {
		// The demo's info is a title, but another program may have put anything there.
		shown.Rooms[i] = Room{r.Code, signal.CleanName(string(r.Info)), r.Host, r.Players, r.MaxPlayers, r.HasPassword, r.Started, own.NamesOf(r.Friends)}
	}
	return shown
}
