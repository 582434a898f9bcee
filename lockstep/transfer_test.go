package lockstep

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/rules"
)

func (g *tally) Save() ([]byte, error) {
	return binary.LittleEndian.AppendUint64(nil, uint64(g.digest)), nil
}

// Load loses the state, so it takes only the one that the game has already.
func (g *tally) Load(_ []byte, hash rules.Hash) error {
	if hash != g.digest {
		return ErrSnapshotHash
	}
	return nil
}

// busyHost has run for a while, with input of every kind.
func busyHost(t require.TestingT, d time.Duration) (*star, *peer) {
	s := newStar(t, withNetcode(rules.Resilient), 3, 1)
	require.NoError(t, s.peers[1].Input().SetHeld([]byte{1, 2}))
	require.NoError(t, s.peers[1].Input().Command(command(t, "go")))
	s.peers[2].Input().Press(1)
	s.peers[2].Input().SetPaused(true)
	s.advance(d)
	return s, s.peers[0]
}

func snapshotBytes(t require.TestingT) []byte {
	_, host := busyHost(t, time.Second)
	transfer, err := host.Transfer(Position{})
	require.NoError(t, err)
	transfer.Records = [][]byte{{byte(entryResume) | 2}, nil}
	data, err := transfer.AppendBinary(nil)
	require.NoError(t, err)
	return data
}

func TestOnlyAPeerOfThisLineageIsSparedASnapshot(t *testing.T) {
	s, host := busyHost(t, time.Second)
	at := s.peers[1].Position()
	s.advance(29 * time.Second)
	needsSnapshot := func(from Position) bool {
		transfer, err := host.Transfer(from)
		require.NoError(t, err)
		require.Equal(t, host.Status().Step, transfer.From+rules.Step(len(transfer.Records)))
		return transfer.Snapshot != nil
	}
	assert.False(t, needsSnapshot(at))
	assert.True(t, needsSnapshot(Position{at.Run, at.Term, at.Step, at.Digest + 1}), "other steps")
	assert.True(t, needsSnapshot(Position{at.Run + 1, at.Term, at.Step, at.Digest}), "another run")
	assert.True(t, needsSnapshot(Position{at.Run, at.Term, host.Status().Step + 1, at.Digest}), "further than the host")
	s.advance(2 * time.Second)
	assert.True(t, needsSnapshot(at), "too long ago")
}

func TestAHigherTermBeatsMoreSteps(t *testing.T) {
	assert.True(t, Position{Run: 1, Term: 1, Step: 900}.Before(Position{Run: 1, Term: 2, Step: 5}))
	assert.True(t, Position{Run: 1, Step: 900}.Before(Position{Run: 2, Step: 5}))
	assert.True(t, Position{Run: 1, Step: 5}.Before(Position{Run: 1, Step: 6}))
	assert.False(t, Position{Run: 1, Step: 5}.Before(Position{Run: 1, Step: 5}))
}

// resumesOrRefuses reads a transfer, and plays and leads whatever it accepts.
func resumesOrRefuses(t require.TestingT, data []byte) {
	var transfer Transfer
	if transfer.UnmarshalBinary(data) != nil || transfer.Snapshot == nil {
		return
	}
	game := &tally{digest: transfer.Snapshot.StateHash, left: map[rules.Slot]departure{}}
	s, err := Resume(Config{Spec: withNetcode(rules.Resilient), Self: 1}, transfer, game, 0)
	if err != nil {
		return
	}
	for now := time.Duration(0); now < 400*ms; now += tick {
		if now == 200*ms && s.Lead(9, Seat{Peer: 1}) != nil {
			s.Host().Begin()
		}
		s.Tick(now)
		s.Outgoing()
	}
	require.GreaterOrEqual(t, s.Status().Step, transfer.From)
}

func TestATransferComesBackFromItsBytes(t *testing.T) {
	data := snapshotBytes(t)
	var transfer Transfer
	require.NoError(t, transfer.UnmarshalBinary(data))
	again, err := transfer.AppendBinary(nil)
	require.NoError(t, err)
	assert.Equal(t, data, again)
	assert.Equal(t, []any{actionID(1), []byte{1, 2}}, []any{transfer.Snapshot.occupants[1].Commands, transfer.Snapshot.occupants[1].sample.held})

	_, err = Resume(Config{Spec: withNetcode(rules.Resilient), Self: 9}, transfer, &tally{}, 0)
	assert.Equal(t, ErrSnapshotHash, err)
}

func TestBentTransfers(t *testing.T) {
	genuine := snapshotBytes(t)
	rapid.Check(t, func(t *rapid.T) {
		data := slices.Clone(genuine)
		for range rapid.IntRange(0, 3).Draw(t, "changes") {
			data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		}
		resumesOrRefuses(t, data)
	})
}

func FuzzTransfer(f *testing.F) {
	f.Add(snapshotBytes(f))
	f.Fuzz(func(t *testing.T, data []byte) { resumesOrRefuses(t, data) })
}
