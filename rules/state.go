package rules

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/save"
)

// Hash is a digest of a state.
type Hash uint64

// String returns the hash as 16 hexadecimal digits.
func (h Hash) String() string { return fmt.Sprintf("%016x", uint64(h)) }

// State says how a game's state is hashed, saved and copied. A nil function
// means the default.
type State[G any] struct {
	// Save and Load come as a pair. The default is deterministic CBOR of every
	// field that is not tagged `coop:"-"`. It refuses, naming the field, a
	// type that it would not bring back exactly: one with unexported fields,
	// pointers, interfaces, funcs, channels, or fields that a json or cbor tag
	// hides. A type with its own CBOR, binary or text marshaler passes, but not
	// a pointer to one.
	Save func(g *G) ([]byte, error)
	Load func(data []byte) (*G, error)
	// Hash must cover all that affects later steps. The default hashes what
	// Save returns.
	Hash func(g *G) Hash
	// Copy makes dst equal to src while sharing nothing that Step changes. dst
	// is a zero G or an earlier copy, whose memory may be reused. A game that
	// is drawn is copied on nearly every step. The default Save tells a nil
	// slice from an empty one, so a copy must too. The default copies what is
	// saved, and binds.
	Copy func(dst, src *G)
	// Bind fills the fields that are not saved, such as content and caches. It
	// runs after New and after Load.
	Bind func(g *G, c *content.Set) error
}

// Resolve returns the functions with their defaults filled in, or says why the
// defaults cannot serve G. The Load that it returns also binds, to c.
//
// The default Hash and Copy panic if Save, Load or Bind fails.
func (s State[G]) Resolve(c *content.Set) (State[G], error) {
	if t := reflect.TypeFor[G](); t.Kind() != reflect.Struct {
		return State[G]{}, fmt.Errorf("rules: the state %v is not a struct", t)
	}
	if (s.Save == nil) != (s.Load == nil) {
		return State[G]{}, errors.New("rules: State needs both Save and Load, or neither")
	}
	if s.Bind == nil {
		s.Bind = func(*G, *content.Set) error { return nil }
	}
	if s.Save == nil {
		saver, err := save.For[G]()
		if err != nil {
			return State[G]{}, fmt.Errorf("rules: the default Save cannot keep the state: %w; "+
				"change it, tag it `coop:\"-\"` and fill it in Bind, or supply Save and Load", err)
		}
		s.Save, s.Load = saver.Save, saver.Load
		if s.Copy == nil {
			s.Copy = s.copyByCloning(saver, c)
		}
	}
	load := s.Load
	s.Load = func(data []byte) (*G, error) {
		g, err := load(data)
		if err != nil {
			return nil, err
		}
		return g, s.Bind(g, c)
	}
	if s.Hash == nil {
		s.Hash = s.hashBySaving
	}
	if s.Copy == nil {
		s.Copy = s.copyBySaving
	}
	return s, nil
}

func (s State[G]) mustSave(g *G) []byte {
	data, err := s.Save(g)
	if err != nil {
		panic(fmt.Errorf("rules: saving the state: %w", err))
	}
	return data
}

func (s State[G]) hashBySaving(g *G) Hash { return Hash(save.Hash(s.mustSave(g))) }

func (s State[G]) copyByCloning(saver *save.Saver[G], c *content.Set) func(dst, src *G) {
	return func(dst, src *G) {
		g, err := saver.Clone(src)
		if err == nil {
			err = s.Bind(g, c)
		}
		if err != nil {
			panic(fmt.Errorf("rules: copying the state: %w", err))
		}
		*dst = *g
	}
}

func (s State[G]) copyBySaving(dst, src *G) {
	g, err := s.Load(s.mustSave(src))
	if err != nil {
		panic(fmt.Errorf("rules: loading the state that was just saved: %w", err))
	}
	*dst = *g
}
