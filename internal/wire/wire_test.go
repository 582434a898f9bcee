package wire

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/lockstep"
)

var messages = []Message{
	Heartbeat{},
	Pull{Position: lockstep.Position{Run: 1, Step: 9}},
	Chunk{Total: 2, Data: []byte{1}},
	Note{Data: make([]byte, MaxNote)},
	Ending{Run: 1, ID: 2, Digest: 3, Term: 4},
	Vouch{Nonce: [16]byte{1}, MAC: [16]byte{2}},
	Chunk{Total: 2, Data: []byte{1}, Content: true},
	Shared{Content: [32]byte{1}, Matches: true, Settings: []byte{2}, Layers: [32]byte{3}, Read: true},
	Shared{Withheld: true},
	Fetch{Number: 1, Set: [32]byte{2}, Files: []byte{5}},
}

func TestMessagesComeBack(t *testing.T) {
	for _, m := range messages {
		data := Encode(m)
		assert.NotEqual(t, KindLockstep, KindOf(data))
		back, err := Decode(data)
		require.NoError(t, err)
		assert.Equal(t, m, back)
	}
}

func TestMessagesPastTheLimitsAreRefused(t *testing.T) {
	for _, m := range []Message{Note{Data: make([]byte, MaxNote+1)}, Ending{Run: 1}} {
		_, err := Decode(Encode(m))
		assert.ErrorContains(t, err, "unreadable message")
	}
}

func FuzzDecode(f *testing.F) {
	for _, m := range messages {
		f.Add(Encode(m))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := Decode(data); err == nil && m != nil {
			again, err := Decode(Encode(m))
			require.NoError(t, err)
			require.Equal(t, Encode(m), Encode(again))
		}
	})
}
