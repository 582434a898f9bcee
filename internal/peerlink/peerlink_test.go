package peerlink

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const ms = time.Millisecond

func parsed(t *testing.T, data []byte) Frame {
	t.Helper()
	f, ok := Parse(data)
	require.True(t, ok)
	return f
}

func TestMessagesArriveOnceAndInOrderWhileThePathChangesAndLoses(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var sender Sender
		var receiver Receiver
		var sent, got [][]byte
		small := false
		for now := time.Duration(0); len(sent) < 30 || sender.Unacknowledged() > 0; now += 50 * ms {
			require.Less(t, now, time.Hour, "seed %d", seed)
			if len(sent) < 30 {
				sent = append(sent, bytes.Repeat([]byte{byte(len(sent))}, 1+random.IntN(1<<random.IntN(13))))
				require.True(t, sender.Add(KindMessage, sent[len(sent)-1]))
			}
			if random.IntN(10) == 0 {
				small = !small
				sender.Rewind()
			}
			sender.RewindIfOverdue(now)
			next := map[bool]func(time.Duration) []byte{false: sender.Next, true: sender.NextSmall}[small]
			for frame := next(now); frame != nil; frame = next(now) {
				require.False(t, small && len(frame) > SmallPacket)
				if random.IntN(5) == 0 {
					continue
				}
				if whole, ok := receiver.Accept(parsed(t, frame), true); ok {
					got = append(got, whole.Body)
				}
			}
			if status := (Status{Ack: receiver.Ack()}); random.IntN(5) > 0 {
				sender.Acknowledge(parsed(t, status.Append(nil)).Status().Ack, now)
			}
		}
		require.Equal(t, sent, got, "seed %d", seed)
	}
}

func TestASenderKeepsABoundedAmount(t *testing.T) {
	var sender Sender
	added := 0
	for sender.Add(KindMessage, nil) {
		added++
	}
	assert.Equal(t, maxUnacknowledged/(HeadSize+frameCost), added)
}

// probesUntil ticks a working path up to a time, and counts the probes.
func probesUntil(m *MTU, now *time.Duration, until time.Duration) (probes int) {
	for ; *now < until; *now += 4 * ms {
		if m.Tick(*now, true) {
			probes++
			m.NoteControl()
		}
	}
	return probes
}

func TestANarrowPathIsProbedLessAndLessOften(t *testing.T) {
	var m MTU
	var now time.Duration
	probesUntil(&m, &now, narrowAfter)
	assert.Equal(t, Unproven, m.Width())
	probesUntil(&m, &now, 10*time.Minute)
	assert.Equal(t, Narrow, m.Width())
	assert.Equal(t, 20, probesUntil(&m, &now, 20*time.Minute))

	m.Prove()
	assert.Zero(t, probesUntil(&m, &now, 21*time.Minute))
	assert.Equal(t, Wide, m.Width())
}

func TestOnlyAPathThatCarriesSmallPacketsHasShrunk(t *testing.T) {
	var m MTU
	m.Prove()
	m.Doubt()
	now := time.Minute
	probesUntil(&m, &now, now+shrunkAfter-100*ms)
	m.Tick(now, false)
	probesUntil(&m, &now, now+shrunkAfter)
	assert.Equal(t, Wide, m.Width(), "an outage has the count start again")
	probesUntil(&m, &now, now+2*time.Second)
	assert.Equal(t, Shrunk, m.Width())
}

func TestAPeerThatIsSlowToReadHasNotShrunkThePath(t *testing.T) {
	var m MTU
	m.Prove()
	m.Doubt()
	for now := time.Minute; now < 2*time.Minute; now += 4 * ms {
		m.Tick(now, true)
	}
	assert.Equal(t, Wide, m.Width())
}

func TestAPacerThatHearsNothingSoonStops(t *testing.T) {
	var p Pacer
	sent := 0
	for now := time.Duration(0); now < time.Minute; now += 4 * ms {
		room := p.Room(now, Load{}, 1)
		p.Sent(room)
		sent += room
	}
	assert.InDelta(t, startRate/2, sent, startRate/10)
}

// FuzzFrames gives each machine whatever the other end likes.
func FuzzFrames(f *testing.F) {
	ping := Ping{sentAt: 4000, sent: 1}.Append(nil)
	pong, _ := Parse(ping)
	var fragmenter Sender
	fragmenter.Add(KindMessage, bytes.Repeat([]byte{1}, 800))
	for _, seed := range [][]byte{ping, pong.AppendPong(nil, time.Hour), fragmenter.NextSmall(0), Status{Ack: Ack{Offset: 9, Gap: true}}.Append(nil)} {
		f.Add(seed, seed, uint8(1))
	}
	f.Fuzz(func(t *testing.T, first, second []byte, pause uint8) {
		var sender Sender
		var receiver Receiver
		var pacer Pacer
		sender.Add(KindMessage, make([]byte, 2000))
		var now time.Duration
		for _, data := range [][]byte{first, second, first, second} {
			room := pacer.Room(now, Load{}, 1)
			require.True(t, room >= 0 && room <= MaxFrame)
			pacer.Sent(room)
			require.LessOrEqual(t, len(sender.NextSmall(now)), SmallPacket)
			now += time.Duration(pause) * 4 * ms
			switch frame, ok := Parse(data); {
			case !ok:
			case frame.Kind == KindStatus:
				sender.Acknowledge(frame.Status().Ack, now)
			case frame.Kind == KindPing:
				require.Less(t, len(frame.AppendPong(nil, now)), 16)
			case frame.Kind == KindPong:
				pacer.Pong(frame.Pong(), now)
			default:
				receiver.Accept(frame, false)
				require.Less(t, len(receiver.fragments), MaxFrame)
			}
		}
	})
}
