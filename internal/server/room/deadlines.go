package room

import (
	"container/heap"
	"math"
	"time"
)

const never = time.Duration(math.MaxInt64)

// Next returns the time of the next deadline, if any room waits for one. Any
// other call of the hub may move it.
func (h *Hub) Next() (at time.Duration, waits bool) {
	at = h.fadesAt()
	if work, waits := h.board.queue.Next(); waits {
		at = min(at, work)
	}
	if len(h.waiting) > 0 {
		at = min(at, h.waiting[0].due)
	}
	return at, at != never
}

// Tick acts on every deadline up to now, and does a slice of matchmaking if one is
// due. Other rooms cost it nothing.
func (h *Hub) Tick(now time.Duration, out Outbox) {
	for len(h.waiting) > 0 && h.waiting[0].due <= now {
		turn{h, now, out}.settle(h.waiting[0])
	}
	turn{h, now, out}.tendBoard()
}

// deadlines is a heap of rooms, the one due soonest first.
type deadlines []*room

// set gives a room a deadline, or with never takes it out.
func (d *deadlines) set(r *room, due time.Duration) {
	was := r.due
	r.due = due
	switch {
	case due == was:
	case was == never:
		heap.Push(d, r)
	case due == never:
		heap.Remove(d, r.place)
	default:
		heap.Fix(d, r.place)
	}
}

func (d deadlines) Len() int           { return len(d) }
func (d deadlines) Less(i, j int) bool { return d[i].due < d[j].due }

func (d deadlines) Swap(i, j int) {
	d[i], d[j] = d[j], d[i]
	d[i].place, d[j].place = i, j
}

func (d *deadlines) Push(x any) {
	r := x.(*room)
	r.place = len(*d)
	*d = append(*d, r)
}

func (d *deadlines) Pop() any {
	last := len(*d) - 1
	r := (*d)[last]
	(*d)[last], *d = nil, (*d)[:last]
	return r
}
