package room

import (
	"crypto/hmac"
	"time"

	"github.com/coopkit/coopkit/internal/server/board"
	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

// codeTries bounds the search for a free code. With a million rooms of one game
// a draw is taken once in 887, so only a broken source uses them up.
const codeTries = 8

var errNoSeatYet = &signal.Error{Cause: signal.Unavailable, Text: "the server cannot give out a seat just now"}

// HasValidToken reports whether a message is a Join with a token that was given for its code.
// The seat may have ended since.
func (h *Hub) HasValidToken(m signal.Message) bool {
	join, _ := m.(signal.Join)
	if join.Token == "" {
		return false
	}
	code, err := signal.ParseCode(string(join.Code))
	_, _, valid := h.signer.ReadToken(record.Key{Game: join.Game, Code: code}, join.Token)
	return err == nil && valid
}

// enter acts on a message from a connection that has no seat.
func (h *Hub) enter(from ConnID, m signal.Message) error {
	if err := h.config.Gate.Admit(from, m, h.HasValidToken(m)); err != nil {
		return err
	}
	switch m := m.(type) {
	case signal.Create:
		return h.create(from, m)
	case signal.Join:
		return h.join(from, m)
	case signal.List:
		h.send(from, h.board.Page(m))
		h.close(from, nil)
		return nil
	}
	return misplaced("the first message must create, join or list rooms")
}

func (h *Hub) create(from ConnID, m signal.Create) error {
	if m.Secret != "" {
		return h.createDedicated(from, m)
	}
	return h.open(from, m, func() signal.Code { return h.freeCode(m.Game) })
}

func (h *Hub) open(from ConnID, m signal.Create, takeCode func() signal.Code) error {
	ended, err := h.config.Gate.Open(from, false) // first, so that a refusal costs no code
	if err != nil {
		return err
	}
	r := h.drawRoom(record.Key{Game: m.Game, Code: takeCode()})
	if r == nil {
		ended()
		return &signal.Error{Cause: signal.Unavailable}
	}
	r.orders.Listing, r.Charter = m.Listing, r.charterOf(m)
	host := r.add(1, hostLine(m))
	host.ties = r.tiesOf(m.Ties)
	r.attach(host, from)
	r.election.host = host
	h.keep(r, ended)
	r.settle()
	return nil
}

func (r *room) charterOf(m signal.Create) record.Charter {
	c := record.Charter{
		Grace: time.Duration(m.GraceSeconds) * time.Second, Migrate: m.Migrate, LateJoin: m.LateJoin,
		Password: r.hub.signer.Password(r.id, m.Password), GameVersion: m.GameVersion, MaxPlayers: m.MaxPlayers,
	}
	if m.Secret != "" {
		c.Owner, _ = r.hub.signer.Owner(m.Game, m.Secret)
	}
	return c
}

func hostLine(m signal.Create) signal.Member {
	dedicated := m.Secret != ""
	return signal.Member{Name: m.Name, Pick: m.Pick, Couch: m.Couch, Vouches: m.Vouches, Dedicated: dedicated, Spectator: dedicated}
}

// drawRoom returns an empty room with a fresh id, or nil if it has no code or can get no id.
func (h *Hub) drawRoom(key record.Key) *room {
	if key.Code == "" {
		return nil
	}
	id, err := record.NewRoomID(h.stamp(), h.config.Rand)
	if err != nil {
		return nil
	}
	return newRoom(h, id, key)
}

func (h *Hub) freeCode(game string) signal.Code {
	for range codeTries {
		code := h.drawCode()
		switch withheld := h.policy.withholds(code); {
		case h.clustered() && withheld:
			h.config.Cluster.Ended(code)
		case h.clustered():
			return code
		case code != "" && !withheld && h.codes[record.Key{Game: game, Code: code}] == nil:
			return code
		}
	}
	return ""
}

// drawCode returns "" if there is none just now.
func (h *Hub) drawCode() signal.Code {
	if h.clustered() {
		return h.config.Cluster.Code()
	}
	code, _ := signal.NewCode(h.config.Rand)
	return code
}

// keep puts a room in the hub, which then owes the gate a call of ended.
func (h *Hub) keep(r *room, ended func()) {
	h.rooms[r.id], r.ended = r, ended
	if h.clustered() {
		h.claimed[r.key.Code] = r
	}
}

func (h *Hub) join(from ConnID, m signal.Join) error {
	code, err := signal.ParseCode(string(m.Code))
	if err != nil {
		return err
	}
	if why := h.policy.Closed[code]; why != nil {
		return why
	}
	key := record.Key{Game: m.Game, Code: code}
	h.codes[key].catchUp()
	id, member, valid := h.signer.ReadToken(key, m.Token)
	switch {
	case !valid || m.Forfeit != signal.MAC{}:
	case m.Claim == 0 && h.codes[key].outlived(id, member):
		m.Token = ""
	case h.codes[key].outlived(id, member) && h.codes[key].id != id:
		return errReopened // restored, it would be a second world under one code
	default:
		// By its id, since its code may be another room's by now.
		r, err := h.recall(from, key, id, m)
		if err != nil {
			return err
		}
		defer r.settle() // the record counts even if its holder is refused
		return r.reclaim(member, from, m)
	}
	switch r := h.codes[key]; {
	case r == nil:
		return &signal.Error{Cause: signal.UnknownCode}
	case m.Forfeit != signal.MAC{}:
		return r.forfeit(from, m.Forfeit)
	case m.Token != "" || m.Claim != 0:
		return &signal.Error{Cause: signal.UnknownSeat}
	default:
		if err = r.admit(from, m); err == nil {
			r.settle()
		}
		return err
	}
}

// admit seats a newcomer, or returns why not.
func (r *room) admit(from ConnID, m signal.Join) error {
	attempt := r.attemptOf(m)
	if earlier := r.seats.byJoin(attempt.digest); earlier != nil {
		return r.retry(earlier, from, m)
	}
	if err := r.checkPassword(from, m.Password); err != nil {
		return err
	}
	id, givenFrom := r.numbers.after(uint32(r.given.Last()))
	switch {
	case r.held() && !r.hostConnected(): // the host's record may say that the room is shut
		return &signal.Error{Cause: signal.Restoring}
	case r.orders.Started && !r.LateJoin && !r.over:
		return &signal.Error{Cause: signal.Started}
	case m.Spectate && !r.LateJoin:
		return misplaced("this room takes no spectators, since it does not allow joining late")
	case r.orders.Locked || r.Match != nil:
		return &signal.Error{Cause: signal.Locked}
	case r.size() >= r.hub.config.RoomSize:
		return &signal.Error{Cause: signal.Full}
	case r.hub.now < givenFrom:
		return errNoSeatYet
	}
	s := r.add(id, signal.Member{Name: m.Name, Pick: m.Pick, Couch: m.Couch, Spectator: m.Spectate, Vouches: m.Vouches})
	s.join, s.ties = attempt, r.tiesOf(m.Ties)
	r.attach(s, from)
	return nil
}

// checkPassword does not count a missing password as a guess: that is how a game learns to ask for one.
func (r *room) checkPassword(from ConnID, password string) error {
	if r.Password == nil {
		return nil
	}
	right := hmac.Equal(r.Password, r.hub.signer.Password(r.id, password))
	if password != "" {
		if err := r.hub.config.Gate.TryPassword(from, r.key.Code, right); err != nil {
			return err
		}
	}
	if !right {
		return &signal.Error{Cause: signal.WrongPassword}
	}
	return nil
}

// add makes a seat under an id that the room's numbering allows.
func (r *room) add(id uint32, line signal.Member) *seat {
	line.ID, line.Claim = signal.MemberID(id), 1
	if line.Name == "" {
		line.Name = r.seats.defaultName(r.size() + 1)
	}
	s := &seat{Member: line}
	r.seats, r.given = append(r.seats, s), r.given.With(s.ID)
	r.changed = true
	return s
}

func (r *room) attemptOf(m signal.Join) joinAttempt {
	if m.Nonce == (signal.Nonce{}) {
		return joinAttempt{}
	}
	return joinAttempt{digest: r.hub.signer.Digest(r.id, m.Nonce), number: m.Attempt, pending: true, tokenless: m.Token == ""}
}

// retry gives a program its seat again. An attempt that it has given up may still come late.
func (r *room) retry(s *seat, from ConnID, m signal.Join) error {
	if !s.join.pending || m.Attempt <= s.join.number {
		return &signal.Error{Cause: signal.Replaced}
	}
	s.join.number = m.Attempt
	r.reattach(s, from)
	return nil
}

// reclaim gives a seat to the holder of its token, or returns why not.
func (r *room) reclaim(id signal.MemberID, from ConnID, m signal.Join) error {
	s, attempt := r.seats.byID(id), r.attemptOf(m)
	unheardOf := s == nil && !r.given.Has(id)
	laterClaim := s != nil && m.Claim > s.Claim
	switch {
	case unheardOf && r.held():
		return &signal.Error{Cause: signal.Restoring}
	case r.hub.cutOff && (unheardOf || laterClaim): // a later hub gave it
		return ErrCutOff
	case s == nil:
		return r.kicks.Refusal(id)
	case !s.mayBelongTo(r.hub.config.Gate.Subject(from)):
		return &signal.Error{Cause: signal.UnknownSeat, Text: "that seat belongs to another account"}
	case s == r.seats.byJoin(attempt.digest):
		return r.retry(s, from, m)
	case m.Claim == 0 && s.Expected: // the first program to hold it
		s.join = attempt
	case m.Claim == 0: // a fresh program has nothing of the run
		s.join = attempt
		s.Claim, _ = r.numbers.after(s.Claim)
		r.election.disqualify(s)
	case m.Claim != s.Claim:
		return &signal.Error{Cause: signal.Replaced}
	}
	s.Vouches, s.ties = m.Vouches, r.tiesOf(m.Ties)
	r.reattach(s, from)
	return nil
}

// forfeit ends a seat for the holder of its token, and any seat that it has in a match.
// An older program may still hold them.
func (r *room) forfeit(from ConnID, proof signal.MAC) error {
	s := r.seats.find(func(s *seat) bool {
		want := r.token(s).Forfeit()
		return hmac.Equal(want[:], proof[:])
	})
	if s == nil {
		return &signal.Error{Cause: signal.UnknownSeat}
	}
	if reserved := r.party.Reservation(s.ID); reserved != nil {
		r.party.tellMatch(board.Request{Room: reserved.Room, Forfeit: reserved.Seat})
	}
	r.hub.close(from, nil)
	r.expel(s, &signal.Error{Cause: signal.Replaced})
	r.settle()
	return nil
}
