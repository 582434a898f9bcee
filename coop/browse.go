package coop

import (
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
}

// Browse asks for a page of the rooms that hosts of this game and version have
// made public. From is zero, or the Next of the page before. It never blocks,
// and needs no seat and no Update.
func (c *Client[G]) Browse(from signal.Cursor) *PageRequest {
	if c.options.Rooms == nil {
		return &PageRequest{err: errNoRooms("browse")}
	}
	conn := c.options.Rooms.Dial()
	conn.Send(signal.List{Version: signal.Version, Game: c.spec.Name, GameVersion: c.spec.Version, From: from})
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
