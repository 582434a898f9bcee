package server

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASocketKeepsOrderWhenTheKernelTakesOnlyAPart(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	var near, far socket
	dialled, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	near.attach(dialled)
	accepted, err := listener.Accept()
	require.NoError(t, err)
	far.attach(accepted)
	t.Cleanup(func() { _ = far.Close() })
	far.overrun = func() { far.taken.Store(0) }

	var sent, rest []byte
	random, batch := rand.NewChaCha8([32]byte{}), make([]byte, 10_007)
	for done := true; done; { // until the buffers are full, since nobody reads
		require.Less(t, len(sent), 64<<20)
		_, _ = random.Read(batch)
		sent = append(sent, batch...)
		rest, done = near.offer(batch)
	}
	rest = bytes.Clone(rest)
	clear(batch)
	go func() {
		_, err := near.Write(append(rest, "next"...))
		assert.NoError(t, err)
		assert.NoError(t, near.Close())
	}()
	got, err := io.ReadAll(&far)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(append(sent, "next"...), got))
	assert.Nil(t, far.chunk, "an idle socket holds no buffer")
}
