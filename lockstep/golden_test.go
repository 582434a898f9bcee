package lockstep

import (
	"encoding/binary"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/golden"
	"github.com/coopkit/coopkit/rules"
)

// goldenStar is a short run of two, with input of every kind.
func goldenStar(t *testing.T, netcode rules.Netcode) *star {
	s := newStar(t, withNetcode(netcode), 2, 1)
	s.delay = 20 * time.Millisecond
	s.endAt(70)
	for i, p := range s.peers {
		require.NoError(t, p.Input().SetHeld([]byte{1, byte(i)}))
		require.NoError(t, p.Input().SetAnswer([]byte{2, byte(i)}))
		require.NoError(t, p.Input().Command(command(t, "go")))
		p.Input().Press(1)
		p.Input().SetPaused(i == 1)
	}
	return s
}

// heardBy returns a peer's last state, and then each message that it got after its tick's number.
func heardBy(s *star, slot int) [][]byte {
	heard := [][]byte{nil}
	for !s.allOver() {
		for _, f := range s.peers[slot].inbox {
			if f.at <= s.now+tick {
				heard = append(heard, append(binary.BigEndian.AppendUint16(nil, uint16(s.now/tick+1)), f.data...))
			}
		}
		s.advance(tick)
	}
	heard[0], _ = s.peers[slot].game.Save()
	return heard
}

func TestEachEndPlaysWithTheOtherOfProtocol1(t *testing.T) {
	for name, netcode := range map[string]rules.Netcode{"classic": rules.Classic, "resilient": rules.Resilient} {
		for slot, role := range []string{"host", "guest"} {
			heard := golden.Messages(t, fmt.Sprintf("testdata/protocol1/%s-%s.hex", name, role), func() [][]byte { return heardBy(goldenStar(t, netcode), slot) })
			s := goldenStar(t, netcode)
			p := s.peers[slot]
			s.peers[1-slot].frozen = true
			for _, m := range heard[1:] {
				p.deliver(flight{time.Duration(binary.BigEndian.Uint16(m)) * tick, Peer(1 - slot), m[2:]})
			}
			s.until(s.allOver)
			state, _ := p.game.Save()
			assert.NoError(t, p.Status().Err, name, role)
			assert.Equal(t, heard[0], state, name, role)
			assert.Equal(t, []int{1, 1}, p.game.presses[:2], name, role)
		}
	}
}

func TestATransferOfProtocol1IsRead(t *testing.T) {
	stored := golden.Messages(t, "testdata/protocol1/transfer.hex", func() [][]byte { return [][]byte{snapshotBytes(t)} })[0]
	var transfer Transfer
	require.NoError(t, transfer.UnmarshalBinary(stored))
	assert.EqualValues(t, 3, transfer.Snapshot.Roster().Len())
	again, err := transfer.AppendBinary(nil)
	require.NoError(t, err)
	assert.Equal(t, stored, again)
}
