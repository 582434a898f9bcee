package frames

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/signal"
)

func TestTheShortcutAgreesWithTheCodec(t *testing.T) {
	edges := rapid.SampledFrom([]int{0, 1, 23, 24, 255, 256, signal.MaxRelay, signal.MaxRelay + 1, 65535, 65536})
	rapid.Check(t, func(t *rapid.T) {
		m := signal.Relay{Peer: signal.MemberID(edges.Draw(t, "peer")), Data: make([]byte, edges.Draw(t, "size"))}
		frame := signal.Encode(m)
		if len(m.Data) <= signal.MaxRelay {
			require.Equal(t, frame, EncodeRelay(m.Peer, m.Data))
		}
		switch at := rapid.IntRange(0, min(len(frame)-1, 10)).Draw(t, "at"); rapid.IntRange(0, 3).Draw(t, "damage") {
		case 0:
			frame[at] = rapid.Byte().Draw(t, "byte")
		case 1:
			frame = frame[:at]
		case 2:
			frame = append(frame, 0)
		}
		want, wantErr := signal.Decode(frame)
		got, err := Decode(frame)
		require.Equal(t, wantErr, err)
		require.Equal(t, want, got)
	})
}
