package signal

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// standard pins the bytes on the wire: a change here breaks released clients.
var standard = []struct {
	message Message
	frame   string
}{
	{Create{Version: 1, Game: "g", Name: "n", Pick: "p"}, "01 01 a3 016167 02616e 036170"},
	{Join{Version: 1, Game: "g", Code: "ABC234"}, "02 01 a2 016167 0466414243323334"},
	{Choose{Pick: "p"}, "03 a1 016170"},
	{Start{}, "04 a0"},
	{Dismiss{Member: 2, Cause: Removed, Text: "t"}, "05 a3 0102 026772656d6f766564 036174"},
	{Pong{}, "06 a0"},
	{Relay{Peer: 1, Data: []byte{0xff}}, "07 a2 0101 0241ff"},
	{Welcome{Code: "ABC234", Self: 2}, "08 a2 0166414243323334 0202"},
	{Roster{Host: 1, Members: []Member{{ID: 1, Name: "n", Pick: "p"}}, Started: true}, "09 a3 0101 0281a3010102616e036170 03f5"},
	{Ping{}, "0a a0"},
	{Error{Cause: Full, Text: "t"}, "0b a2 016466756c6c 026174"},
	{Dismiss{Member: 2, Cause: Removed, Detail: Kicked}, "05 a3 0102 026772656d6f766564 04666b69636b6564"},
	{Error{Cause: Removed, Detail: Kicked}, "0b a2 016772656d6f766564 03666b69636b6564"},
	{Create{Version: 1, GraceSeconds: 120, Migrate: true, LateJoin: true}, "01 01 a3 051878 06f5 07f5"},
	{Join{Version: 1, Token: "t", Claim: 2, Spectate: true}, "02 01 a3 056174 0602 07f5"},
	{Welcome{Code: "ABC234", Self: 2, Token: "t", Claim: 1}, "08 a4 0166414243323334 0202 036174 0401"},
	{
		Roster{Members: []Member{{ID: 1, Ready: true, Away: true, Spectator: true, Claim: 2}}, Term: 3, Locked: true},
		"09 a4 0100 0281a5010104f505f506f50702 0403 05f5",
	},
	{Leave{Keep: true}, "0c a1 01f5"},
	{SetReady{Ready: true}, "0d a1 01f5"},
	{Lock{Locked: true}, "0e a1 01f5"},
	{Reopen{}, "0f a0"},
	{Report{Term: 2, Hears: true, Able: true}, "10 a3 0102 02f5 03f5"},
	{Alive{}, "11 a0"},
	{Probe{}, "12 a0"},
	{ICE{URLs: []string{"turn:h"}, Username: "u", Credential: "c"}, "13 a3 0181667475726e3a68 026175 036163"},
	{Create{Version: 1, Password: "p", Listing: Listing{Public: true}, GameVersion: "v", MaxPlayers: 4}, "01 01 a4 086170 09a101f5 0a6176 0b04"},
	{Join{Version: 1, Password: "p", Record: []byte{0xff}}, "02 01 a2 086170 0941ff"},
	{Roster{Members: []Member{{ID: 1}}, Listing: Listing{Info: []byte{1}}, Record: []byte{0xff}}, "09 a4 0100 0281a10101 06a1024101 0741ff"},
	{Listing{Public: true, Info: []byte{1}}, "15 a2 01f5 024101"},
	{List{Version: 1, Game: "g", GameVersion: "v", From: 7}, "16 01 a3 016167 026176 0307"},
	{
		Page{Rooms: []PublicRoom{{Code: "ABC234", Host: "n", Info: []byte{1}, Players: 2, MaxPlayers: 4, HasPassword: true, Started: true}}, Next: 7},
		"17 a2 0181a7 0166414243323334 02616e 034101 0402 0504 06f5 07f5 0207",
	},
	{
		Search{Serial: 1, Fingerprint: []byte{0xff}, Region: "r", Skill: 7, Playlist: Playlist{
			Name: "n", Players: 4, Teams: 2, PatienceMs: 5, MinPlayers: 1, Bots: true, TimeoutMs: 9, SkillWindow: 3, SkillGrowth: 2, Settings: []byte{1}, ManualStart: true,
		}},
		"1818 a5 0101 0241ff 036172 04ab 01616e 0204 0302 0405 0501 06f5 0709 0803 0902 0a4101 0bf5 0507",
	},
	{Cancel{Serial: 1}, "1819 a1 0101"},
	{Progress{Serial: 1, WaitedMs: 2, Found: 3}, "181a a3 0101 0202 0303"},
	{Found{Code: "ABC234", Token: "t", Record: []byte{1}, Playlist: "n", Team: 1, Running: true}, "181b a6 0166414243323334 026174 034101 04616e 0501 06f5"},
	{Return{Token: "t"}, "181c a1 016174"},
	{Setup{Data: []byte{1}}, "1820 a1 014101"},
	{Ending{Run: 1, ID: 2, Digest: 3, Term: 4}, "181d a4 0101 0202 0303 0404"},
	{Finale{Run: 1, Data: []byte{2}}, "1821 a2 0101 024102"},
	{Roster{Members: []Member{{ID: 1}}, Setup: Setup{Data: []byte{1}}, Ending: Ending{Run: 2}}, "09 a4 0100 0281a10101 0aa1014101 0ba10102"},
	{Welcome{Code: "ABC234", Self: 2, Restored: 3}, "08 a3 0166414243323334 0202 0603"},
	{
		Roster{
			Members: []Member{{ID: 1, Team: 1, Expected: true, Playing: true}},
			Search:  SearchState{Serial: 1, Playlist: "n", Players: 2, Outcome: OutcomeFound, Cause: Full},
			Match:   &Match{Playlist: Playlist{Players: 2, Teams: 1, MinPlayers: 1, TimeoutMs: 9}, Seed: 7},
		},
		"09 a4 0100 0281a40101080109f50af5 08a5010102616e0302 0465666f756e64 056466756c6c 09a2 01a40202030105010709 0207",
	},
	{Create{Version: 1, Vouches: true, WantsNames: true}, "01 01 a2 0cf5 0df5"},
	{Join{Version: 1, Stored: true, Nonce: Nonce{1}, Attempt: 2, Vouches: true, WantsNames: true}, "02 01 a5 0af5 0b5001000000000000000000000000000000 0c02 0ef5 0ff5"},
	{Join{Version: 1, Forfeit: Token("t").Forfeit()}, "02 01 a1 0d50c314a85ec154be9e12fd0c2857d5d1df"},
	{Roster{Members: []Member{{ID: 1, Vouches: true}}, LastKick: 7}, "09 a3 0100 0281a201010bf5 0c07"},
	{Error{Cause: Full, Dismissal: Removed}, "0b a2 016466756c6c 046772656d6f766564"},
	{Names{Names: []string{"h:1"}}, "181f a1 018163683a31"},
	{Node{Name: "n", PingMs: 7}, "1822 a2 01616e 0207"},
	{NodeCheck{Name: "n", Gone: true}, "1823 a2 01616e 02f5"},
	{Probe{Nonce: Nonce{1}}, "12 a1 015001000000000000000000000000000000"},
	{Vouch{Nonce: Nonce{1}, MAC: Token("t").Vouch(Nonce{1})}, "181e a2 015001000000000000000000000000000000 0250734d74661d4c581154575a81af782516"},
	{SetCouch{Couch: 2}, "1824 a1 0102"},
	{Skip{Serial: 1}, "1826 a1 0101"},
	{Rename{Name: "n"}, "1827 a1 01616e"},
	{Listing{Attributes: Attributes{"m": "x", "a": "y"}}, "15 a1 03a2 61616179 616d6178"},
	{List{Version: 1, Filter: &Filter{Attributes: Attributes{"a": "y"}, FreeSlots: 2, NoPassword: true, NotStarted: true}}, "16 01 a1 05a4 01a161616179 0202 03f5 04f5"},
	{SignIn{Credential: "c"}, "1828 a1 016163"},
	{SignedIn{Refusal: Full, LeftSeconds: 2}, "1829 a2 016466756c6c 0202"},
	{Notice{Text: "t"}, "182a a1 016174"},
	{Roster{Members: []Member{{ID: 1, Subject: "s"}}}, "09 a2 0100 0281a201010e6173"},
	{Start{Over: true}, "04 a1 01f5"},
	{Report{SitsOut: true}, "10 a1 04f5"},
	{Roster{Members: []Member{{ID: 1, Couch: 2}}}, "09 a2 0100 0281a201010d02"},
	{
		Ties{Key: [32]byte{1}, Blocked: NewTags([]Tag{3, 2, 3}), Friends: NewTags([]Tag{4}), Server: "s", Proof: []byte{5}},
		"1825 a5 01" + keyOne + "0250 0000000000000002 0000000000000003 0348 0000000000000004 046173 054105",
	},
	{Create{Version: 1, Couch: 2, Ties: &Ties{Key: [32]byte{1}}}, "01 01 a2 1002 11a101" + keyOne},
	{Join{Version: 1, Couch: 2, Ties: &Ties{Key: [32]byte{1}}}, "02 01 a2 1002 11a101" + keyOne},
	{List{Version: 1, Ties: &Ties{Key: [32]byte{1}}}, "16 01 a1 04a101" + keyOne},
	{Page{Rooms: []PublicRoom{{Code: "ABC234", Friends: [][32]byte{{1}}}}}, "17 a1 0181a2 0166414243323334 0881" + keyOne},
}

