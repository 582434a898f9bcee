package lobby_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/golden"
	_ "github.com/coopkit/coopkit/internal/seeded"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

func largestPlan() lobby.Plan {
	text := strings.Repeat("x", 64)
	seat := lockstep.Seat{Peer: math.MaxUint32, Claim: math.MaxUint32, Name: text, Pick: text, Loadout: make([]byte, lobby.MaxLoadout)}
	return lobby.Plan{
		Run: math.MaxUint32, ID: math.MaxUint64, Seed: math.MaxUint64, Settings: make([]byte, lobby.MaxSettings),
		Fingerprint: lobby.Fingerprint{Game: text, Version: text, StepRate: 240, HashInterval: 1 << 20, InputSizes: [3]int{999, 999, 999}},
		Seats:       slices.Repeat([]lockstep.Seat{seat}, rules.MaxSlots),
	}
}

func messages() []lobby.Message {
	return []lobby.Message{
		lobby.Hello{Fingerprint: lobby.Fingerprint{Game: "g"}, Loadout: []byte{1}},
		lobby.Status{MaxPlayers: 4, Bots: 1, CanStart: true, Linked: []lobby.Linked{{ID: 1, Compatible: true}}},
		lobby.Plan{Run: 1, ID: 1, Seats: []lockstep.Seat{{Peer: 1, Name: "n"}, {Bot: true}}},
		lobby.Verdict{Run: 1, Accepted: true},
		lobby.LoadoutChange{Loadout: []byte{1}},
		lobby.Hello{Key: lobby.Key{1}, RunID: 2, Keys: map[lobby.MemberID]lobby.Key{3: {4}}},
		lobby.Challenge{Nonce: [32]byte{1}},
		lobby.Proof{Signature: make([]byte, 64)},
		lobby.Keys{Members: map[lobby.MemberID]lobby.Key{1: {2}, 3: {4}}},
		lobby.Hello{Finished: signal.Ending{Run: 1, ID: 2}, Odd: 4},
		lobby.Hello{Couch: lobby.Couch{{Name: "n", Pick: "p"}}, SitsOut: true, Fetches: true},
		lobby.Status{Linked: []lobby.Linked{{ID: 1, SitsOut: true}}, Couches: map[lobby.MemberID]lobby.Couch{1: {{Name: "n"}}}, Closed: true},
		lobby.CouchChange{Couch: lobby.Couch{{Name: "n", Pick: "p"}}},
		lobby.SitOut{Out: true},
		lobby.Progress{Permille: 1, Stage: "s"},
		lobby.Preview{Plan: lobby.Plan{Seed: 1, Seats: []lockstep.Seat{{Peer: 1}, {Peer: 1, LocalIndex: 1}}}},
	}
}

func TestMessagesComeBackAndFitALink(t *testing.T) {
	for _, m := range append(messages(), largestPlan(), lobby.Preview{Plan: largestPlan()}) {
		data := lobby.Encode(m)
		assert.NotEqual(t, wire.KindLockstep, wire.KindOf(data))
		assert.LessOrEqual(t, len(data), coop.MaxMessage)
		back, err := lobby.Decode(data)
		require.NoError(t, err)
		assert.Equal(t, m, back)
	}
}

func TestMessagesPastTheLimitsAreRefused(t *testing.T) {
	crowded := largestPlan()
	crowded.Seats = append(crowded.Seats, lockstep.Seat{})
	for _, m := range []lobby.Message{
		lobby.Hello{Loadout: make([]byte, lobby.MaxLoadout+1)},
		lobby.Plan{},
		lobby.Plan{ID: 1, Seats: []lockstep.Seat{{Bot: true}}},
		lobby.Plan{Seats: []lockstep.Seat{{Peer: 1}}},
		lobby.Plan{ID: 1, Seats: []lockstep.Seat{{Pick: strings.Repeat("x", 65)}}},
		crowded,
		lobby.Preview{Plan: crowded},
		lobby.Plan{ID: 1, Seats: []lockstep.Seat{{Peer: 1, LocalIndex: rules.MaxLocalPlayers}}},
		lobby.Hello{Couch: make(lobby.Couch, rules.MaxLocalPlayers)},
		lobby.CouchChange{Couch: lobby.Couch{{Name: strings.Repeat("x", 65)}}},
		lobby.Status{Couches: map[lobby.MemberID]lobby.Couch{1: make(lobby.Couch, rules.MaxLocalPlayers)}},
	} {
		_, err := lobby.Decode(lobby.Encode(m))
		assert.ErrorContains(t, err, "unreadable message")
	}
	later, err := lobby.Decode([]byte{0x7f, 0xa0})
	assert.NoError(t, err)
	assert.Nil(t, later)
}

