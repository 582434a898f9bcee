package lobby_test

import (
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
	"github.com/coopkit/coopkit/internal/lobby"
	_ "github.com/coopkit/coopkit/internal/seeded"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

func largestPlan() lobby.Plan {
	text := strings.Repeat("x", 64)
	seat := lobby.Seat{Member: math.MaxUint32, Claim: math.MaxUint32, Name: text, Pick: text, Loadout: make([]byte, lobby.MaxLoadout)}
	return lobby.Plan{
		Run: math.MaxUint32, DurableID: math.MaxUint64, Seed: math.MaxUint64, Settings: make([]byte, lobby.MaxSettings),
		Fingerprint: lobby.Fingerprint{Game: text, Version: text, StepRate: 240, HashInterval: 1 << 20, InputSizes: [3]int{999, 999, 999}},
		Seats:       slices.Repeat([]lobby.Seat{seat}, rules.MaxSlots),
	}
}

func messages() []lobby.Message {
	return []lobby.Message{
		lobby.Hello{Fingerprint: lobby.Fingerprint{Game: "g"}, Loadout: []byte{1}},
		lobby.Status{MaxPlayers: 4, Bots: 1, CanStart: true, Linked: []lobby.Linked{{ID: 1, Compatible: true}}},
		lobby.Plan{Run: 1, DurableID: 1, Seats: []lobby.Seat{{Member: 1, Name: "n"}, {Bot: true}}},
		lobby.Verdict{Run: 1, Accepted: true},
		lobby.Beat{},
		lobby.Pull{Position: lobby.Position{Run: 1, Step: 9}},
		lobby.Part{Total: 2, Data: []byte{1}},
		lobby.Note{Data: make([]byte, lobby.MaxNote)},
		lobby.Refit{Loadout: []byte{1}},
		lobby.Hello{Key: lobby.Key{1}, DurableID: 2, Keys: map[lobby.MemberID]lobby.Key{3: {4}}},
		lobby.Challenge{Nonce: [32]byte{1}},
		lobby.Proof{Signature: make([]byte, 64)},
		lobby.Keys{Members: map[lobby.MemberID]lobby.Key{1: {2}, 3: {4}}},
		lobby.Ending{Run: 1, ID: 2, Digest: 3, Term: 4},
		lobby.Hello{Finished: signal.Ending{Run: 1, ID: 2}, Odd: 4},
		lobby.Vouch{Nonce: [16]byte{1}, MAC: [16]byte{2}},
	}
}

func TestMessagesComeBackAndFitALink(t *testing.T) {
	for _, m := range append(messages(), largestPlan()) {
		data := lobby.Encode(m)
		assert.True(t, lobby.Owns(data))
		assert.LessOrEqual(t, len(data), coop.MaxMessage)
		back, err := lobby.Decode(data)
		require.NoError(t, err)
		assert.Equal(t, m, back)
	}
}

func TestMessagesPastTheLimitsAreRefused(t *testing.T) {
	crowded := largestPlan()
	crowded.Seats = append(crowded.Seats, lobby.Seat{})
	for _, m := range []lobby.Message{
		lobby.Hello{Loadout: make([]byte, lobby.MaxLoadout+1)},
		lobby.Plan{},
		lobby.Plan{DurableID: 1, Seats: []lobby.Seat{{Bot: true}}},
		lobby.Plan{Seats: []lobby.Seat{{Member: 1}}},
		lobby.Plan{DurableID: 1, Seats: []lobby.Seat{{Pick: strings.Repeat("x", 65)}}},
		crowded,
		lobby.Ending{Run: 1},
	} {
		_, err := lobby.Decode(lobby.Encode(m))
		assert.ErrorContains(t, err, "unreadable lobby message")
	}
	_, err := lobby.Decode([]byte{0x00, 0xa0})
	assert.ErrorIs(t, err, lobby.ErrUnknownKind)
}

func decodesStably(t require.TestingT, data []byte) {
	m, err := lobby.Decode(data)
	if err != nil {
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
	place := lobby.Position{Run: 1, Term: 2, Step: 3, Digest: 4}
	mark := lobby.Fingerprint{
		Protocol: 1, Game: "g", Version: "v", StepRate: 2, InputDelay: 3, HashInterval: 4, InputSizes: [3]int{5, 6, 7},
		Content: content.Hash{8}, Netcode: rules.Resilient, Match: content.Hash{9},
	}
	released := []lobby.Message{
		lobby.Hello{Fingerprint: mark, Loadout: []byte{1}, Position: place, Settings: []byte{2}, Match: content.Hash{3}, Key: lobby.Key{4}, DurableID: 5, Keys: map[lobby.MemberID]lobby.Key{6: {7}}},
		lobby.Status{MaxPlayers: 4, Bots: 1, CanStart: true, Linked: []lobby.Linked{{ID: 2, Compatible: true, Progress: lobby.Progress{Permille: 1, Ready: true}}}, Settings: []byte{3}, Loading: true},
		lobby.Plan{Run: 1, DurableID: 2, Seed: 3, Settings: []byte{4}, Fingerprint: mark, Term: 5, Running: true, Seats: []lobby.Seat{
			{Member: 1, Name: "n", Pick: "p", Loadout: []byte{2}, Claim: 3, Team: 4}, {Bot: true},
		}},
		lobby.Verdict{Run: 1, Accepted: true}, lobby.Beat{}, lobby.Pull{Position: place},
		lobby.Part{Total: 3, Offset: 2, Data: []byte{1}, Inquiry: true}, lobby.Progress{Permille: 1, Ready: true},
		lobby.Note{Data: []byte{1}}, lobby.Refit{Loadout: []byte{1}},
		lobby.Challenge{Nonce: [32]byte{1}}, lobby.Proof{Signature: []byte{1}}, lobby.Keys{Members: map[lobby.MemberID]lobby.Key{1: {2}}},
		lobby.Status{Dismissal: []byte{1}},
	}
	stored := golden.Messages(t, "testdata/protocol1.hex", func() (all [][]byte) {
		for _, m := range released {
			all = append(all, lobby.Encode(m))
		}
		return all
	})
	require.Len(t, stored, len(released))
	for i, data := range stored {
		m, err := lobby.Decode(data)
		require.NoError(t, err)
		assert.Equal(t, released[i], m)
		assert.Equal(t, data, lobby.Encode(m))
	}
}
