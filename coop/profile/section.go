package profile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Codec turns a game's values into the bytes of an entry, and back.
type Codec[T any] interface {
	// Encode gives equal values equal bytes. old is what the entry holds, if anything, so
	// that the fields of another build can be carried through.
	Encode(value T, old []byte) ([]byte, error)
	// Decode must have no side effect, such as a reward, since it runs on every read.
	Decode(data []byte) (T, error)
}

// Section is a game's own part of every profile: values of one type, each under a name.
// Names that this build never asks for stay as they are.
type Section[T any] struct {
	id    SectionID
	codec Codec[T]
}

var registry struct {
	sync.Mutex
	ids []SectionID
}

// Register claims an id for a codec, or without one for [CBOR]. It refuses an id that is
// claimed already.
func Register[T any](id SectionID, codec Codec[T]) (section *Section[T], err error) {
	if codec == nil {
		codec, err = CBOR[T]()
	}
	if err == nil {
		err = claim(id)
	}
	if err != nil {
		return nil, fmt.Errorf("registering the section %.40q: %w", id, err)
	}
	return &Section[T]{id, codec}, nil
}

// MustRegister is [Register] for a package's variable. It panics on an error.
func MustRegister[T any](id SectionID, codec Codec[T]) *Section[T] {
	section, err := Register(id, codec)
	if err != nil {
		panic(err)
	}
	return section
}

func claim(id SectionID) error {
	if err := checkName("section", string(id)); err != nil {
		return err
	}
	registry.Lock()
	defer registry.Unlock()
	if slices.Contains(registry.ids, id) || strings.HasPrefix(string(id), "coop.") {
		return invalid("another codec has claimed the id")
	}
	registry.ids = append(registry.ids, id)
	return nil
}

// Get decodes the value under a name, which is zero if there is none. The error is
// [ErrCold], or the codec's.
func (s *Section[T]) Get(p *Profile, name string) (value T, err error) {
	data, warm := p.replica.entry(s.id, name)
	if !warm {
		return value, ErrCold
	}
	if len(data) == 0 {
		return value, nil
	}
	if value, err = s.codec.Decode(bytes.Clone(data)); err != nil {
		err = fmt.Errorf("decoding %q in %q: %w", name, s.id, err)
	}
	return value, err
}

// Put is the change that replaces the value under a name. [Profile.Save] or [Profile.Post]
// encodes it. An entry that this build cannot decode is not replaced: the change fails,
// unless it follows a saved [Section.Remove].
func (s *Section[T]) Put(name string, value T) Change {
	c := editing(s.id, name, OpPut, 0)
	c.encode = func(p *Profile) ([]byte, error) {
		if _, err := s.Get(p, name); err != nil {
			return nil, err
		}
		old, _ := p.replica.entry(s.id, name)
		data, err := s.codec.Encode(value, bytes.Clone(old))
		if err != nil {
			return nil, fmt.Errorf("encoding %q in %q: %w", name, s.id, err)
		}
		return bytes.Clone(data), nil
	}
	return c
}

// Remove is the change that removes the value under a name.
func (s *Section[T]) Remove(name string) Change { return editing(s.id, name, OpPut, 0) }

// Names returns the names that have a value, sorted.
func (s *Section[T]) Names(p *Profile) []string { return p.replica.names(s.id, false) }

func (r *replica) entry(section SectionID, name string) (value []byte, warm bool) {
	warm = r.read(string(section), func(v *view) { value = v.entries[place{section, name}] })
	return value, warm
}

func (r *replica) number(section SectionID, name string) int64 {
	value, _ := r.entry(section, name)
	return number(value)
}

// names lists a section's entries, or only those whose number is not zero.
func (r *replica) names(section SectionID, numbered bool) (names []string) {
	r.read(string(section), func(v *view) {
		for at, value := range v.entries {
			if at.section == section && (!numbered || number(value) != 0) {
				names = append(names, at.name)
			}
		}
	})
	slices.Sort(names)
	return names
}
