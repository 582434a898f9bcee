package room

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

func hubAt(epoch int64) *Hub {
	return NewHub(Config{Rand: rand.NewChaCha8([32]byte{}), Secret: make([]byte, record.MinSecret), Epoch: time.Unix(epoch, 0)})
}

// lastWords keeps the last of what a hub says, all of which must be readable.
type lastWords struct {
	t       testing.TB
	welcome signal.Welcome
	record  []byte
}

func (l *lastWords) Close(ConnID) {}

func (l *lastWords) Send(_ ConnID, frame []byte) {
	m, err := signal.Decode(frame)
	require.NoError(l.t, err)
	switch m := m.(type) {
	case signal.Welcome:
		l.welcome = m
	case signal.Roster:
		l.record = m.Record
	}
}

// fill opens a room of so many members, with every text at its longest.
func fill(t testing.TB, hub *Hub, members int) *lastWords {
	out, long := &lastWords{t: t}, strings.Repeat("x", signal.MaxName)
	hub.Receive(0, 0, signal.Encode(signal.Create{
		Version: signal.Version, Name: long, Pick: long, GraceSeconds: 60, Migrate: true,
		Password: long, GameVersion: long, Listing: signal.Listing{Public: true, Info: make([]byte, signal.MaxInfo)},
	}), out)
	for conn := range ConnID(members - 1) {
		hub.Receive(0, conn+1, signal.Encode(signal.Join{Version: signal.Version, Code: out.welcome.Code, Name: long, Pick: long, Password: long}), out)
	}
	require.EqualValues(t, members, out.welcome.Self)
	return out
}

func TestTheLargestRecordHasRoomToSpare(t *testing.T) {
	require.Less(t, len(fill(t, hubAt(1), signal.MaxMembers).record), signal.MaxRecord/2)
}

func TestARecordHasRoomForSubjectsAndAttributes(t *testing.T) {
	hub := hubAt(1)
	full := len(fill(t, hub, signal.MaxMembers).record)
	r := hub.conns[0]
	r.orders.Listing.Attributes = signal.Attributes{}
	for i := range signal.MaxAttributes {
		r.orders.Listing.Attributes[strings.Repeat(string(rune('a'+i)), signal.MaxAttributeName)] = strings.Repeat("x", signal.MaxAttributeValue)
	}
	for _, s := range r.seats {
		s.Subject = signal.Subject(strings.Repeat("x", signal.MaxSubject))
	}
	require.Less(t, len(hub.signer.Sign(r.record(), hub.stamp()))-full, signal.MaxRecord*3/16)
}

func TestARecordHasRoomForItsKicks(t *testing.T) {
	hub := hubAt(1)
	out := fill(t, hub, signal.MaxMembers)
	full := len(out.record)
	r := hub.conns[0]
	for id := range signal.MemberID(2 * record.MaxKicks) {
		r.kicks = r.kicks.With(record.Kick{Member: 1<<31 + id, At: r.orders.At, Cause: signal.Removed, Detail: signal.Cause(strings.Repeat("x", 32)), Text: strings.Repeat("x", signal.MaxText)})
	}
	require.Less(t, len(hub.signer.Sign(r.record(), hub.stamp()))-full, signal.MaxRecord/8)
}

// FuzzRecord seals its input too, or it would never get past the seal.
func FuzzRecord(f *testing.F) {
	seat := fill(f, hubAt(1), 2)
	f.Add(seat.record[:len(seat.record)-len(signal.MAC{})])
	f.Fuzz(func(t *testing.T, body []byte) {
		hub, out := hubAt(2), &lastWords{t: t}
		for conn, signed := range [][]byte{body, hub.signer.Seal(slices.Clone(body)), seat.record} {
			join := signal.Join{Version: signal.Version, Code: seat.welcome.Code, Token: seat.welcome.Token, Claim: 1, Record: signed}
			hub.Receive(0, ConnID(conn), signal.Encode(join), out)
			if rooms, _ := hub.Counts(); conn == 0 && !slices.Equal(body, seat.record) {
				require.Zero(t, rooms, "a record without a seal was believed")
			}
		}
		hub.Tick(2*time.Hour, out)
		_, connected := hub.Counts()
		require.LessOrEqual(t, connected, 1, "a seat has two connections")
	})
}

func BenchmarkSigningARoomOfFour(b *testing.B) {
	hub := hubAt(1)
	fill(b, hub, 4)
	for b.Loop() {
		hub.signer.Sign(hub.conns[0].record(), hub.stamp())
	}
}
