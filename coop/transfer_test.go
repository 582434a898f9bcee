package coop

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/internal/pack"
)

func TestASnapshotIsBoundedBeforeAndAfterDecompression(t *testing.T) {
	_, _, err := new(incoming).add(lobby.Part{Total: MaxSnapshot + 1, Data: []byte{0}}, MaxSnapshot)
	assert.Equal(t, errTooLarge, err)

	bomb := pack.Append(nil, make([]byte, MaxSnapshot+1))
	require.Less(t, len(bomb), 1<<20)
	_, _, err = new(incoming).add(lobby.Part{Total: uint32(len(bomb)), Data: bomb}, MaxSnapshot)
	assert.EqualError(t, err, "it unpacks to more than 64 MiB")
}

func TestPartsMustComeInOrder(t *testing.T) {
	for _, second := range []lobby.Part{
		{Total: 4, Offset: 2, Data: []byte{1}}, {Total: 5, Offset: 1, Data: []byte{1}},
		{Total: 4, Offset: 1, Data: make([]byte, 4)}, {Total: 4, Offset: 1},
	} {
		var in incoming
		_, _, err := in.add(lobby.Part{Total: 4, Data: []byte{0}}, MaxSnapshot)
		require.NoError(t, err)
		_, _, err = in.add(second, MaxSnapshot)
		assert.Equal(t, errPart, err)
	}
}

func FuzzPart(f *testing.F) {
	plain, err := lockstep.Transfer{Run: 1, Records: make([][]byte, 100)}.AppendBinary([]byte{pack.Plain})
	require.NoError(f, err)
	f.Add(plain)
	f.Add(pack.Append(nil, bytes.Repeat(plain[1:], 3)))
	f.Fuzz(func(t *testing.T, data []byte) {
		plain, whole, err := new(incoming).add(lobby.Part{Total: uint32(len(data)), Data: data}, MaxSnapshot)
		require.NotEqual(t, whole, err != nil, "a whole transfer is read or refused")
		_ = new(lockstep.Transfer).UnmarshalBinary(plain)
	})
}
