package member

import (
	"slices"

	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/signal"
)

// maxNotes bounds the unread notes of one sender.
const maxNotes = 16

// Notes holds the unread messages between the flows of a host and its guests.
type Notes struct {
	unread []note
}

type note struct {
	from signal.MemberID
	data []byte
}

// keepNote makes room at the cost of the sender's own oldest. A flow that comes later needs only the last.
func (m *Member) keepNote(from signal.MemberID, data []byte) {
	n := &m.Notes
	n.unread = slices.DeleteFunc(n.unread, func(old note) bool { return m.Server.Member(old.from) == nil })
	oldest, count := 0, 0
	for i, old := range slices.Backward(n.unread) {
		if old.from == from {
			oldest, count = i, count+1
		}
	}
	if count >= maxNotes || count > 0 && !m.owner.HasFlow() {
		n.unread = slices.Delete(n.unread, oldest, oldest+1)
	}
	if len(data) > 0 {
		n.unread = append(n.unread, note{from, data})
	}
}

// Take returns the oldest, or nil.
func (n *Notes) Take() (from signal.MemberID, data []byte) {
	if len(n.unread) == 0 {
		return 0, nil
	}
	next := n.unread[0]
	n.unread = n.unread[1:]
	return next.from, next.data
}

// Publish sends a note to the guests, and to each that links before the next.
func (h *Host) Publish(note []byte) {
	h.note = note
	for _, g := range h.guests {
		h.repeatNote(g)
	}
}

func (h *Host) repeatNote(g *remote) {
	// A guest that is owed an ending hears where the room stands only after that.
	if g.peer.Linked() && h.note != nil && h.catchUp.owedRun(g) == nil {
		g.peer.Send(peerlink.Reliable, wire.Encode(wire.Note{Data: h.note}))
	}
}

// Ask sends a guest's note to its host, if it is linked.
func (m *Member) Ask(note []byte) {
	if g, ok := m.role.(*guest); ok && g.host.Linked() {
		g.host.Send(peerlink.Reliable, wire.Encode(wire.Note{Data: note}))
	}
}
