package kv

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/internal/wire"
)

// ErrNoRoom fails a call that would take a store past its [Quota]. The call changes nothing.
var ErrNoRoom = wire.ErrNoRoom

var errPlayersOwn = fmt.Errorf("%w: it is a player's own, and not a server's", profile.ErrOccupied)

// Quota bounds a store that strangers use. A row's size is that of its key and its value.
// A change that frees as much as it takes is never refused.
type Quota struct {
	// Profile is the most bytes of one player. A write that would pass it is judged
	// [profile.OverLimit], and a quarter as much again is kept for setting such writes aside.
	Profile int64
	// Total is the most bytes of all players and crews. New players are taken only below
	// nine tenths of it, which leaves the rest to those who are there.
	Total int64
	// Admit, if set, may refuse a call that makes the store grow, with the error for it.
	// It gets the call's context, must not wait, and may be asked again about the same call.
	Admit func(ctx context.Context, bytes int64, newPlayer bool) error
}

// usageFormat is the version of the rows that a store with a quota adds.
const usageFormat = 1

// setAsidePrefix begins the rows, after the player, in which a client keeps the writes that were refused.
const setAsidePrefix = entryRow + "coop.set-aside\x00"

// NewWithQuota returns a store over db, which it owns. Its calls fail on a database that
// a store without a quota has begun, such as a player's own folder.
func NewWithQuota(db DB, quota Quota) *Store {
	s := New(db)
	s.quota = &quota
	return s
}

// Usage returns the bytes that count against [Quota.Total].
func (s *Store) Usage(ctx context.Context) (total int64, err error) {
	err = s.transact(ctx, false, func(r *rows) error { total = r.usage(); return nil })
	return total, err
}

// Room returns the bytes that a player may still add, in a store with a quota.
func (s *Store) Room(ctx context.Context, player coop.PlayerKey) (room int64, err error) {
	if s.quota == nil {
		return math.MaxInt64, nil
	}
	err = s.transact(ctx, false, func(r *rows) error { room = max(0, s.quota.Profile-r.size(player).kept); return nil })
	return room, err
}

// rowWork is what the put of an empty row costs, in bytes copied.
const rowWork = 256

// mostWork bounds how long one call holds the database. A small batch can ask for much, as
// by editing a large entry again and again.
func (q *Quota) mostWork() int64 {
	if q == nil {
		return 0
	}
	return 128<<20 + 32*q.Profile
}

func (r *rows) spend(work int) {
	r.work += int64(work)
	if r.mostWork != 0 && r.work > r.mostWork && r.err == nil {
		r.err = fmt.Errorf("%w: the batch asks for too much work", profile.ErrFull)
	}
}

func (r *rows) usage() (total int64) {
	v := wire.Reader{Rest: r.get(usageKey)}
	found := len(v.Rest) > 0
	format, total := v.Uint(), v.Int()
	switch {
	case r.err != nil:
	case !found && r.get(formatKey) != nil:
		r.err = errPlayersOwn
	case format > usageFormat:
		r.err = fmt.Errorf("%w: the server's rows have format %d, and this build reads %d", profile.ErrNewer, format, usageFormat)
	case found && !v.Whole():
		r.damaged(usageKey)
	}
	return total
}

// size is a player's bytes. What is set aside counts apart, or one refusal would fill a profile.
type size struct{ kept, setAside int64 }

func (s size) plus(more size) size { return size{s.kept + more.kept, s.setAside + more.setAside} }

func (r *rows) size(player coop.PlayerKey) (s size) {
	r.read(keyOf(player, sizeRow, ""), func(v *wire.Reader) { s = size{v.Int(), v.Int()} })
	return s
}

// charge returns what a change of so many bytes in a row costs the player whose row it is.
func charge(key string, bytes int64) size {
	player, pays := payer(key)
	switch {
	case !pays:
		return size{}
	case strings.HasPrefix(key, keyOf(player, setAsidePrefix, "")):
		return size{setAside: bytes}
	}
	return size{kept: bytes}
}

func rowSize(key string, value []byte) int64 {
	if value == nil {
		return 0
	}
	return int64(len(key) + len(value))
}

