package lockstep

import (
	"encoding/hex"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/coopkit/coopkit/internal/seeded"
	"github.com/coopkit/coopkit/rules"
)

// samples returns real messages in both directions, to be bent into junk.
func samples(t require.TestingT, netcode rules.Netcode) [][]byte {
	s := newStar(t, withNetcode(netcode), 3, 1)
	s.delay = 20 * time.Millisecond
	s.until(func() bool { return s.peers[2].Status().Step >= 12 })
	require.NoError(t, s.peers[1].Input().SetHeld([]byte{1, 2}))
	require.NoError(t, s.peers[1].Input().Command(command(t, "go")))
	s.peers[1].Input().Press(1)
	messages := [][]byte{message(kindGoodbye), message(kindAsk, 0, 1, 2, 3, 4, 5, 6, 7, 8), message(kindReport, 0, 0, 0)}
	messages = append(messages,
		message(kindCommand, 1, 0, 4, 2, 0x61, 'a'), message(kindPayload, 0, 0x61, 'a'), message(kindPayload, 1),
		message(kindSteps, 0, 0, 0, 0, 0, 0, 0, 12, 2, byte(entryReference)|1, payloadLands))
	for range 6 {
		s.advance(20 * time.Millisecond)
		for _, f := range slices.Concat(s.peers[0].inbox, s.peers[2].inbox) {
			messages = append(messages, f.data)
		}
	}
	return messages
}

// junkHarmsOnlyItsSender sends junk from guest 1 to the host.
func junkHarmsOnlyItsSender(t require.TestingT, netcode rules.Netcode, junk ...[]byte) {
	s := newStar(t, withNetcode(netcode), 3, 1)
	s.endAt(40)
	s.until(func() bool { return s.peers[2].Status().Step >= 12 })
	for _, data := range junk {
		s.peers[0].Receive(s.now, 1, data)
	}
	s.until(s.allOver)
	for _, p := range []*peer{s.peers[0], s.peers[2]} {
		if report, ok := p.Status().Err.(*DesyncError); ok { //nolint:errorlint // never wrapped
			require.Equal(t, []rules.Slot{1}, report.Odd(), "a false hash is the one thing that stops a run")
			continue
		}
		require.NoError(t, p.Status().Err)
		require.EqualValues(t, 40, p.Status().Step)
		require.NotContains(t, p.game.left, rules.Slot(2))
	}
}

// junkNeverCrashesAGuest sends junk from the host, which a guest must trust.
func junkNeverCrashesAGuest(t require.TestingT, netcode rules.Netcode, junk ...[]byte) {
	s := newStar(t, withNetcode(netcode), 3, 1)
	s.endAt(40)
	s.until(func() bool { return s.peers[2].Status().Step >= 12 })
	for _, data := range junk {
		s.peers[2].Receive(s.now, 0, data)
	}
	s.until(s.allOver)
}

func TestBentMessages(t *testing.T) {
	genuine := slices.Concat(samples(t, rules.Classic), samples(t, smooth))
	bent := rapid.Custom(func(t *rapid.T) []byte {
		data := slices.Clone(rapid.SampledFrom(genuine).Draw(t, "message"))
		for range rapid.IntRange(0, 3).Draw(t, "changes") {
			data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		}
		cut := rapid.IntRange(0, len(data)).Draw(t, "cut")
		return append(data[:len(data)-cut], rapid.SliceOfN(rapid.Byte(), 0, 12).Draw(t, "tail")...)
	})
	rapid.Check(t, func(t *rapid.T) {
		junk := rapid.SliceOfN(bent, 1, 8).Draw(t, "junk")
		for _, netcode := range netcodes {
			junkHarmsOnlyItsSender(t, netcode, junk...)
			junkNeverCrashesAGuest(t, netcode, junk...)
		}
	})
}

func FuzzReceive(f *testing.F) {
	for _, data := range slices.Concat(samples(f, rules.Classic), samples(f, smooth)) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, netcode := range netcodes {
			junkHarmsOnlyItsSender(t, netcode, data)
			junkNeverCrashesAGuest(t, netcode, data)
		}
	})
}

func FuzzRecord(f *testing.F) {
	f.Add([]byte{0x01, 2, 1, 2, 0x21, 4, 1, 0, 0, 0, 0x31, 2, 0x61, 'a', 0x40, 0x62, 1})
	f.Fuzz(func(t *testing.T, record []byte) {
		d := newStepDecoder(testSpec, seats(3))
		in, err := d.decode(0, record)
		if err != nil {
			return
		}
		for _, input := range in.Inputs {
			require.Contains(t, []int{0, 2}, len(input.Held))
			require.Contains(t, []int{0, 2}, len(input.Answer))
			for _, command := range input.Commands {
				require.NoError(t, testSpec.Command.Validate(command))
			}
		}
	})
}

