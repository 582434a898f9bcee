package save

import (
	"bytes"

	"github.com/fxamacker/cbor/v2"
)

// SaveOver is Save for a value that replaces old, which another build may have saved. What
// old holds that T has no place for is carried through.
func (s *Saver[T]) SaveOver(v *T, old []byte) ([]byte, error) {
	next, err := s.Save(v)
	if err != nil || len(old) == 0 {
		return next, err
	}
	loaded, err := s.Load(old)
	if err != nil {
		return nil, err
	}
	known, err := s.Save(loaded)
	if err != nil {
		return nil, err
	}
	return carry(old, known, next)
}

// carry is a three-way merge. It returns next with what old has and known, which is this
// build's own encoding of old, lacks.
func carry(old, known, next cbor.RawMessage) (cbor.RawMessage, error) {
	switch {
	case bytes.Equal(known, next):
		return old, nil
	case bytes.Equal(known, old):
		return next, nil
	case allAre(majorMap, old, known, next):
		return carryMap(mapOf(old), mapOf(known), mapOf(next))
	case allAre(majorArray, old, known, next):
		return carryArray(arrayOf(old), arrayOf(known), arrayOf(next))
	}
	return next, nil
}

// carryMap merges a struct or a map.
func carryMap(old, known, next rawMap) (cbor.RawMessage, error) {
	shape := known.anyKey()
	for key, value := range old {
		knownKey := rawKey(project([]byte(key), shape))
		switch {
		case known[knownKey] != nil && next[knownKey] != nil:
			merged, err := carry(value, known[knownKey], next[knownKey])
			if err != nil {
				return nil, err
			}
			delete(next, knownKey)
			next[key] = merged
		case known[knownKey] == nil && next[key] == nil && key.namesField():
			next[key] = value
		}
	}
	return encoder.Marshal(next)
}

// project returns a map's key without the fields that shape, a key of this build's, lacks.
func project(key, shape cbor.RawMessage) cbor.RawMessage {
	var projected any
	switch {
	case allAre(majorMap, key, shape):
		fields, kept := mapOf(key), rawMap{}
		for name, field := range mapOf(shape) {
			kept[name] = project(fields[name], field)
		}
		projected = kept
	case allAre(majorArray, key, shape):
		items, shapes := arrayOf(key), arrayOf(shape)
		items = items[:min(len(items), len(shapes))]
		for i := range items {
			items[i] = project(items[i], shapes[i])
		}
		projected = items
	default:
		return key
	}
	data, err := encoder.Marshal(projected)
	if err != nil {
		return key
	}
	return data
}

// carryArray merges a slice or an array.
func carryArray(old, known, next []cbor.RawMessage) (cbor.RawMessage, error) {
	for i, origin := range align(known, next) {
		if origin == noOrigin || origin >= len(old) {
			continue
		}
		merged, err := carry(old[origin], known[origin], next[i])
		if err != nil {
			return nil, err
		}
		next[i] = merged
	}
	if len(old) > len(known) && len(next) == len(known) {
		next = append(next, old[len(known):]...) // the other build's array is longer
	}
	return encoder.Marshal(next)
}
