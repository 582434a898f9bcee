package rtc

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSignalsSurviveTheWire(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kind := signalKind(rapid.ByteRange(1, lastSignalKind).Draw(t, "kind"))
		text := rapid.StringN(-1, -1, maxSignal-1).Draw(t, "text")
		gotKind, gotText, err := decodeSignal(encodeSignal(kind, text))
		require.NoError(t, err)
		require.Equal(t, kind, gotKind)
		require.Equal(t, text, gotText)
	})
}

func FuzzDecodeSignal(f *testing.F) {
	f.Add(encodeSignal(signalOffer, "v=0\r\n"))
	f.Add(encodeSignal(signalCandidate, "candidate:1 1 udp 1 127.0.0.1 9 typ host"))
	f.Add([]byte("junk"))
	f.Fuzz(func(t *testing.T, data []byte) {
		kind, text, err := decodeSignal(data)
		if err != nil {
			require.ErrorIs(t, err, errBadSignal)
			return
		}
		require.LessOrEqual(t, len(data), maxSignal)
		require.Equal(t, data, encodeSignal(kind, text))
	})
}
