package lockstep

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/coopkit/coopkit/rules"
)

// Checkpoint is a run's hash after some steps. It folds in every earlier
// checkpoint, so states that once differed never look the same again.
type Checkpoint struct {
	Step rules.Step
	Hash rules.Hash
}

// Fold returns the checkpoint after this one. A run's first follows the zero
// value. Whether the run ended is folded in too, since a peer that goes on past
// the others' last step has diverged whatever its state.
func (c Checkpoint) Fold(step rules.Step, state rules.Hash, ended bool) Checkpoint {
	var block [21]byte
	binary.LittleEndian.PutUint64(block[:], uint64(c.Hash))
	binary.LittleEndian.PutUint64(block[8:], uint64(state))
	binary.LittleEndian.PutUint32(block[16:], uint32(step))
	if ended {
		block[20] = 1
	}
	sum := sha256.Sum256(block[:])
	return Checkpoint{step, rules.Hash(binary.LittleEndian.Uint64(sum[:]))}
}

func checkpointDue(spec *rules.Spec, step rules.Step, ended bool) bool {
	return ended || step%rules.Step(spec.HashInterval) == 0
}

// chain is this peer's recent checkpoints.
type chain struct {
	recent ring[uint32, Checkpoint]
	keep   int
}

// newChain keeps enough to judge a claim that is half a minute late.
func newChain(spec rules.Spec) chain {
	return chain{keep: 32 + 30*spec.StepRate/spec.HashInterval}
}

func (c *chain) add(point Checkpoint) {
	if c.recent.len() == c.keep {
		c.recent.first++
	}
	*c.recent.push() = point
}

// last returns the zero value before the first checkpoint.
func (c *chain) last() Checkpoint {
	if c.recent.len() == 0 {
		return Checkpoint{}
	}
	return *c.recent.at(c.recent.next - 1)
}

// at returns the last checkpoint up to a step. It fails for a step that has been
// forgotten.
func (c *chain) at(step rules.Step) (Checkpoint, bool) {
	for n := c.recent.next; n > c.recent.first; n-- {
		if point := c.recent.at(n - 1); point.Step <= step {
			return *point, true
		}
	}
	return Checkpoint{}, false
}