const keyOne = "5820 0100000000000000000000000000000000000000000000000000000000000000"

func unhex(spaced string) []byte {
	return must(hex.DecodeString(strings.ReplaceAll(spaced, " ", "")))
}

func causeOf(frame []byte) Cause {
	_, err := Decode(frame)
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Cause
	}
	return ""
}

func TestFramesFollowTheStandard(t *testing.T) {
	for _, test := range standard {
		assert.Equal(t, unhex(test.frame), Encode(test.message), "%T", test.message)
		m, err := Decode(unhex(test.frame))
		assert.NoError(t, err)
		assert.Equal(t, test.message, m)
	}
}

func TestLaterReleasesMayAdd(t *testing.T) {
	m, err := Decode(unhex("03 a3 016170 1863820102 6178f5"))
	require.NoError(t, err)
	assert.Equal(t, Choose{Pick: "p"}, m, "unknown fields are ignored")

	for _, frame := range []string{"1863 a0", "1903e8 ffffff", "1bffffffffffffffff"} {
		_, err = Decode(unhex(frame))
		assert.ErrorIs(t, err, ErrUnknownKind, frame)
	}
}

func TestAnotherVersionIsToldSoWhateverFollows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		version := rapid.Int().Filter(func(v int) bool { return v != Version }).Draw(t, "version")
		first := rapid.SampledFrom([]Message{Create{Version: version}, Join{Version: version}}).Draw(t, "first")
		head := bytes.TrimSuffix(Encode(first), []byte{0xa0})
		rest := rapid.OneOf(rapid.SliceOf(rapid.Byte()), rapid.Just(make([]byte, MaxFrame))).Draw(t, "rest")
		assert.Equal(t, WrongVersion, causeOf(append(head, rest...)))
	})
}

