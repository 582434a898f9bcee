package rules

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/state"
)

// Hash is a digest of a state.
type Hash uint64

// String returns the hash as 16 hexadecimal digits.
func (h Hash) String() string { return fmt.Sprintf("%016x", uint64(h)) }

// State says how a game's state is hashed, saved and copied. A nil function means the
// default.
//
// The default Save keeps every field, exported or not, through slices, maps and pointers,
// in a state of any size. docs/reference/formats.md has its format.
//
//   - It leaves out a field that is tagged `coop:"-"`, and a sync.Mutex.
//   - Pointers of one type that are shared or cyclic stay so. Nothing else does: after a
//     copy or a load, a map in two fields is two maps, and slices no longer overlap. The
//     sync test finds a game that relies on either.
//   - A type with its own CBOR, binary or text marshaler is saved by that, unless it also
//     embeds such a type. That is slower, so give none to a type that each tile has.
//   - coop.NewClient refuses a func, a channel, a complex number, the other types of
//     package sync, and a map with a pointer, an interface or a time in its key. The
//     error names the field.
//   - A pointer into another value of the state, such as &w.units[3] of a []Unit, fails
//     the run or the sync test as soon as a default meets it. The error names the field.
//     Keep an index, or use []*Unit.
//   - A time.Time is saved with its zone, so keep times in UTC.
type State[G any] struct {
	// Save and Load come as a pair, and must keep all that affects later steps. They are
	// called for snapshots, and Save also by the default Hash.
	//
	// The default Load matches fields by name, so it takes the state of a build with fields
	// added, removed or reordered. It fails with the name of a field whose type has changed.
	Save func(g *G) ([]byte, error)
	Load func(data []byte) (*G, error)
	// Hash must cover all that affects later steps. It is called at the start, at each hash
	// interval and at the end. The default is the XXH64 of what Save returns.
	Hash func(g *G) Hash
	// Copy makes dst equal to src while sharing nothing that Step changes. dst is a zero G or
	// an earlier copy, whose memory may be reused. The default Save tells a nil slice from an
	// empty one, so a copy must too.
	//
	// It is called before nearly every step once the game has been drawn, or with
	// [Prediction] once or twice a frame. With a Hash of the game's own it is also called
	// after each hash, to keep a state for desync reports.
	//
	// The default makes a deep copy of what is saved, or goes through the game's own Save and
	// Load. It then calls Bind, so write a Copy if Bind is slow.
	Copy func(dst, src *G)
	// Bind fills the fields that are not saved, such as content and caches. It
	// runs after New, Load and the default Copy.
	Bind func(g *G, c *content.Set) error
	// Types has a value of each type that an interface in the state may hold,
	// such as []any{&Farm{}, Road{}}. The default Save knows them by name.
	// Pointers are the quickest: each Copy allocates for any other value that has a
	// slice or a map in it.
	Types []any

	// Upgrade lets a room open on a save that another Spec.Version or other content made. It
	// returns that state as this build needs it, and Bind follows. Without it such a save is refused.
	Upgrade func(old Outdated) (*G, error)
	// Resume may change the state that a room opens on, as to lift a pause. It and Upgrade
	// run on the host alone, so they need not be deterministic.
	Resume func(g *G)
}

// Outdated is a save that another version of the game, or other content, has made.
type Outdated struct {
	// Version is the Spec.Version that made it. It is the present one if only the content differs.
	Version string
	// State is what that build's Save returned.
	State []byte
	// Content is the present.
	Content *content.Set
}

// ReadAs loads what the default Save made into any struct, matching fields by name. T can be
// today's state, or one with just the old fields that an upgrade needs. Types are as in [State].
func ReadAs[T any](old Outdated, types ...any) (*T, error) {
	s, err := State[T]{Types: types}.Resolve(nil)
	if err != nil {
		return nil, err
	}
	return s.Load(old.State)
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
		funcs, err := state.For[G](s.Types)
		if err != nil {
			return State[G]{}, fmt.Errorf("rules: the default Save cannot keep the state: %w; "+
				"change it, tag it `coop:\"-\"` and fill it in Bind, or supply Save and Load", err)
		}
		s = s.withDefaults(funcs, c)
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

// withDefaults serves a game that has no Save of its own.
func (s State[G]) withDefaults(funcs *state.Funcs[G], c *content.Set) State[G] {
	s.Save, s.Load = funcs.Save, funcs.Load
	if s.Hash == nil {
		s.Hash = func(g *G) Hash {
			hash, err := funcs.Hash(g)
			must("hashing the state", err)
			return Hash(hash)
		}
	}
	if s.Copy == nil {
		s.Copy = func(dst, src *G) {
			must("copying the state", funcs.Copy(dst, src))
			must("copying the state", s.Bind(dst, c))
		}
	}
	return s
}

func must(what string, err error) {
	if err != nil {
		panic(fmt.Errorf("rules: %s: %w", what, err))
	}
}

func (s State[G]) mustSave(g *G) []byte {
	data, err := s.Save(g)
	must("saving the state", err)
	return data
}

func (s State[G]) hashBySaving(g *G) Hash { return Hash(state.Sum(s.mustSave(g))) }

func (s State[G]) copyBySaving(dst, src *G) {
	g, err := s.Load(s.mustSave(src))
	must("loading the state that was just saved", err)
	*dst = *g
}
