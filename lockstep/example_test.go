package lockstep_test

import (
	"fmt"
	"time"

	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// counter counts presses, and ends after 100 steps.
type counter struct{ presses byte }

func (c *counter) Step(step lockstep.Confirmed) bool {
	for _, input := range step.Inputs {
		c.presses += byte(input.Pressed)
	}
	return step.Step == 99
}

func (c *counter) Settled([]byte) bool        { return true }
func (c *counter) Hash() rules.Hash           { return rules.Hash(c.presses) }
func (c *counter) Hashed(lockstep.Checkpoint) {}
func (c *counter) Save() ([]byte, error)      { return []byte{c.presses}, nil }

func (c *counter) Load(state []byte, hash rules.Hash) error {
	if len(state) != 1 || rules.Hash(state[0]) != hash {
		return lockstep.ErrSnapshotHash
	}
	c.presses = state[0]
	return nil
}

// play ticks some peers over perfect links, until one of them has simulated so many steps.
func play(peers map[lockstep.Peer]*lockstep.Session, now *time.Duration, watched lockstep.Peer, steps rules.Step) {
	for ; peers[watched].Status().Step < steps; *now += 4 * time.Millisecond {
		for from, peer := range peers {
			peer.Tick(*now)
			for _, m := range peer.Outgoing() {
				if to := peers[m.To]; to != nil {
					to.Receive(*now, from, m.Data)
				}
			}
		}
	}
}

// start begins a run in which peer 1 hosts, and each player presses a button.
func start(netcode rules.Netcode, seats ...lockstep.Seat) (map[lockstep.Peer]*lockstep.Session, map[lockstep.Peer]*counter) {
	peers, games := map[lockstep.Peer]*lockstep.Session{}, map[lockstep.Peer]*counter{}
	for _, seat := range seats {
		config := lockstep.Config{Spec: rules.Spec{Name: "counter", Netcode: netcode}, Seats: seats, Host: 1, Self: seat.Peer}
		games[seat.Peer] = &counter{}
		peers[seat.Peer], _ = lockstep.New(config, games[seat.Peer], 0)
		peers[seat.Peer].Input().Press(1)
	}
	peers[1].Host().Begin()
	return peers, games
}

// A host and a guest, driven by hand.
func Example() {
	var now time.Duration
	peers, games := start(rules.Classic, lockstep.Seat{Peer: 1}, lockstep.Seat{Peer: 2})
	play(peers, &now, 2, 100)
	fmt.Println("the guest has counted", games[2].presses, "presses")
	// Output: the guest has counted 2 presses
}

// The host is lost, and peer 2 carries the run on for peer 3.
func Example_migration() {
	var now time.Duration
	peers, games := start(rules.Resilient, lockstep.Seat{Peer: 1}, lockstep.Seat{Peer: 2}, lockstep.Seat{Peer: 3})
	play(peers, &now, 3, 50)
	delete(peers, 1)
	successor, guest := peers[2], peers[3]
	successor.Detach()
	guest.Detach()

	// The successor takes any steps that only a survivor has, and simulates them.
	survivors := func(yield func(lockstep.Peer, lockstep.Position) bool) { yield(3, guest.Position()) }
	own := successor.Position()
	if best, found := lockstep.NewRecovery(1, []lockstep.Peer{3}).Furthest(own, survivors); found {
		steps, _ := peers[best].Transfer(own)
		_ = successor.Apply(steps)
	}
	play(peers, &now, 2, successor.Position().Step)

	host := successor.Lead(1, lockstep.Seat{Peer: 2})
	host.StepAway(1)
	steps, _ := host.Admit(lockstep.Seat{Peer: 3}, false, guest.Position())
	_ = guest.Apply(steps)
	guest.Follow(2)
	host.Begin()

	guest.Input().Press(1)
	play(peers, &now, 3, 100)
	fmt.Println("term", guest.Position().Term, "ends with", games[3].presses, "presses")
	// Output: term 1 ends with 4 presses
}