func TestDecodeRefuses(t *testing.T) {
	long := func(limit int) string { return strings.Repeat("x", limit+1) }
	crowd := Roster{Host: 1}
	for id := range MemberID(MaxMembers + 1) {
		crowd.Members = append(crowd.Members, Member{ID: id + 1})
	}
	for name, frame := range map[string][]byte{
		"nothing":              nil,
		"many ICE servers":     Encode(ICE{URLs: make([]string, maxICEURLs+1)}),
		"a long credential":    Encode(ICE{URLs: []string{"turn:h"}, Credential: long(MaxText)}),
		"a long node's name":   Encode(Node{Name: long(MaxText)}),
		"that in a check":      Encode(NodeCheck{Name: long(MaxText)}),
		"a crowded couch":      Encode(SetCouch{Couch: MaxCouch + 1}),
		"that in a join":       Encode(Join{Version: Version, Couch: MaxCouch + 1}),
		"half a tag":           Encode(Ties{Blocked: make(Tags, 4)}),
		"a tag twice":          Encode(List{Version: Version, Ties: &Ties{Friends: make(Tags, 16)}}),
		"JSON":                 []byte(`{"kind":1}`),
		"kind zero":            unhex("00 a0"),
		"no version":           unhex("01 a0"),
		"no body":              unhex("04"),
		"a null body":          unhex("04 f6"),
		"bytes after the body": unhex("04 a0 00"),
		"a repeated key":       unhex("03 a2 016170 016171"),
		"a field's type":       unhex("03 a1 0101"),
		"no stated length":     unhex("03 bf ff"),
		"a tag":                unhex("03 a1 09 c100"),
		"a false length":       unhex("07 a2 0101 025b7fffffffffffffff"),
		"deep nesting":         unhex("03 a1 09" + strings.Repeat("81", 100) + "00"),
		"a large frame":        Encode(Create{Version: Version, Name: long(MaxFrame)}),
		"a long game":          Encode(Create{Version: Version, Game: long(MaxGame)}),
		"a long first pick":    Encode(Join{Version: Version, Pick: long(MaxPick)}),
		"a long token":         Encode(Join{Version: Version, Token: Token(long(MaxToken))}),
		"a welcome's token":    Encode(Welcome{Code: "ABC234", Self: 1, Token: Token(long(MaxToken))}),
		"a long pick":          Encode(Choose{Pick: long(MaxPick)}),
		"a pick not in UTF-8":  Encode(Choose{Pick: "\xff"}),
		"a large relay":        Encode(Relay{Peer: 1, Data: []byte(long(MaxRelay))}),
		"a relay to nobody":    Encode(Relay{}),
		"dismissing nobody":    Encode(Dismiss{Cause: Removed}),
		"a forged cause":       Encode(Dismiss{Member: 2, Cause: ShuttingDown}),
		"a welcome's code":     Encode(Welcome{Code: "abc234", Self: 1}),
		"an empty roster":      Encode(Roster{}),
		"a crowded roster":     Encode(crowd),
		"a host not first":     Encode(Roster{Host: 2, Members: []Member{{ID: 1}, {ID: 2}}}),
		"a member twice":       Encode(Roster{Host: 1, Members: []Member{{ID: 1}, {ID: 1}}}),
		"a member's pick":      Encode(Roster{Host: 1, Members: []Member{{ID: 1, Pick: long(MaxPick)}}}),
		"a long password":      Encode(Join{Version: Version, Password: long(MaxPassword)}),
		"a long game version":  Encode(List{Version: Version, GameVersion: long(MaxGame)}),
		"a large record":       Encode(Join{Version: Version, Record: []byte(long(MaxRecord))}),
		"a large setup":        Encode(Setup{Data: []byte(long(MaxSetup))}),
		"a large finale":       Encode(Finale{Data: []byte(long(MaxFinale))}),
		"large info":           Encode(Listing{Info: []byte(long(MaxInfo))}),
		"large first info":     Encode(Create{Version: Version, Listing: Listing{Info: []byte(long(MaxInfo))}}),
		"a page's code":        Encode(Page{Rooms: []PublicRoom{{Code: "<b>"}}}),
		"a long detail":        Encode(Dismiss{Member: 2, Cause: Removed, Detail: Cause(strings.Repeat("x", maxCause+1))}),
		"no cause":             Encode(Error{}),
	} {
		assert.Equal(t, BadMessage, causeOf(frame), name)
	}
}

