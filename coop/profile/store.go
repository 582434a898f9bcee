package profile

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"io"

	"github.com/coopkit/coopkit/coop"
)

// Store keeps the profiles of any number of players. Its methods are called from several
// goroutines, and return soon after ctx ends. Any call may fail after it took effect, and
// is then made again. Package profiletest has the contract as a suite.
type Store interface {
	// Acquire gives a writer the player's lease, under a higher fence than any before.
	// While another writer lives and holds it, the error is [ErrInUse], unless takeOver is
	// set. A writer that holds the lease gets the same one again.
	Acquire(ctx context.Context, player coop.PlayerKey, writer WriterID, takeOver bool) (Lease, error)
	// Load returns the player's profile, which is empty if there is none, with its journal
	// only if asked. A lease without a fence may read; a stale one gets [ErrSuperseded].
	Load(ctx context.Context, lease Lease, journal bool) (Snapshot, error)
	// Apply judges writes in order, and returns once those that it accepts are durable. It
	// commits all of them or none, and none under a stale lease, which gets [ErrSuperseded].
	// A write whose ticket the writer has sent before, under any fence, changes nothing and
	// gets the verdict that it got then. A batch begins at the writer's oldest unsettled
	// write, so a store may forget earlier verdicts.
	Apply(ctx context.Context, lease Lease, writes []Write) ([]Verdict, error)
	// Release says that the writer is gone for good, and frees the lease if it holds it.
	// The fence is not looked at.
	Release(ctx context.Context, lease Lease) error
}

// Keeper is a [Store] on the player's own machine, which also keeps its owner's secret.
type Keeper interface {
	// SwapSecret keeps next if it now keeps old, and returns what it keeps afterwards.
	// Zero stands for none.
	SwapSecret(ctx context.Context, old, next Secret) (Secret, error)
}

// WriterID tells one opening of a profile from every other.
type WriterID [16]byte

// Fence rises each time that a profile's lease changes hands. The first is 1.
type Fence uint64

// Lease is a writer's right to change a player's profile.
type Lease struct {
	Player coop.PlayerKey
	Writer WriterID
	Fence  Fence
}

// Snapshot is a profile as a store has it.
type Snapshot struct {
	// Entries are sorted by section and name, and Balances by item. None is empty or zero.
	Entries  []Entry
	Balances []Move
	// Digests has the digest of every key in the journal, and Journal its rows, oldest first.
	Digests []Digest
	Journal []Row
	// Crew has no ID if the player is in none. Invitations are crews without their rosters.
	Crew        Crew
	Invitations []Crew
	// Judged is the highest ticket that the store has judged of the lease's writer.
	Judged Ticket
}

// Secret is the seed of a player's Ed25519 key. Whoever has it can pass for the player.
type Secret [ed25519.SeedSize]byte

// NewSecret draws the secret of a new player.
func NewSecret() (s Secret) {
	_, _ = rand.Read(s[:]) // it never fails
	return s
}

// Key returns the public half.
func (s Secret) Key() coop.PlayerKey {
	return coop.PlayerKey(ed25519.NewKeyFromSeed(s[:])[ed25519.SeedSize:])
}

// Format keeps the secret out of logs.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "(secret)") }

// MarshalJSON fails, so that a JSON log shows no secret, and a file that was meant to keep
// one does not silently lack it. To store a secret, take its bytes.
func (Secret) MarshalJSON() ([]byte, error) {
	return nil, errors.New("a secret is not written as JSON: take its bytes")
}

func newWriter() (w WriterID) {
	_, _ = rand.Read(w[:]) // it never fails
	return w
}
