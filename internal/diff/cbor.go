package diff

// CBOR is read in place here. The library would build a tree many times the
// size of its input, or scan each level of nesting again.

// kind is a major type of CBOR.
type kind uint8

const (
	kindUnsigned kind = iota
	kindNegative
	kindBytes
	kindText
	kindList
	kindMap
	kindTag
	kindSimple
)

// head opens an item.
type head struct {
	kind kind
	// n is a number, a length, a tag or the bits of a float, as kind has it.
	n uint64
	// width is how many bytes after the first held n.
	width int
}

// readHead refuses the indefinite lengths, which deterministic CBOR never has.
func readHead(data []byte) (h head, rest []byte, ok bool) {
	if len(data) == 0 {
		return h, nil, false
	}
	h.kind, h.n = kind(data[0]>>5), uint64(data[0]&31)
	if h.n < 24 {
		return h, data[1:], true
	}
	h.width = 1 << (h.n - 24)
	if h.width > 8 || h.width >= len(data) {
		return h, nil, false
	}
	h.n = 0
	for _, b := range data[1 : 1+h.width] {
		h.n = h.n<<8 | uint64(b)
	}
	return h, data[1+h.width:], true
}

// skip returns what follows count items. It counts instead of recursing, so
// depth costs nothing.
func skip(data []byte, count uint64) (rest []byte, ok bool) {
	for ; count > 0; count-- {
		var h head
		if h, data, ok = readHead(data); !ok {
			return nil, false
		}
		if h.kind >= kindBytes && h.kind <= kindMap && h.n > uint64(len(data)) {
			return nil, false
		}
		switch h.kind {
		case kindBytes, kindText:
			data = data[h.n:]
		case kindList:
			count += h.n
		case kindMap:
			count += 2 * h.n
		case kindTag:
			count++
		}
	}
	return data, true
}

// isState reports whether data is one whole map. What follows relies on that.
func isState(data []byte) bool { return isItem(data) && kind(data[0]>>5) == kindMap }

func isItem(data []byte) bool {
	rest, ok := skip(data, 1)
	return ok && len(rest) == 0
}

// open returns the head of an item that is known to be whole, and what follows it.
func open(data []byte) (h head, rest []byte) {
	h, rest, _ = readHead(data)
	return h, rest
}

// cut splits off an item that is known to be whole.
func cut(data []byte) (item, rest []byte) {
	rest, _ = skip(data, 1)
	return data[:len(data)-len(rest)], rest
}
