package coop

import (
	"slices"
	"sync"

	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/signal"
)

// PageRequest asks for one page of public rooms. It is safe for concurrent use.
type PageRequest struct {
	mu   sync.Mutex
	conn Conn // nil once there is an outcome
	page *signal.Page
	err  error
	// ofFriends drops the rooms with none, which an older server lists all the same.
	ofFriends bool
}

// Browse asks for a page of the rooms that hosts of this game and version have
// made public. From is zero, or the Next of the page before. It never blocks,
// and needs no seat and no Update.
func (c *Client[G]) Browse(from signal.Cursor) *PageRequest { return c.browse(from, nil) }

// BrowseFriends is Browse for only the rooms with a friend, whose keys each room lists. A friend is
// seen if it has this player as a friend too, and took its seat with ShowToFriends. The friends are those of
// [Options.Identity], which is called on this goroutine.
func (c *Client[G]) BrowseFriends(from signal.Cursor) *PageRequest {
	var ties *signal.Ties
	if own := c.options.Identity; own != nil {
		ties = c.prove(c.ties(own.Key(), true))
	}
	if ties == nil || len(ties.Friends) == 0 {
		return &PageRequest{page: &signal.Page{}}
	}
	ties.Blocked = nil
	request := c.browse(from, ties)
	request.ofFriends = true
	return request
}

func (c *client) browse(from signal.Cursor, ties *signal.Ties) *PageRequest {
	if c.options.Rooms == nil {
		return &PageRequest{err: errNoRooms("browse")}
	}
	conn := c.options.Rooms.Dial()
	conn.Send(signal.List{Version: signal.Version, Game: c.spec.Name, GameVersion: c.spec.Version, From: from, Ties: ties})
	return &PageRequest{conn: conn}
}

// Poll returns the page, or a [*signal.Error], or neither while the request goes
// on. Once it has returned one the request is closed, and keeps returning it.
func (s *PageRequest) Poll() (*signal.Page, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for n := 0; n < peerlink.PollLimit && s.conn != nil; n++ {
		m, err := s.conn.Poll()
		if page, ok := m.(signal.Page); ok {
			page.Rooms = slices.DeleteFunc(page.Rooms, func(r signal.PublicRoom) bool { return s.ofFriends && r.Friends == nil })
			s.finish(&page, nil)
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
