package protocol

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/internal/golden"
)

var (
	row     = profile.Row{Key: "k", Moves: []profile.Move{{Item: "coins", Amount: -2}}}
	login   = Login{Player: coop.PlayerKey{1}, Server: "game.example:443", Signature: [64]byte{2}, Credential: "token"}
	call    = Call{Op: Apply, Writer: profile.WriterID{3}, Fence: 4, Flag: true, Writes: []profile.Write{{Ticket: 1, Wipe: true}, {Ticket: 2, Row: row}}}
	failure = Failure{Cause: "noRoom", Text: "full", Temporary: true}
	reply   = Reply{Challenge: Challenge{5}, Number: 6, Verdicts: []profile.Verdict{profile.Applied}, Snapshot: &profile.Snapshot{
		Entries: []profile.Entry{{Section: "s", Name: "n", Value: []byte{7}}}, Balances: row.Moves,
		Digests: []profile.Digest{{8}}, Journal: []profile.Row{row}, Judged: 9,
		Crew:        profile.Crew{ID: profile.CrewID{1}, Name: "Owls", Roster: []profile.CrewMember{{Player: coop.PlayerKey{1}, Rank: profile.RankLeader}}},
		Invitations: []profile.Crew{{ID: profile.CrewID{2}, Name: "Larks"}},
	}}
)

func TestVersion1(t *testing.T) {
	today := [][]byte{[]byte(Hello), login.Text(Challenge{5}), login.Encode(), call.Encode(), reply.Encode(), failure.Encode()}
	frames := golden.Messages(t, "testdata/version1.hex", func() [][]byte { return today })
	require.Equal(t, frames, today)

	l, loginErr := ParseLogin(frames[2])
	c, callErr := ParseCall(frames[3])
	r, replyErr := ParseReply(frames[4])
	require.NoError(t, errors.Join(loginErr, callErr, replyErr))
	require.Equal(t, []any{login, call, reply}, []any{l, c, r})
	_, err := ParseReply(frames[5])
	require.Equal(t, &failure, err)
}

func fuzz[T any](f *testing.F, parse func([]byte) (T, error), encode func(*T) []byte, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		parsed, err := parse(frame)
		if err != nil {
			return
		}
		again, err := parse(encode(&parsed))
		require.NoError(t, err)
		require.Equal(t, parsed, again)
	})
}

func FuzzLogin(f *testing.F) { fuzz(f, ParseLogin, (*Login).Encode, login.Encode()) }
func FuzzCall(f *testing.F)  { fuzz(f, ParseCall, (*Call).Encode, call.Encode()) }
func FuzzReply(f *testing.F) { fuzz(f, ParseReply, (*Reply).Encode, reply.Encode(), failure.Encode()) }
