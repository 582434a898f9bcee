package protocol

import (
	"bytes"
	"encoding/binary"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/internal/wire"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/signal"
)

// replyMagic begins every frame of the server's. No message about rooms begins so.
const replyMagic = "\xffprofiles"

// The outcomes of a reply.
const (
	succeeded = iota
	refused
	failedForNow
)

// StoreErrors are those that cross the wire as themselves, by their causes.
var StoreErrors = map[signal.Cause]error{
	"inUse": profile.ErrInUse, "superseded": profile.ErrSuperseded, "damaged": profile.ErrDamaged,
	"newer": profile.ErrNewer, "overQuota": profile.ErrFull, "noRoom": kv.ErrNoRoom,
}

// Failure is a reply that has no result.
type Failure struct {
	Cause signal.Cause
	Text  string
	// Temporary says that the same request may work later, with nothing changed.
	Temporary bool
}

func (f *Failure) Error() string { return f.Text }

// Unwrap returns one of StoreErrors, or else a [*signal.Error].
func (f *Failure) Unwrap() error {
	if err, known := StoreErrors[f.Cause]; known {
		return err
	}
	return &signal.Error{Cause: f.Cause, Text: f.Text}
}

// Encode returns the frame.
func (f *Failure) Encode() []byte {
	outcome := byte(refused)
	if f.Temporary {
		outcome = failedForNow
	}
	return wire.Text(wire.Text(append([]byte(replyMagic), outcome), string(f.Cause)), f.Text)
}

// IsReply tells a frame of the service from one about rooms.
func IsReply(frame []byte) bool { return bytes.HasPrefix(frame, []byte(replyMagic)) }

// Reply is the result of a request, in the fields that it has.
type Reply struct {
	// Challenge answers Hello.
	Challenge Challenge
	// Number is the largest frame that the server takes after a Login, the fence after an
	// Acquire, and the bytes after a Room.
	Number   uint64
	Verdicts []profile.Verdict
	Snapshot *profile.Snapshot
}

// Encode returns the frame.
func (r *Reply) Encode() []byte {
	b := append(append([]byte(replyMagic), succeeded), r.Challenge[:]...)
	b = appendCount(binary.AppendUvarint(b, r.Number), r.Verdicts)
	for _, v := range r.Verdicts {
		b = wire.Text(b, string(v))
	}
	if r.Snapshot != nil {
		b = appendSnapshot(b, r.Snapshot)
	}
	return b
}

// ParseReply returns a [*Failure] as its error. The reply shares the frame's memory.
func ParseReply(frame []byte) (reply Reply, err error) {
	if !IsReply(frame) {
		return reply, ErrMalformed
	}
	r := &wire.Reader{Rest: frame[len(replyMagic):]}
	if outcome := r.Byte(); outcome != succeeded {
		failure := &Failure{Cause: signal.Cause(r.Text()), Text: r.Text(), Temporary: outcome == failedForNow}
		if !r.Whole() {
			return reply, ErrMalformed
		}
		return reply, failure
	}
	r.Fill(reply.Challenge[:])
	reply.Number = r.Uint()
	reply.Verdicts = list(r, func() profile.Verdict { return profile.Verdict(r.Text()) })
	if len(r.Rest) > 0 {
		reply.Snapshot = readSnapshot(r)
	}
	return reply, finish(r)
}

func appendCount[T any](b []byte, things []T) []byte {
	return binary.AppendUvarint(b, uint64(len(things)))
}

// maxListed is more than a profile has of anything.
const maxListed = 2_000_000

func list[T any](r *wire.Reader, read func() T) (things []T) {
	for range r.CountTo(maxListed) {
		if r.Failed {
			break
		}
		things = append(things, read())
	}
	return things
}

func appendSnapshot(b []byte, s *profile.Snapshot) []byte {
	b = appendCount(binary.AppendUvarint(b, uint64(s.Judged)), s.Entries)
	for _, e := range s.Entries {
		b = wire.Bytes(wire.Text(wire.Text(b, string(e.Section)), e.Name), e.Value)
	}
	b = appendCount(appendMoves(b, s.Balances), s.Digests)
	for _, digest := range s.Digests {
		b = append(b, digest[:]...)
	}
	b = appendCount(b, s.Journal)
	for _, row := range s.Journal {
		b = appendMoves(wire.Text(b, string(row.Key)), row.Moves)
	}
	b = appendCount(appendCrew(b, s.Crew), s.Invitations)
	for _, crew := range s.Invitations {
		b = appendCrew(b, crew)
	}
	return b
}

func readSnapshot(r *wire.Reader) *profile.Snapshot {
	s := &profile.Snapshot{Judged: profile.Ticket(r.Uint())}
	s.Entries = list(r, func() profile.Entry {
		return profile.Entry{Section: profile.SectionID(r.Text()), Name: r.Text(), Value: r.Bytes()}
	})
	s.Balances = readMoves(r)
	s.Digests = list(r, func() (digest profile.Digest) {
		r.Fill(digest[:])
		return digest
	})
	s.Journal = list(r, func() profile.Row { return profile.Row{Key: profile.RowKey(r.Text()), Moves: readMoves(r)} })
	s.Crew = readCrew(r)
	s.Invitations = list(r, func() profile.Crew { return readCrew(r) })
	return s
}

func appendMoves(b []byte, moves []profile.Move) []byte {
	b = appendCount(b, moves)
	for _, m := range moves {
		b = binary.AppendVarint(wire.Text(b, string(m.Item)), m.Amount)
	}
	return b
}

func readMoves(r *wire.Reader) []profile.Move {
	return list(r, func() profile.Move { return profile.Move{Item: profile.Item(r.Text()), Amount: r.Int()} })
}

func appendCrew(b []byte, c profile.Crew) []byte {
	b = appendCount(wire.Text(append(b, c.ID[:]...), c.Name), c.Roster)
	for _, m := range c.Roster {
		b = append(append(b, m.Player[:]...), byte(m.Rank))
	}
	return b
}

func readCrew(r *wire.Reader) (c profile.Crew) {
	r.Fill(c.ID[:])
	c.Name = r.Text()
	c.Roster = list(r, func() (m profile.CrewMember) {
		r.Fill(m.Player[:])
		m.Rank = profile.CrewRank(r.Byte())
		return m
	})
	return c
}
