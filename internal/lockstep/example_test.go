package lockstep_test

import (
	"fmt"
	"time"

	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// counter counts presses, and ends after 100 steps.
type counter struct{ presses int }

func (c *counter) Step(in rules.PlayerInputs, _ int) bool {
	for _, input := range in.Inputs {
		c.presses += int(input.Pressed)
	}
	return in.Step == 99
}

func (c *counter) Settled([]byte) bool        { return true }
func (c *counter) Spent() time.Duration       { return 0 }
func (c *counter) Hash() rules.Hash           { return rules.Hash(c.presses) }
func (c *counter) Hashed(lockstep.Checkpoint) {}

// A host and a guest, driven by hand over a perfect link.
func Example() {
	var games [2]counter
	var peers [2]*lockstep.Session
	for slot := range lockstep.Peer(2) {
		config := lockstep.Config{Spec: rules.Spec{Name: "counter"}, Seats: []lockstep.Seat{{Peer: 0}, {Peer: 1}}, Self: slot}
		peers[slot], _ = lockstep.New(config, &games[slot], 0)
		peers[slot].Press(1)
	}
	peers[0].Begin()

	for now := time.Duration(0); peers[1].Status() != lockstep.Over; now += 4 * time.Millisecond {
		for from, peer := range peers {
			peer.Tick(now)
			for _, m := range peer.Outgoing() {
				peers[m.To].Receive(now, lockstep.Peer(from), m.Data)
			}
		}
	}
	fmt.Println(peers[1].Step(), games[1].presses, peers[1].Err())
	// Output: 100 2 <nil>
}
