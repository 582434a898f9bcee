package replay

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/coopkit/coopkit/internal/save"
	"github.com/coopkit/coopkit/rules"
)

// asInFormat1 fills in the defaults that a replay of format 1 was recorded with: a state is
// saved as CBOR, and its hash is the start of SHA-256 of what is saved.
func asInFormat1[G any](s rules.State[G]) (rules.State[G], error) {
	if s.Save == nil && s.Load == nil {
		saver, err := save.For[G]()
		if err != nil {
			return s, fmt.Errorf("%w: format 1 could not hold this state, since %w", ErrVersion, err)
		}
		s.Save, s.Load = saver.Save, saver.Load
	}
	if s.Hash == nil {
		s.Hash = func(g *G) rules.Hash {
			saved, err := s.Save(g)
			if err != nil {
				panic(fmt.Errorf("saving the state: %w", err))
			}
			sum := sha256.Sum256(saved)
			return rules.Hash(binary.BigEndian.Uint64(sum[:]))
		}
	}
	return s, nil
}
