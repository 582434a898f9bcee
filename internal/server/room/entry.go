package room

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// retryWait is how long a newcomer whose Welcome was lost may go on trying.
const retryWait = 20 * time.Second

// entry is the Join by which a program took its seat. Until the program has had a
// Welcome, the Join's nonce stands in for the token and the claim that it lacks.
type entry struct {
	digest  nonceDigest
	attempt uint32
	// pending says that the program has yet to answer a Welcome, and tokenless that it
	// cannot come back later without one.
	pending, tokenless bool
}

// nonceDigest is keyed, since every member can read it in a record. Zero is none.
type nonceDigest uint64

// pendingEntry is what a record keeps of an entry.
type pendingEntry struct {
	_      struct{} `cbor:",toarray"`
	Member signal.MemberID
	Digest nonceDigest
}

func (t turn) entryOf(r *room, join signal.Join) entry {
	if join.Nonce == (signal.Nonce{}) {
		return entry{}
	}
	digest := t.signer.seal(forEntry, join.Nonce[:], string(r.id[:]))
	return entry{digest: nonceDigest(binary.BigEndian.Uint64(digest[:])), attempt: join.Attempt, pending: true, tokenless: join.Token == ""}
}

// retried returns the seat that an earlier attempt of the same program took, or nil.
func (t turn) retried(r *room, join signal.Join) *member {
	digest := t.entryOf(r, join).digest
	return r.find(func(m *member) bool { return digest != 0 && m.entry.digest == digest })
}

// retry gives a program its seat again. An attempt that it has given up may still come late.
func (t turn) retry(r *room, m *member, from ConnID, join signal.Join) error {
	if !m.entry.pending || join.Attempt <= m.entry.attempt {
		return &signal.Error{Cause: signal.Replaced}
	}
	m.entry.attempt = join.Attempt
	t.reattend(r, m, from)
	return nil
}

// graceFor does not keep a seat long for a program that may never have heard of it.
func (r *room) graceFor(m *member) time.Duration {
	if m.entry.pending && m.entry.tokenless {
		return min(r.Grace, retryWait)
	}
	return r.Grace
}

func (r *room) pendingEntries() (entries []pendingEntry) {
	for _, m := range r.members {
		if m.entry.pending {
			entries = append(entries, pendingEntry{Member: m.ID, Digest: m.entry.digest})
		}
	}
	return entries
}

// mergeEntries lets programs go on trying after a restart. One that got a new seat before
// any record told of its first one loses the first.
func (r *room) mergeEntries(rec *record) {
	for _, e := range rec.Entries {
		m := r.byID(e.Member)
		if m == nil || m.connected() || m.entry.digest != 0 {
			continue
		}
		sameProgram := func(line signal.Member) bool { return line.ID == m.ID && line.Claim == m.Claim }
		if r.has(func(other *member) bool { return other.entry.digest == e.Digest }) {
			r.remove(m)
		} else if slices.ContainsFunc(rec.Members, sameProgram) {
			m.entry = entry{digest: e.Digest, pending: true}
		}
	}
}
