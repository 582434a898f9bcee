package server

import (
	"maps"
	"net/netip"
	"time"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

var errCordoned = &signal.Error{Cause: signal.ShuttingDown, Text: "the server is being drained, and opens no new rooms; try again in a moment"}

// Room is a room as the operator sees it. All but its Code, Node and HostKey is players' text.
type Room struct {
	Code    signal.Code `json:"code"`
	Game    string      `json:"game"`
	Version string      `json:"version,omitempty"`
	// Node is the [Server.Node] that holds it.
	Node   string    `json:"node,omitempty"`
	Opened time.Time `json:"opened"`
	// Listed says that it is on the public list just now, and Matched that matchmaking opened it.
	Listed     bool              `json:"listed"`
	Matched    bool              `json:"matched"`
	Started    bool              `json:"started"`
	Locked     bool              `json:"locked"`
	Info       []byte            `json:"info,omitempty"`
	Attributes signal.Attributes `json:"attributes,omitempty"`
	// HostKey is empty unless a dedicated host has opened it.
	HostKey HostKey  `json:"hostKey,omitempty"`
	Members []Member `json:"members"`
}

// Member is a seat as the operator sees it.
type Member struct {
	ID      signal.MemberID `json:"id"`
	Name    string          `json:"name"`
	Subject signal.Subject  `json:"subject,omitempty"`
	// Address is not valid while the member is away.
	Address netip.Prefix `json:"address,omitzero"`
	Host    bool         `json:"host,omitempty"`
}

// operate lends the hub, with mu held.
func (s *Server) operate(act func(*room.Hub, room.Outbox)) {
	out := s.begin(0)
	defer out.end()
	s.rooms.Operate(s.now(), out, act)
}

// Node returns the server's name in its cluster, which is new for each process. It is "" for one that is alone.
func (s *Server) Node() string {
	if s.membership == nil {
		return ""
	}
	return string(s.membership.node.ID())
}

// Query picks rooms. Each field that is set must match.
type Query struct {
	Code signal.Code `json:"code,omitempty"`
	Game string      `json:"game,omitempty"`
	// Subject is that of any member.
	Subject signal.Subject `json:"subject,omitempty"`
	// Limit is the most rooms to return.
	Limit int `json:"limit,omitempty"`
}

// Rooms returns the newest of this server's rooms that match, and how many match in all.
func (s *Server) Rooms(q Query) (rooms []Room, matched int) {
	s.operate(func(hub *room.Hub, _ room.Outbox) {
		var surveys []room.Survey
		surveys, matched = hub.Survey(room.Query(q))
		for _, survey := range surveys {
			rooms = append(rooms, s.describe(survey))
		}
	})
	return rooms, matched
}

func (s *Server) describe(survey room.Survey) Room {
	orders := &survey.Orders
	r := Room{
		Code: survey.Code, Game: survey.Game, Version: survey.Charter.GameVersion, Node: s.Node(), HostKey: HostKey(survey.HostKey),
		Opened: time.UnixMicro(int64(survey.ID.Born())).UTC(), Listed: survey.Listed, Matched: survey.Charter.Match != nil,
		Started: orders.Started, Locked: orders.Locked,
		Info: append([]byte(nil), orders.Listing.Info...), Attributes: maps.Clone(orders.Listing.Attributes),
		Members: make([]Member, len(survey.Members)),
	}
	for i, m := range survey.Members {
		r.Members[i] = Member{ID: m.ID, Name: m.Name, Subject: m.Subject, Host: m.ID == survey.Host}
		if conn := survey.Conns[i]; conn != 0 {
			r.Members[i].Address = s.callerOf(conn).Address
		}
	}
	return r
}

// Notify sends a line to the members of a code's room, or with "" to those of every room that
// this server holds. It returns how many they are.
func (s *Server) Notify(code signal.Code, text string) (told int) {
	s.operate(func(hub *room.Hub, out room.Outbox) { told = hub.Notify(code, signal.Notice{Text: text}, out) })
	return told
}

// Cordon turns the server not ready and has it open no new rooms, or undoes that. Its rooms go on,
// take newcomers and find matches.
func (s *Server) Cordon(on bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cordoned = on
}

// Cordoned returns what [Server.Cordon] has last set.
func (s *Server) Cordoned() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cordoned
}
