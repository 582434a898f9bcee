package room

import (
	"cmp"
	"math"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// codeTries bounds the search for a free code. With a million rooms of one game
// a draw is taken once in 887, so only a broken source uses them up.
const codeTries = 8

// enter acts on a message from a connection that has no seat.
func (t turn) enter(from ConnID, m signal.Message) error {
	switch m := m.(type) {
	case signal.Create:
		return t.create(from, m)
	case signal.Join:
		return t.join(from, m)
	default:
		return misplaced("the first message must create or join a room")
	}
}

func (t turn) create(from ConnID, m signal.Create) error {
	for range codeTries {
		code, err := signal.NewCode(t.config.Rand)
		if err != nil {
			break
		}
		k := key{m.Game, code}
		if t.rooms[k] != nil {
			continue
		}
		r := &room{key: k, grace: time.Duration(m.GraceSeconds) * time.Second, migrate: m.Migrate, lateJoin: m.LateJoin, due: never}
		if r.ended, err = t.config.Gate.Open(from, false); err != nil {
			return err
		}
		if err := t.add(r, from, signal.Member{Name: m.Name, Pick: m.Pick}); err != nil {
			r.ended()
			return err
		}
		t.rooms[k], r.host = r, r.members[0]
		t.settle(r)
		return nil
	}
	return &signal.Error{Cause: signal.Unavailable}
}

func (t turn) join(from ConnID, m signal.Join) error {
	code, err := signal.ParseCode(string(m.Code))
	if err != nil {
		return err
	}
	k := key{m.Game, code}
	if r := t.rooms[k]; r != nil && r.due <= t.now {
		t.settle(r) // a late Tick must not lengthen a grace
	}
	r := t.rooms[k]
	switch {
	case r == nil:
		err = &signal.Error{Cause: signal.UnknownCode}
	case m.Token != "" || m.Claim != 0:
		err = t.reclaim(r, from, m)
	case r.started && !r.lateJoin:
		err = &signal.Error{Cause: signal.Started}
	case m.Spectate && !r.lateJoin:
		err = misplaced("this room takes no spectators, since it does not allow joining late")
	case r.locked:
		err = &signal.Error{Cause: signal.Locked}
	case len(r.members) >= t.config.RoomSize, r.lastID == math.MaxUint32:
		err = &signal.Error{Cause: signal.Full}
	default:
		err = t.add(r, from, signal.Member{Name: m.Name, Pick: m.Pick, Spectator: m.Spectate})
	}
	if err == nil {
		t.settle(r)
	}
	return err
}

func (t turn) add(r *room, conn ConnID, line signal.Member) error {
	m := &member{Member: line}
	if r.grace > 0 {
		var err error
		if m.token, err = signal.NewToken(t.config.Rand); err != nil {
			return &signal.Error{Cause: signal.Unavailable, Text: "the server cannot give out a seat just now"}
		}
	}
	r.lastID++
	m.ID, m.Name, m.Claim = r.lastID, cmp.Or(m.Name, r.defaultName()), 1
	r.members = append(r.members, m)
	t.attend(r, m, conn)
	return nil
}

func (t turn) reclaim(r *room, from ConnID, join signal.Join) error {
	m := r.find(func(m *member) bool { return m.token != "" && m.token.Equal(join.Token) })
	switch {
	case m == nil:
		return &signal.Error{Cause: signal.UnknownSeat}
	case join.Claim == 0: // a fresh program has nothing of the run
		m.Claim++
		m.able = false
		r.resign(m)
	case join.Claim != m.Claim:
		return &signal.Error{Cause: signal.Replaced}
	}
	if m.connected() {
		t.close(m.conn, &signal.Error{Cause: signal.Replaced})
	}
	t.attend(r, m, from)
	return nil
}

func (t turn) attend(r *room, m *member, conn ConnID) {
	m.Away, m.attendance = false, attendance{conn: conn, since: t.now}
	t.seats[conn], r.changed = r, true
	if m == r.host {
		r.probes = probes{}
	}
}

func (t turn) leave(r *room, m *member, keep bool) {
	t.close(m.conn, nil)
	if !keep {
		r.remove(m)
		return
	}
	m.able = false
	r.resign(m)
	r.drop(m, t.now)
}

// expel ends a seat, and tells its connection why if it has one.
func (t turn) expel(r *room, m *member, why *signal.Error) {
	if m.connected() {
		t.close(m.conn, why)
	}
	r.remove(m)
}

// close ends a connection, with a last word unless why is nil.
func (t turn) close(conn ConnID, why *signal.Error) {
	if why != nil {
		t.out.Send(conn, signal.Encode(*why))
	}
	t.out.Close(conn)
	t.closed[conn] = true
	delete(t.seats, conn)
}
