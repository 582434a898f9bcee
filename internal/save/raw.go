package save

import "github.com/fxamacker/cbor/v2"

// majorType is the top three bits of a CBOR item.
type majorType byte

const (
	majorText  majorType = 3
	majorArray majorType = 4
	majorMap   majorType = 5
)

func allAre(major majorType, items ...cbor.RawMessage) bool {
	for _, item := range items {
		if len(item) == 0 || majorType(item[0]>>5) != major {
			return false
		}
	}
	return true
}

// rawMap is a struct or a map whose keys and values are left as they are written.
type rawMap map[rawKey]cbor.RawMessage

// mapOf returns no pairs of a map that cannot be read, as one with a key twice cannot.
func mapOf(item cbor.RawMessage) rawMap {
	pairs := rawMap{}
	if decoder.Unmarshal(item, &pairs) != nil {
		return rawMap{}
	}
	return pairs
}

// arrayOf returns no items of an array that cannot be read.
func arrayOf(item cbor.RawMessage) []cbor.RawMessage {
	var items []cbor.RawMessage
	if decoder.Unmarshal(item, &items) != nil {
		return nil
	}
	return items
}

func (m rawMap) anyKey() cbor.RawMessage {
	for key := range m {
		return cbor.RawMessage(key)
	}
	return nil
}

// rawKey is a key as it is written, since a struct or an array has no other form that a Go
// map could hold.
type rawKey string

// namesField reports whether a struct's field could have the key: an integer or a text.
func (k rawKey) namesField() bool { return majorType(k[0]>>5) <= majorText }

func (k rawKey) MarshalCBOR() ([]byte, error) { return []byte(k), nil }

func (k *rawKey) UnmarshalCBOR(data []byte) error {
	*k = rawKey(data)
	return nil
}
