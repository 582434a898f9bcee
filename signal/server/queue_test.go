package server

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

func TestProbesDoNotPileUp(t *testing.T) {
	var q queue
	for range 10 * backlog {
		q.push(item{frame: signal.Encode(signal.Probe{})})
	}
	require.Len(t, q.items, backlog)
}

func TestAQueueStaysBoundedAndLosesOnlyWhatFloods(t *testing.T) {
	const honest = room.ConnID(99)
	rapid.Check(t, func(t *rapid.T) {
		var q queue
		var sent, got [][]byte
		var latest, lastRead []byte
		relay := func(size int) []byte { return signal.Encode(signal.Relay{Peer: 1, Data: make([]byte, size)}) }
		read := func() bool {
			if len(q.items) > 0 && q.items[0].sender == honest {
				got = append(got, q.items[0].frame)
			}
			frame := q.pop()
			if frames.KindOf(frame) == frames.KindOf(signal.Encode(signal.Roster{})) {
				lastRead = frame
			}
			return frame != nil
		}
		t.Repeat(map[string]func(*rapid.T){
			"flood": func(t *rapid.T) {
				it := item{
					frame:  relay(rapid.IntRange(0, signal.MaxRelay).Draw(t, "size")),
					sender: room.ConnID(rapid.IntRange(1, signal.MaxMembers-2).Draw(t, "sender")),
				}
				for range rapid.IntRange(1, 100).Draw(t, "times") {
					q.push(it)
				}
			},
			"honest": func(*rapid.T) {
				if len(sent) < 20 {
					sent = append(sent, relay(500+len(sent)))
					q.push(item{frame: sent[len(sent)-1], sender: honest})
				}
			},
			"roster": func(t *rapid.T) {
				latest = signal.Encode(signal.Roster{Host: signal.MemberID(rapid.Uint32().Draw(t, "mark"))})
				q.push(item{frame: latest, sender: 1})
			},
			"read": func(*rapid.T) { read() },
			"":     func(t *rapid.T) { require.LessOrEqual(t, q.cost, queueBytes) },
		})
		for read() {
			require.GreaterOrEqual(t, q.cost, 0)
		}
		require.Zero(t, q.cost)
		require.Equal(t, sent, got)
		require.Equal(t, latest, lastRead)
	})
}
