package profile

import (
	"crypto/sha256"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits of a write.
const (
	// MaxName is the most bytes in a key, an item, a section's id or any other name.
	MaxName = 128
	// maxMoves is the most items that one row moves.
	maxMoves = 64
	// MaxValue is the most bytes in an entry.
	MaxValue = 256 << 10
)

// Ticket numbers the writes of one open profile, from 1.
type Ticket uint64

// Write is what a store accepts or refuses as a whole: edits, with or without a row of the
// ledger; or an operation on a crew; or a wipe.
type Write struct {
	Ticket Ticket
	// Row has no key in a write that is not in the ledger.
	Row   Row
	Edits []Edit
	Crew  *CrewOp
	// Wipe empties the entries and the ledger. Only [Import] sends it.
	Wipe bool
}

// RowKey names a row of the ledger after its cause, such as "quest/ferry". A key counts once.
type RowKey string

// Digest stands for a key, in less memory.
type Digest [16]byte

// Digest returns the first half of the key's SHA-256.
func (k RowKey) Digest() Digest {
	var room [MaxName]byte
	sum := sha256.Sum256(append(room[:0], k...))
	return Digest(sum[:])
}

// Item names a currency or a thing that a player can have some of.
type Item string

// Row is a line of the journal. No item is in it twice.
type Row struct {
	Key   RowKey
	Moves []Move
}

// Move changes the balance of an item.
type Move struct {
	Item   Item
	Amount int64
}

// Apply returns the balance after the move, if the verdict is [Applied].
func (m Move) Apply(balance int64) (int64, Verdict) {
	switch {
	case m.Amount > 0 && balance > math.MaxInt64-m.Amount:
		return balance, OverLimit
	case balance+m.Amount < 0:
		return balance, Overdrawn
	}
	return balance + m.Amount, Applied
}

// Verdict is a store's answer to a write. One that refuses is also an error.
type Verdict string

// The verdicts. All but the first two refuse. A game's own store may add others.
const (
	Applied Verdict = "applied"
	// Duplicate says that the journal had the row's key, so the write changed nothing.
	Duplicate Verdict = "duplicate"
	Overdrawn Verdict = "overdrawn"
	OverLimit Verdict = "over a limit"
	Malformed Verdict = "malformed"
	// Outranked says that the actor's rank in the crew does not allow the operation.
	Outranked Verdict = "outranked"
	// NotInCrew says that the actor or the target is not in the crew, or not invited to it.
	NotInCrew Verdict = "not in the crew"
	// InCrew says that the player is in a crew already, or that the crew exists.
	InCrew Verdict = "in a crew already"
)

func (v Verdict) Error() string { return "the store's verdict: " + string(v) }

var verdictErrors = map[Verdict]error{Overdrawn: ErrInsufficient, Malformed: ErrInvalid}

// Is has a store's refusal match the error that the view gives for the same cause.
func (v Verdict) Is(target error) bool {
	return target != nil && target == verdictErrors[v]
}

func (v Verdict) refuses() bool { return v != Applied && v != Duplicate }

// Check returns an [ErrInvalid] for a write that a store must judge [Malformed].
func (w *Write) Check() error {
	edits := w.Row.Key != "" || len(w.Row.Moves) > 0 || len(w.Edits) > 0
	standsAlone := w.Crew != nil || w.Wipe
	both := w.Crew != nil && w.Wipe
	if standsAlone && edits || both {
		return invalid("a wipe or an operation on a crew stands alone")
	}
	if w.Crew != nil {
		return w.Crew.check()
	}
	for i := range w.Edits {
		if err := w.Edits[i].check(); err != nil {
			return err
		}
	}
	if w.Row.Key == "" && len(w.Row.Moves) == 0 {
		return nil
	}
	return w.Row.check()
}

func (r Row) check() error {
	if err := checkName("key", string(r.Key)); err != nil {
		return err
	}
	if len(r.Moves) > maxMoves {
		return invalid("a row moves at most %d items, not %d", maxMoves, len(r.Moves))
	}
	for i, m := range r.Moves {
		if err := checkName("item", string(m.Item)); err != nil {
			return err
		}
		for _, earlier := range r.Moves[:i] {
			if earlier.Item == m.Item {
				return invalid("a row moves %q twice", m.Item)
			}
		}
	}
	return nil
}

func checkName(what, name string) error {
	if name == "" || len(name) > MaxName || !plain(name) {
		return invalid("the %s %.40q is not 1 to %d bytes of text without control characters", what, name, MaxName)
	}
	return nil
}

func plain(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
		}
	}
	return true
}
