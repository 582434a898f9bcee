package turn

import (
	"bytes"
	"io"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/pion/stun/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func bindingRequest() []byte { return stun.MustBuild(stun.TransactionID, stun.BindingRequest).Raw }

func TestMessagesAreCutFromAStreamThatTrickles(t *testing.T) {
	messages := [][]byte{bindingRequest(), {0x40, 0, 0, 1, 'x', 0, 0, 0}, {0x40, 0, 0, 0}, bindingRequest()}
	stream, packet := iotest.OneByteReader(bytes.NewReader(slices.Concat(messages...))), make([]byte, 20)
	for _, want := range messages {
		n, err := readFrame(stream, packet)
		require.NoError(t, err)
		assert.Equal(t, want, packet[:n])
	}
	_, err := readFrame(stream, packet)
	assert.ErrorIs(t, err, io.EOF)
}

func FuzzReadFrame(f *testing.F) {
	f.Add(bindingRequest())
	f.Add([]byte{0x40, 0, 0xff, 0xff})
	f.Add([]byte("GET / HTTP/1.1\r\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		stream, packet := bytes.NewReader(data), make([]byte, 64)
		n, err := readFrame(stream, packet)
		assert.Equal(t, string(data[:n]), string(packet[:n]))
		if err == nil {
			assert.GreaterOrEqual(t, n, framePrefix)
			assert.Equal(t, len(data)-n, stream.Len(), "it takes one message and no more")
		}
	})
}
