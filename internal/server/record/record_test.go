package record

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/coopkit/coopkit/internal/seeded"
	"github.com/coopkit/coopkit/signal"
)

func signerOf(secret string) *Signer { return NewSigner([]byte(secret), 7) }

func roomOfTwo() *Record {
	return &Record{ID: RoomID{1}, Host: 1, Members: []signal.Member{{ID: 1}, {ID: 2}}, Given: IDSet{}.With(1).With(2)}
}

func TestOnlyAWholeRecordOfItsRoomIsReadAndOnlyUntilItExpires(t *testing.T) {
	s, rec := signerOf("a"), roomOfTwo()
	signed := s.Sign(rec, 100)
	assert.Equal(t, rec, signerOf("a").Read(rec.ID, signed, Stamp(100).Add(Life)-1))
	assert.Nil(t, s.Read(rec.ID, signed, Stamp(100).Add(Life)))
	assert.Nil(t, s.Read(RoomID{2}, signed, 100))
	assert.Nil(t, signerOf("b").Read(rec.ID, signed, 100))
	for i := range signed {
		changed := slices.Clone(signed)
		changed[i] ^= 1
		assert.Nil(t, s.Read(rec.ID, changed, 100))
		assert.Nil(t, s.Read(rec.ID, signed[:i], 100))
	}
}

func TestARecordThatWouldBreakARoomIsNotRead(t *testing.T) {
	for name, spoil := range map[string]func(*Record){
		"a host that is not first": func(rec *Record) { rec.Host = 2 },
		"an id never given":        func(rec *Record) { rec.Members[1].ID = 3 },
		"a negative grace":         func(rec *Record) { rec.Charter.Grace = -time.Second },
		"a search with no teams":   func(rec *Record) { rec.Party.Search.Serial = 1 },
	} {
		s, rec := signerOf("a"), roomOfTwo()
		spoil(rec)
		assert.Nil(t, s.Read(rec.ID, s.Sign(rec, 0), 0), name)
	}
}

func TestTheTextOfAKickStaysOutOfTheRecord(t *testing.T) {
	rec := roomOfTwo()
	rec.Kicks = Kicks{}.With(Kick{Member: 3, Cause: signal.Removed, Text: "in private"})
	assert.Equal(t, "in private", rec.Kicks.Refusal(3).Text)
	assert.NotContains(t, string(signerOf("a").Sign(rec, 0)), "private")
}

func TestATokenNamesItsSeatOnlyUnderItsKey(t *testing.T) {
	s, key := signerOf("a"), Key{"g", "ABC234"}
	token := s.Token(key, RoomID{1}, 2)
	room, member, valid := s.ReadToken(key, token)
	assert.Equal(t, []any{RoomID{1}, signal.MemberID(2), true}, []any{room, member, valid})
	for _, other := range []Key{{"h", "ABC234"}, {"g", "ABC235"}, {"gA", "BC234"}} {
		_, _, valid = s.ReadToken(other, token)
		assert.False(t, valid, other)
	}
	for _, bad := range []signal.Token{"", token[1:], token + "AAAA", signerOf("b").Token(key, RoomID{1}, 2)} {
		_, _, valid = s.ReadToken(key, bad)
		assert.False(t, valid, bad)
	}
}

func TestAnIDSetNeverForgets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var set IDSet
		ids := rapid.SliceOf(rapid.Uint32Range(1, 200)).Draw(t, "ids")
		for _, id := range ids {
			set = set.With(signal.MemberID(id))
		}
		require.True(t, set.sound())
		for id := range uint32(202) {
			if given := slices.Contains(ids, id); given || len(ids) <= maxSpans {
				require.Equal(t, given, set.Has(signal.MemberID(id)))
			}
		}
	})
}
