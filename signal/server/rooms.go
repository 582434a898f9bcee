package server

import (
	"sync"
	"time"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// rooms are a hub that is alone, or a node of a cluster.
type rooms interface {
	Receive(now time.Duration, from room.ConnID, frame []byte, out room.Outbox)
	Disconnect(now time.Duration, conn room.ConnID, out room.Outbox)
	Tick(now time.Duration, out room.Outbox)
	Stop(now time.Duration, out room.Outbox)
	Operate(now time.Duration, out room.Outbox, act func(*room.Hub, room.Outbox))
	Next() (at time.Duration, waits bool)
	Counts() (rooms, members int)
	HasGuests(conn room.ConnID) bool
	Forwards(conn room.ConnID) bool
	Trouble() error
}

type alone struct{ *room.Hub }

func (a alone) Stop(time.Duration, room.Outbox) { a.Reset() }
func (alone) Forwards(room.ConnID) bool         { return false }
func (alone) Trouble() error                    { return nil }

func (a alone) Operate(_ time.Duration, out room.Outbox, act func(*room.Hub, room.Outbox)) {
	act(a.Hub, out)
}

// outbox queues what the rooms say in one call, and writes it once they are free
// for the next.
type outbox struct {
	server *Server
	queued int
	// claimed are the connections that this call has become the writer of.
	claimed []*conn
}

var outboxes = sync.Pool{New: func() any { return new(outbox) }}

// begin takes mu for a call of the rooms, until the outbox's end.
func (s *Server) begin(sender room.ConnID) *outbox {
	o := outboxes.Get().(*outbox)
	o.server = s
	s.mu.Lock()
	s.sender = sender
	return o
}

func (o *outbox) end() {
	o.server.setAlarm()
	if o.server.membership != nil {
		o.server.membership.follow()
	}
	o.server.unlock()
	for _, c := range o.claimed {
		c.flush()
	}
	clear(o.claimed)
	*o = outbox{claimed: o.claimed[:0]}
	outboxes.Put(o)
}

func (o *outbox) Send(to room.ConnID, frame []byte) {
	c, stats := o.server.conns[to], &o.server.stats
	switch frames.KindOf(frame) {
	case frames.Relay:
		stats.Relays++
		stats.RelayBytes += uint64(len(frame))
	case frames.Packet:
		stats.Packets++
		stats.PacketBytes += uint64(len(frame))
	case frames.Error:
		if m, err := signal.Decode(frame); err == nil {
			refusal := m.(signal.Error)
			o.server.gate.answered(c, refusal.Cause)
			o.server.refuse(c, refusal)
			return
		}
	case frames.Welcome:
		o.server.gate.answered(c, "")
	}
	o.queued += len(frame)
	claimed, dropped := c.send(item{frame: frame, sender: o.server.sender})
	stats.RelaysShed += dropped.relays
	stats.PacketsShed += dropped.packets
	if claimed {
		o.claimed = append(o.claimed, c)
	}
}

func (o *outbox) Close(conn room.ConnID) {
	c := o.server.conns[conn]
	o.server.gate.answered(c, "") // a forfeit has no other answer
	c.close()
}

// alarm wakes the rooms at their next deadline. It has a timer only while some
// room waits.
type alarm struct {
	timer *time.Timer
	at    time.Duration
}

// now is read under mu for the rooms, so that they never see time go back.
func (s *Server) now() time.Duration { return time.Since(s.epoch) }

// setAlarm follows each call of the rooms. The caller holds mu.
func (s *Server) setAlarm() {
	at, waits := s.rooms.Next()
	switch a := &s.alarm; {
	case !waits && a.timer != nil:
		a.timer.Stop()
		a.timer = nil
	case waits && a.timer == nil:
		a.timer, a.at = time.AfterFunc(at-s.now(), s.tick), at
	case waits && at != a.at:
		a.timer.Reset(at - s.now())
		a.at = at
	}
}

// tick leaves no deadline that is due, so setAlarm always sees a new one.
func (s *Server) tick() {
	out := s.begin(0)
	defer out.end()
	s.rooms.Tick(s.now(), out)
}
