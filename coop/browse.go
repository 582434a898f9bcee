package coop

import (
	"maps"
	"slices"
	"sync"

	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/signal"
)

// maxEmptyPages is how many pages with no match a request passes over.
const maxEmptyPages = 16

// PageRequest asks for one page of public rooms. It is safe for concurrent use.
type PageRequest struct {
	mu    sync.Mutex
	rooms Rooms
	list  signal.List
	conn  Conn // nil once there is an outcome
	empty int  // the pages that it has passed over
	page  *signal.Page
	err   error
}

// Browse asks for a page of the rooms that hosts of this game and version have
// made public. From is zero, or the Next of the page before. It never blocks,
// and needs no seat and no Update.
//
// A room that stays listed is on exactly one page, whatever comes and goes between the requests.
func (c *Client[G]) Browse(from signal.Cursor) *PageRequest { return c.browse(signal.List{From: from}) }

// BrowseWhere is Browse for only the rooms that pass a filter.
func (c *Client[G]) BrowseWhere(filter signal.Filter, from signal.Cursor) *PageRequest {
	if err := filter.Attributes.Check(); err != nil {
		return &PageRequest{err: &signal.Error{Cause: signal.BadMessage, Text: err.Error()}}
	}
	filter.Attributes = maps.Clone(filter.Attributes)
	return c.browse(signal.List{From: from, Filter: &filter})
}

// BrowseFriends is Browse for only the rooms with a friend, whose keys each room lists. A friend is
// seen if it has this player as a friend too, and took its seat with ShowToFriends. The friends are those of
// [Options.Identity], which is called on this goroutine.
//
// Both players must dial the server by the same name.
func (c *Client[G]) BrowseFriends(from signal.Cursor) *PageRequest {
	var ties *signal.Ties
	if own := c.options.Identity; own != nil {
		ties = c.prove(c.ties(own.Key(), true))
	}
	if ties == nil || len(ties.Friends) == 0 {
		return &PageRequest{page: &signal.Page{}}
	}
	ties.Blocked = nil
	return c.browse(signal.List{From: from, Ties: ties})
}

func (c *client) browse(list signal.List) *PageRequest {
	if c.options.Rooms == nil {
		return &PageRequest{err: errNoRooms("browse")}
	}
	list.Version, list.Game, list.GameVersion = signal.Version, c.spec.Name, c.spec.Version
	s := &PageRequest{rooms: c.options.Rooms, list: list}
	s.ask()
	return s
}

func (s *PageRequest) ask() {
	s.conn = s.rooms.Dial()
	s.conn.Send(s.list)
}

func (s *PageRequest) take(page signal.Page) {
	// An older server knows neither friends nor filters, and lists every room.
	page.Rooms = slices.DeleteFunc(page.Rooms, func(r signal.PublicRoom) bool {
		return s.list.Ties != nil && r.Friends == nil || !s.list.Filter.Matches(&r)
	})
	if len(page.Rooms) > 0 || page.Next == 0 || s.empty == maxEmptyPages {
		s.finish(&page, nil)
		return
	}
	s.conn.Close(func() {})
	s.empty++
	s.list.From = page.Next
	s.ask()
}

// Poll returns the page, or a [*signal.Error], or neither while the request goes
// on. Once it has returned one the request is closed, and keeps returning it.
func (s *PageRequest) Poll() (*signal.Page, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for n := 0; n < peerlink.PollLimit && s.conn != nil; n++ {
		m, err := s.conn.Poll()
		if page, ok := m.(signal.Page); ok {
			s.take(page)
		} else if err != nil {
			s.finish(nil, err)
		} else if m == nil {
			break
		}
	}
	return s.page, s.err
}

// Close gives up a request that has no outcome yet.
func (s *PageRequest) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn != nil {
		s.finish(nil, &signal.Error{Cause: signal.Lost, Text: "the request was closed"})
	}
}

func (s *PageRequest) finish(page *signal.Page, err error) {
	s.conn.Close(func() {})
	s.conn = nil
	s.page, s.err = page, err
}
