package peerlink

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/pack"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/lockstep"
)

func TestASnapshotIsBoundedBeforeAndAfterDecompression(t *testing.T) {
	_, _, err := new(Download).Add(wire.Chunk{Total: MaxTransfer + 1, Data: []byte{0}}, MaxTransfer)
	assert.Equal(t, ErrTooLarge, err)

	bomb := pack.Append(nil, make([]byte, MaxTransfer+1))
	require.Less(t, len(bomb), 1<<20)
	_, _, err = new(Download).Add(wire.Chunk{Total: uint32(len(bomb)), Data: bomb}, MaxTransfer)
	assert.EqualError(t, err, "it unpacks to more than 64 MiB")
}

func TestChunksMustComeInOrder(t *testing.T) {
	for _, second := range []wire.Chunk{
		{Total: 4, Offset: 2, Data: []byte{1}}, {Total: 5, Offset: 1, Data: []byte{1}},
		{Total: 4, Offset: 1, Data: make([]byte, 4)}, {Total: 4, Offset: 1},
	} {
		var in Download
		_, _, err := in.Add(wire.Chunk{Total: 4, Data: []byte{0}}, MaxTransfer)
		require.NoError(t, err)
		_, _, err = in.Add(second, MaxTransfer)
		assert.Equal(t, errChunk, err)
	}
}

func FuzzChunk(f *testing.F) {
	plain, err := lockstep.Transfer{Run: 1, Records: make([][]byte, 100)}.AppendBinary([]byte{pack.Plain})
	require.NoError(f, err)
	f.Add(plain)
	f.Add(pack.Append(nil, bytes.Repeat(plain[1:], 3)))
	f.Fuzz(func(t *testing.T, data []byte) {
		plain, whole, err := new(Download).Add(wire.Chunk{Total: uint32(len(data)), Data: data}, MaxTransfer)
		require.NotEqual(t, whole, err != nil, "a whole transfer is read or refused")
		_ = new(lockstep.Transfer).UnmarshalBinary(plain)
	})
}
