package room

import "time"

// maxGraves bounds the memory of ended rooms, at about 25 MB.
const maxGraves = 1 << 18

// graves remembers the restored rooms that have ended, for as long as another
// hub's record of one could be unexpired.
type graves struct {
	ids   map[roomID]bool
	queue []grave // the oldest first
}

type grave struct {
	id    roomID
	until time.Duration
}

func (g *graves) has(id roomID) bool { return g.ids[id] }

func (g *graves) add(id roomID, now time.Duration) {
	for len(g.queue) > 0 && (g.queue[0].until <= now || len(g.queue) >= maxGraves) {
		delete(g.ids, g.queue[0].id)
		g.queue = g.queue[1:]
	}
	if len(g.queue) == 0 {
		g.ids, g.queue = map[roomID]bool{}, nil
	}
	g.ids[id], g.queue = true, append(g.queue, grave{id, now + recordLife})
}