// payer returns whose quota a row counts against. Those of crews count against nobody's,
// since others write them.
func payer(key string) (player coop.PlayerKey, pays bool) {
	kindAt := len("p") + len(player)
	if len(key) <= kindAt || key[0] != 'p' {
		return player, false
	}
	copy(player[:], key[1:])
	kind := key[kindAt : kindAt+1]
	return player, kind != crewRow && kind != invitationRow
}

// earlier is what a row was before a write.
type earlier struct {
	value []byte
	// written says that the transaction had written it.
	written bool
}

// within returns what judges each write of a batch, and takes back one that does not fit.
func (q *Quota) within(a *account, batch []profile.Write) func(*profile.Write) profile.Verdict {
	if q == nil {
		return a.apply
	}
	used := a.size(a.player)
	// An import that was cut short would have replaced a profile with part of one.
	whole := slices.ContainsFunc(batch, func(w profile.Write) bool { return w.Wipe })
	return func(w *profile.Write) profile.Verdict {
		counts := a.counts
		undo := map[string]earlier{}
		a.undo = undo
		verdict := a.apply(w)
		a.undo = nil
		growth := a.growthSince(undo)
		if q.allows(used, growth) {
			used = used.plus(growth)
			return verdict
		}
		a.takeBack(undo)
		a.counts = counts
		if whole {
			a.tooLarge = fmt.Errorf("%w: a profile holds at most %d bytes", profile.ErrFull, q.Profile)
		}
		return profile.OverLimit
	}
}

func (q *Quota) allows(used, growth size) bool {
	after := used.plus(growth)
	keptFits := growth.kept <= 0 || after.kept <= q.Profile
	setAsideFits := growth.setAside <= 0 || after.setAside <= q.Profile/4
	return keptFits && setAsideFits
}

func (r *rows) growthSince(undo map[string]earlier) (growth size) {
	for key, was := range undo {
		growth = growth.plus(charge(key, rowSize(key, r.written[key])-rowSize(key, was.value)))
	}
	return growth
}

func (r *rows) takeBack(undo map[string]earlier) {
	for key, was := range undo {
		if was.written {
			r.written[key] = was.value
		} else {
			delete(r.written, key)
		}
	}
}

// verdictBytes holds what is remembered of a client's largest batch, if all of it is refused.
const verdictBytes = 8 << 10

// meter counts what a transaction is about to write, which is the rows of one player and of
// crews, and says why it may not.
func (q *Quota) meter(ctx context.Context, r *rows) error {
	if q == nil || len(r.written) == 0 {
		return nil
	}
	stored := &rows{tx: r.tx}
	var player coop.PlayerKey
	var growth int64
	var own size
	for key, value := range r.written {
		change := rowSize(key, value) - rowSize(key, stored.get(key))
		growth += change
		if owner, pays := payer(key); pays {
			player, own = owner, own.plus(charge(key, change))
		}
	}
	if stored.err != nil {
		return stored.err
	}
	total, before := r.usage()+growth, r.size(player)
	after := before.plus(own)
	newPlayer := before == size{} && own.kept > 0
	if after != before {
		r.put(keyOf(player, sizeRow, ""), binary.AppendVarint(binary.AppendVarint(nil, after.kept), after.setAside))
	}
	r.put(usageKey, binary.AppendVarint(binary.AppendUvarint(nil, usageFormat), total))
	switch {
	case r.err != nil:
		return r.err
	case growth <= 0 || !newPlayer && r.writesOnlyLease(player):
		return nil
	case total > q.Total, newPlayer && total > q.Total-q.Total/10:
		return ErrNoRoom
	case own.kept > 0 && after.kept > q.Profile+max(q.Profile/4, verdictBytes):
		// Only what is remembered of writers can grow so far, since no verdict refuses it.
		return fmt.Errorf("%w: a profile holds at most %d bytes", profile.ErrFull, q.Profile)
	case q.Admit != nil:
		return q.Admit(ctx, growth, newPlayer)
	}
	return nil
}

// writesOnlyLease lets a player open a profile on a full store, though a fence may gain a byte.
func (r *rows) writesOnlyLease(player coop.PlayerKey) bool {
	for key := range r.written {
		if key != usageKey && key != keyOf(player, sizeRow, "") && key != keyOf(player, leaseRow, "") {
			return false
		}
	}
	return true
}