func TestDecodeCleansWhatPeopleType(t *testing.T) {
	m, err := Decode(Encode(Create{Version: Version, Name: " A\xffnn\u202E"}))
	require.NoError(t, err)
	assert.Equal(t, Create{Version: Version, Name: "Ann"}, m)

	m, err = Decode(Encode(Dismiss{Member: 2, Cause: LeftOut, Text: "\x1b" + strings.Repeat("x", 2*MaxText)}))
	require.NoError(t, err)
	assert.Equal(t, Dismiss{Member: 2, Cause: LeftOut, Text: strings.Repeat("x", MaxText)}, m)
}

func TestAGraceIsCutToAnHour(t *testing.T) {
	m, err := Decode(Encode(Create{Version: Version, GraceSeconds: 1<<32 - 1}))
	require.NoError(t, err)
	assert.Equal(t, Create{Version: Version, GraceSeconds: 3600}, m)
}

func TestTheLargestRelayFitsAndIsCopied(t *testing.T) {
	relay := Relay{Peer: 1<<32 - 1, Data: bytes.Repeat([]byte{7}, MaxRelay)}
	frame := Encode(relay)
	m, err := Decode(frame)
	require.NoError(t, err)
	clear(frame)
	assert.Equal(t, relay, m)
}

// checkDecode holds for any bytes: they are refused in a way that the caller
// can act on, or give a message that survives the wire unchanged.
func checkDecode(t require.TestingT, frame []byte) {
	m, err := Decode(frame)
	if err != nil {
		require.Nil(t, m)
		if !errors.Is(err, ErrUnknownKind) {
			require.Contains(t, []Cause{BadMessage, WrongVersion}, causeOf(frame))
		}
		return
	}
	again, err := Decode(Encode(m))
	require.NoError(t, err)
	require.Equal(t, m, again)
}

func TestDamagedFrames(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		frame := unhex(rapid.SampledFrom(standard).Draw(t, "message").frame)
		for range rapid.IntRange(0, 3).Draw(t, "changes") {
			frame[rapid.IntRange(0, len(frame)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		}
		checkDecode(t, frame)
		checkDecode(t, frame[:rapid.IntRange(0, len(frame)).Draw(t, "cut")])
	})
}

func FuzzDecode(f *testing.F) {
	for _, test := range standard {
		f.Add(unhex(test.frame))
	}
	f.Fuzz(func(t *testing.T, frame []byte) { checkDecode(t, frame) })
}
