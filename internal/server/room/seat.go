package room

import (
	"cmp"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// codeTries bounds the search for a free code. With a million rooms of one game
// a draw is taken once in 887, so only a broken source uses them up.
const codeTries = 8

// redialLimit is just above the longest that a seated client waits for an answer.
const redialLimit = 10 * time.Second

// enter acts on a message from a connection that has no seat.
func (t turn) enter(from ConnID, m signal.Message) error {
	switch m := m.(type) {
	case signal.Create:
		return t.create(from, m)
	case signal.Join:
		return t.join(from, m)
	case signal.List:
		t.list(from, m)
		return nil
	default:
		return misplaced("the first message must create, join or list rooms")
	}
}

// newRoom draws a room's code and id, and puts it nowhere yet.
func (t turn) newRoom(game string) (r *room, err error) {
	r = &room{numbering: newNumbering(t.now, 0), due: never}
	if r.key = t.freeKey(game); r.key.code == "" {
		return nil, &signal.Error{Cause: signal.Unavailable}
	}
	if r.id, err = newRoomID(t.stamp(t.now), t.config.Rand); err != nil {
		return nil, &signal.Error{Cause: signal.Unavailable}
	}
	return r, nil
}

// keep puts a room in the hub, which owes the gate a call of ended.
func (h *Hub) keep(r *room, ended func()) {
	if h.rooms[r.id], r.ended = r, ended; h.config.Cluster != nil {
		h.claimed[r.key.code] = r
	}
}

func (t turn) create(from ConnID, m signal.Create) error {
	ended, err := t.config.Gate.Open(from, false) // first, so that a refusal costs no code
	if err != nil {
		return err
	}
	r, err := t.newRoom(m.Game)
	if err == nil {
		err = t.add(r, from, signal.Member{Name: m.Name, Pick: m.Pick, Vouches: m.Vouches}, entry{})
	}
	if err != nil {
		ended()
		return err
	}
	r.orders.Listing = m.Listing
	r.charter = charter{
		Grace: time.Duration(m.GraceSeconds) * time.Second, Migrate: m.Migrate, LateJoin: m.LateJoin,
		Password: t.signer.password(r.id, m.Password), GameVersion: m.GameVersion, MaxPlayers: m.MaxPlayers,
	}
	t.keep(r, ended)
	r.host = r.members[0]
	t.settle(r)
	return nil
}

// freeKey returns a key with no code if none can be drawn.
func (h *Hub) freeKey(game string) key {
	if h.config.Cluster != nil {
		return key{game, h.config.Cluster.Code()}
	}
	for range codeTries {
		code, err := signal.NewCode(h.config.Rand)
		if k := (key{game, code}); err == nil && h.codes[k] == nil {
			return k
		}
	}
	return key{}
}

// catchUp settles a room that is due, since a late Tick must not lengthen a grace.
func (t turn) catchUp(r *room) {
	if r != nil && r.due <= t.now {
		t.settle(r)
	}
}

func (t turn) join(from ConnID, m signal.Join) error {
	code, err := signal.ParseCode(string(m.Code))
	if err != nil {
		return err
	}
	k := key{m.Game, code}
	t.catchUp(t.codes[k])
	r := t.codes[k]
	switch {
	case m.Forfeit != signal.MAC{}:
		return t.forfeit(k, from, m.Forfeit)
	case m.Token != "" || m.Claim != 0:
		return t.rejoin(k, from, m)
	case r == nil:
		return &signal.Error{Cause: signal.UnknownCode}
	}
	earlier := t.retried(r, m)
	if earlier == nil {
		if err := t.checkPassword(r, from, m.Password); err != nil {
			return err
		}
	}
	switch {
	case earlier != nil:
		err = t.retry(r, earlier, from, m)
	case r.held(t.now) && (r.host == nil || r.host.Away): // its record may say that the room is shut
		err = &signal.Error{Cause: signal.Restoring}
	case r.orders.Started && !r.LateJoin:
		err = &signal.Error{Cause: signal.Started}
	case m.Spectate && !r.LateJoin:
		err = misplaced("this room takes no spectators, since it does not allow joining late")
	case r.orders.Locked || r.Match != nil:
		err = &signal.Error{Cause: signal.Locked}
	case len(r.members) >= t.config.RoomSize:
		err = &signal.Error{Cause: signal.Full}
	default:
		err = t.add(r, from, signal.Member{Name: m.Name, Pick: m.Pick, Spectator: m.Spectate, Vouches: m.Vouches}, t.entryOf(r, m))
	}
	if err == nil {
		t.settle(r)
	}
	return err
}

func (t turn) add(r *room, conn ConnID, line signal.Member, e entry) error {
	id, from := r.after(uint32(r.given.last()))
	if t.now < from {
		return &signal.Error{Cause: signal.Unavailable, Text: "the server cannot give out a seat just now"}
	}
	m := &member{Member: line, entry: e}
	m.ID, m.Name, m.Claim = signal.MemberID(id), cmp.Or(m.Name, r.defaultName()), 1
	r.members, r.given = append(r.members, m), r.given.with(span{First: m.ID, Last: m.ID})
	t.attend(r, m, conn)
	return nil
}

// rejoin finds a token's room by its id, since its code may be another's by now.
func (t turn) rejoin(k key, from ConnID, join signal.Join) error {
	seat, valid := t.signer.readToken(k, join.Token)
	if !valid {
		return t.noSeat(k)
	}
	r, err := t.recall(from, k, seat.room, join)
	if err != nil {
		return err
	}
	err = t.reclaim(r, seat.member, from, join)
	t.settle(r) // the record counts even if its holder is refused
	return err
}

func (h *Hub) noSeat(k key) error {
	if h.codes[k] == nil {
		return &signal.Error{Cause: signal.UnknownCode}
	}
	return &signal.Error{Cause: signal.UnknownSeat}
}

func (t turn) reclaim(r *room, id signal.MemberID, from ConnID, join signal.Join) error {
	m, claim := r.byID(id), join.Claim
	switch {
	case m == nil && r.held(t.now) && !r.given.has(id):
		return &signal.Error{Cause: signal.Restoring}
	case t.cutOff && (m == nil && !r.given.has(id) || m != nil && claim > m.Claim): // a later hub gave it
		return ErrCutOff
	case m == nil:
		return r.kicks.refusal(id)
	case m == t.retried(r, join):
		return t.retry(r, m, from, join)
	case claim == 0 && m.Expected: // the first program to hold it
	case claim == 0: // a fresh program has nothing of the run
		m.Claim, _ = r.after(m.Claim)
		m.able, m.untold = false, false
		r.resign(m)
	case claim != m.Claim:
		return &signal.Error{Cause: signal.Replaced}
	}
	if claim == 0 {
		m.entry = t.entryOf(r, join)
	}
	m.Vouches = join.Vouches
	t.reattend(r, m, from)
	return nil
}

// reattend gives a seat to a connection, in place of any that it has.
func (t turn) reattend(r *room, m *member, conn ConnID) {
	if m.connected() {
		t.close(m.conn, &signal.Error{Cause: signal.Replaced})
	}
	returns := !m.Expected
	t.attend(r, m, conn)
	if returns {
		m.unsureUntil = t.now + redialLimit
	}
}

func (t turn) attend(r *room, m *member, conn ConnID) {
	m.Away, m.Expected, m.awaited, m.attendance = false, false, false, attendance{conn: conn, since: t.now}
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
	m.able, m.untold = false, false
	r.resign(m)
	r.drop(m, t.now, 0)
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