// inputPacket is a guest's packet with no stamps, that has steps up to has.
func inputPacket(has rules.Step, lists ...byte) []byte {
	return append(appendNumber(message(kindInput, 0, 0, 0, 0), has), lists...)
}

func TestUnreadableInputRemovesItsSender(t *testing.T) {
	for name, data := range map[string][]byte{
		"held input of the wrong size": inputPacket(1, 1, 4, sampleHeld, 1, 9, 0, 0),
		"a command that is not one":    inputPacket(0, 0, 0, 1, 0, 4, 1, 0xff),
		"a press of no button":         inputPacket(0, 0, 1, 0, 4, 4, 0, 0, 0, 0, 0),
		"a packet cut short":           inputPacket(0, 3),
		"steps that do not exist yet":  inputPacket(99, 0, 0, 0),
		"a hash from the future":       message(kindHash, 99, 1, 2, 3, 4, 5, 6, 7, 8),
	} {
		t.Run(name, func(t *testing.T) {
			s := newStar(t, testSpec, 3, 1)
			s.delay = 10 * time.Millisecond
			s.advance(tick)
			s.peers[0].Receive(s.now, 1, data)
			s.advance(time.Second)
			assert.Equal(t, &RemovedError{rules.Unreadable}, s.peers[1].Status().Err)
			assert.Equal(t, map[rules.Slot]departure{1: {1, rules.Unreadable}}, s.peers[2].game.left)
		})
	}
}

func TestOtherRunsTermsAndKindsAreIgnored(t *testing.T) {
	s := newStar(t, testSpec, 2, 1)
	for _, o := range []outbox{{run: 8}, {run: 7, term: 1}} {
		s.peers[0].Receive(0, 1, o.open(kindGoodbye))
	}
	s.peers[0].Receive(0, 1, message(0x7f, 1, 2, 3))
	s.peers[0].Receive(0, 200, message(kindGoodbye))
	s.advance(time.Second)
	assert.Empty(t, s.peers[0].game.left)
}

func TestAGuestThatNeverAcknowledgesCostsBoundedMemory(t *testing.T) {
	s := newStar(t, testSpec, 2, 1)
	s.peers[1].frozen = true
	h := s.peers[0].Host()
	for first := range uint32(2000) {
		lists := append(appendNumber([]byte{200}, first), make([]byte, 200)...)
		lists = append(appendNumber(append(lists, 0, 1), first), 0xff, 0xff, 0x7f, 1, 0x60)
		s.peers[0].Receive(s.now, 1, inputPacket(0, lists...))
		s.advance(tick)
	}
	assert.LessOrEqual(t, h.log.len(), 4)
	assert.Zero(t, h.remote(1).feed.samples.len())
	assert.Equal(t, MaxBacklog, h.remote(1).feed.commands.len())
}

func TestAConfirmedInputThatFailsItsCodecNeverReachesTheGame(t *testing.T) {
	s := newStar(t, testSpec, 2, 1)
	s.peers[1].Receive(0, 0, message(kindSteps, 0, 0, 0, 0, 0, 0, 0, 0, 3, byte(entryHeld), 1, 9))
	s.peers[1].Tick(0)
	assert.EqualError(t, s.peers[1].Status().Err, "confirmed step 0: slot 0: the value takes 1 bytes, and its codec needs 2")
	assert.Zero(t, s.peers[1].game.steps)
}

// The bytes are those that docs/reference/protocol.md explains.
func TestTheWireFormat(t *testing.T) {
	s := newStar(t, testSpec, 2, 1)
	s.delay = tick
	require.NoError(t, s.peers[1].Input().SetHeld([]byte{0xaa, 0xbb}))
	s.peers[1].Input().Press(1)
	s.until(func() bool { return s.peers[1].Status().Step == 1 })
	assert.Equal(t, "100700000000"+"080002010400"+"01"+"01040202aabb"+"0100040401000000"+"00", hex.EncodeToString(s.peers[0].inbox[0].data))
	s.until(func() bool { return s.peers[0].Status().Step == 5 })
	assert.Equal(t, "110700000000"+"480005014400"+"080100"+"04"+"0a"+"0102aabb"+"210401000000", hex.EncodeToString(s.peers[1].inbox[0].data))
}