func decodesStably(t require.TestingT, data []byte) {
	m, err := lobby.Decode(data)
	if err != nil || m == nil {
		return
	}
	again, err := lobby.Decode(lobby.Encode(m))
	require.NoError(t, err)
	require.Equal(t, lobby.Encode(m), lobby.Encode(again))
}

func TestBentMessages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := lobby.Encode(rapid.SampledFrom(messages()).Draw(t, "message"))
		data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		decodesStably(t, data)
	})
}

func FuzzDecode(f *testing.F) {
	for _, m := range messages() {
		f.Add(lobby.Encode(m))
	}
	f.Fuzz(func(t *testing.T, data []byte) { decodesStably(t, data) })
}

func TestMessagesOfProtocol1AreRead(t *testing.T) {
	place := lockstep.Position{Run: 1, Term: 2, Step: 3, Digest: 4}
	mark := lobby.Fingerprint{
		Protocol: 1, Game: "g", Version: "v", StepRate: 2, InputDelay: 3, HashInterval: 4, InputSizes: [3]int{5, 6, 7},
		Content: content.Hash{8}, Netcode: rules.Resilient, Match: content.Hash{9},
	}
	released := []any{
		lobby.Hello{Fingerprint: mark, Loadout: []byte{1}, Position: place, Settings: []byte{2}, Match: content.Hash{3}, Key: lobby.Key{4}, RunID: 5, Keys: map[lobby.MemberID]lobby.Key{6: {7}}},
		lobby.Status{MaxPlayers: 4, Bots: 1, CanStart: true, Linked: []lobby.Linked{{ID: 2, Compatible: true, Progress: lobby.Progress{Permille: 1, Ready: true}}}, Settings: []byte{3}, Loading: true},
		lobby.Plan{Run: 1, ID: 2, Seed: 3, Settings: []byte{4}, Fingerprint: mark, Term: 5, Running: true, Seats: []lockstep.Seat{
			{Peer: 1, Name: "n", Pick: "p", Loadout: []byte{2}, Claim: 3, Team: 4}, {Bot: true},
		}},
		lobby.Verdict{Run: 1, Accepted: true}, wire.Heartbeat{}, wire.Pull{Position: place},
		wire.Chunk{Total: 3, Offset: 2, Data: []byte{1}, Desync: true}, lobby.Progress{Permille: 1, Ready: true},
		wire.Note{Data: []byte{1}}, lobby.LoadoutChange{Loadout: []byte{1}},
		lobby.Challenge{Nonce: [32]byte{1}}, lobby.Proof{Signature: []byte{1}}, lobby.Keys{Members: map[lobby.MemberID]lobby.Key{1: {2}}},
		lobby.Status{Removal: []byte{1}},
	}
	encode := func(m any) []byte {
		if own, ok := m.(lobby.Message); ok {
			return lobby.Encode(own)
		}
		return wire.Encode(m.(wire.Message))
	}
	stored := golden.Messages(t, "testdata/protocol1.hex", func() (all [][]byte) {
		for _, m := range released {
			all = append(all, encode(m))
		}
		return all
	})
	require.Len(t, stored, len(released))
	for i, data := range stored {
		own, ownErr := lobby.Decode(data)
		other, otherErr := wire.Decode(data)
		require.NoError(t, errors.Join(ownErr, otherErr))
		assert.ElementsMatch(t, []any{released[i], nil}, []any{own, other})
		assert.Equal(t, data, encode(released[i]))
	}
}
