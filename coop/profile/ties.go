package profile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile/internal/wire"
)

// maxTies is the most friends and blocks that a player has.
const maxTies = 1000

var tiesPlace = place{"coop.ties", "all"}

// TieKind is what another player is to this one.
type TieKind uint8

// The kinds of tie. One that only a newer build knows is kept, and is neither.
const (
	NoTie TieKind = iota
	Friend
	Blocked
)

// Tie is the player's own word on another player, who need not be there or agree.
type Tie struct {
	Player coop.PlayerKey
	Kind   TieKind
	// Name, which may be empty, is what to call the other in a list. Show it as plain text.
	Name string
}

// ties are sorted by key. A rest, here and in each tie, keeps the bytes that a newer build appended.
type ties struct {
	list []storedTie
	rest []byte
}

type storedTie struct {
	Tie
	rest []byte
}

func (t *ties) find(player coop.PlayerKey) (int, bool) {
	return slices.BinarySearchFunc(t.list, player, func(t storedTie, key coop.PlayerKey) int {
		return bytes.Compare(t.Player[:], key[:])
	})
}

func (t *ties) anyBlocked() bool {
	return slices.ContainsFunc(t.list, func(tie storedTie) bool { return tie.Kind == Blocked })
}

func decodeTies(data []byte) (t ties, err error) {
	if len(data) == 0 {
		return t, nil
	}
	r := wire.Reader{Rest: data}
	for range r.Count() {
		var tie storedTie
		record := wire.Reader{Rest: r.Bytes()}
		record.Fill(tie.Player[:])
		tie.Kind, tie.Name = TieKind(record.Uint()), record.Text()
		tie.rest = record.Rest
		if i, _ := t.find(tie.Player); record.Failed || i != len(t.list) {
			r.Fail()
			break
		}
		t.list = append(t.list, tie)
	}
	t.rest = r.Rest
	if r.Failed {
		return ties{}, fmt.Errorf("%w: its friends and blocks cannot be read", ErrDamaged)
	}
	return t, nil
}

func (t *ties) encode() []byte {
	if len(t.list) == 0 && len(t.rest) == 0 {
		return nil
	}
	data := binary.AppendUvarint(nil, uint64(len(t.list)))
	var record []byte
	for _, tie := range t.list {
		record = binary.AppendUvarint(append(record[:0], tie.Player[:]...), uint64(tie.Kind))
		record = append(wire.Text(record, tie.Name), tie.rest...)
		data = wire.Bytes(data, record)
	}
	return append(data, t.rest...)
}

// retie changes one tie, and returns the edit that saves them all.
func (v *view) retie(tie Tie) []Edit {
	t := &v.ties
	switch i, found := t.find(tie.Player); {
	case found && tie.Kind == NoTie:
		t.list = slices.Delete(t.list, i, i+1)
	case found:
		t.list[i].Tie = tie
	case tie.Kind != NoTie:
		t.list = append(t.list, storedTie{})
		copy(t.list[i+1:], t.list[i:])
		t.list[i] = storedTie{Tie: tie}
	}
	return []Edit{{Section: tiesPlace.section, Name: tiesPlace.name, Op: OpPut, Value: t.encode()}}
}

// SetTie befriends, blocks or forgets a player, in place of any earlier tie. If that changes
// nothing the ticket is that of the last change of a tie, or 0, which is durable.
func (p *Profile) SetTie(tie Tie) (Ticket, error) {
	if tie.Player == (coop.PlayerKey{}) || tie.Player == p.key || tie.Kind > Blocked {
		return 0, invalid("a tie is a friend, a block or none, with the key of another player")
	}
	if tie.Name != "" {
		if err := checkName("name", tie.Name); err != nil {
			return 0, err
		}
	}
	return p.replica.setTie(tie)
}

func (r *replica) setTie(tie Tie) (Ticket, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := &r.view.ties
	i, found := t.find(tie.Player)
	switch {
	case !r.warmLocked():
		return 0, ErrCold
	case found && t.list[i].Tie == tie, !found && tie.Kind == NoTie:
		return r.outbox.lastTie, nil
	case !found && len(t.list) >= maxTies:
		return 0, fmt.Errorf("%w: a player has at most %d ties", ErrFull, maxTies)
	}
	if err := r.outbox.writable(); err != nil {
		return 0, err
	}
	w := &waiting{tie: &tie}
	r.view.replay(w)
	r.outbox.lastTie = r.outbox.push(w)
	return r.outbox.lastTie, nil
}

// Tie returns what a player is to this one.
func (p *Profile) Tie(player coop.PlayerKey) (kind TieKind) {
	p.replica.read("the ties", func(v *view) { kind = v.tie(player) })
	return kind
}

// Ties returns the player's friends and blocks, sorted by key.
func (p *Profile) Ties() (list []Tie) {
	p.replica.read("the ties", func(v *view) {
		for _, tie := range v.ties.list {
			if tie.Kind == Friend || tie.Kind == Blocked {
				list = append(list, tie.Tie)
			}
		}
	})
	return list
}

// Admit is a check for [coop.HostOptions] and [coop.JoinOptions]. It turns away a guest
// whose key is blocked, and everybody while the profile is cold. Once anybody is blocked it
// also turns away a guest without a key, who could be that player. A profile that is cold only
// because a full server takes no new players has no blocks, and admits everybody.
func (p *Profile) Admit(guest coop.Applicant) (err error) {
	warm := p.replica.read("the ties", func(v *view) {
		switch {
		case v.tie(guest.Key) == Blocked:
			err = ErrBlocked
		case guest.Key == coop.PlayerKey{} && v.ties.anyBlocked():
			err = ErrNoKey
		}
	})
	if !warm && !p.replica.isUnknownToStore() {
		return fmt.Errorf("the host is not ready: %w", ErrCold)
	}
	return err
}

// isUnknownToStore reports whether a full server has refused to begin the profile, which
// therefore has no blocks. Such a server still loads every profile that it has.
func (r *replica) isUnknownToStore() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.warmLocked() && errors.Is(r.failure, wire.ErrNoRoom)
}

// Blocks reports whether a player is blocked. With the next two it makes a profile [coop.Ties].
// A client asks often, so none of them counts as a cold read.
func (p *Profile) Blocks(player coop.PlayerKey) bool {
	p.replica.mu.Lock()
	defer p.replica.mu.Unlock()
	return p.replica.view.tie(player) == Blocked
}

// Blocked returns the keys of those who are, sorted.
func (p *Profile) Blocked() []coop.PlayerKey { return p.tied(Blocked) }

// Friends returns those of the friends, sorted.
func (p *Profile) Friends() []coop.PlayerKey { return p.tied(Friend) }

func (p *Profile) tied(kind TieKind) (keys []coop.PlayerKey) {
	p.replica.mu.Lock()
	defer p.replica.mu.Unlock()
	for _, tie := range p.replica.view.ties.list {
		if tie.Kind == kind {
			keys = append(keys, tie.Player)
		}
	}
	return keys
}
