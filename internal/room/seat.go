package room

import (
	"math"

	"github.com/coopkit/coopkit/signal"
)

// codeTries bounds the search for a free code. With a million rooms of one game
// a draw is taken once in 887, so only a broken source uses them up.
const codeTries = 8

// enter acts on a message from a connection that has no seat.
func (h *Hub) enter(from ConnID, m signal.Message, out Outbox) error {
	switch m := m.(type) {
	case signal.Create:
		return h.create(from, m, out)
	case signal.Join:
		return h.join(from, m, out)
	default:
		return misplaced("the first message must create or join a room")
	}
}

func (h *Hub) create(from ConnID, m signal.Create, out Outbox) error {
	for range codeTries {
		code, err := signal.NewCode(h.config.Rand)
		if err != nil {
			break
		}
		if k := (key{m.Game, code}); h.rooms[k] == nil {
			r := &room{key: k}
			h.rooms[k], h.seats[from] = r, r
			r.add(from, m.Name, m.Pick, out)
			return nil
		}
	}
	return &signal.Error{Cause: signal.Unavailable}
}

func (h *Hub) join(from ConnID, m signal.Join, out Outbox) error {
	code, err := signal.ParseCode(string(m.Code))
	if err != nil {
		return err
	}
	r := h.rooms[key{m.Game, code}]
	switch {
	case r == nil:
		return &signal.Error{Cause: signal.UnknownCode}
	case r.started:
		return &signal.Error{Cause: signal.Started}
	case len(r.members) >= h.config.RoomSize, r.lastID == math.MaxUint32:
		return &signal.Error{Cause: signal.Full}
	}
	h.seats[from] = r
	r.add(from, m.Name, m.Pick, out)
	return nil
}

func (h *Hub) dismiss(r *room, from ConnID, m signal.Dismiss, out Outbox) error {
	if from != r.host().conn || m.Member == r.host().ID {
		return misplaced("only the host may dismiss, and only a guest")
	}
	if guest := r.byID(m.Member); guest != nil {
		h.expel(guest.conn, signal.Error{Cause: m.Cause, Text: m.Text}, out)
	}
	return nil
}

// expel tells a connection why it is being closed, and ends its seat.
func (h *Hub) expel(conn ConnID, why signal.Error, out Outbox) {
	h.close(conn, signal.Encode(why), out)
	h.leave(conn, out)
}

func (h *Hub) close(conn ConnID, last []byte, out Outbox) {
	out.Send(conn, last)
	out.Close(conn)
	h.closed[conn] = true
}

// leave ends a connection's seat, if it has one. A room ends with its host's.
func (h *Hub) leave(conn ConnID, out Outbox) {
	r := h.seats[conn]
	if r == nil {
		return
	}
	delete(h.seats, conn)
	if conn != r.host().conn {
		r.remove(conn, out)
		return
	}
	delete(h.rooms, r.key)
	hostLeft := signal.Encode(signal.Error{Cause: signal.HostLeft})
	for _, guest := range r.members[1:] {
		delete(h.seats, guest.conn)
		h.close(guest.conn, hostLeft, out)
	}
}
