package diff

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/internal/state"
)

const (
	// maxText is the most bytes of a string that are shown.
	maxText = 40
	// maxValue is the length at which a list or a map is broken off.
	maxValue = 60
	// maxPath is the length past which a path loses its middle.
	maxPath  = 200
	ellipsis = "..."
)

type segment = state.Segment

func showPath(path []segment) string {
	var s string
	for i, part := range path {
		if len(s) > maxPath && i < len(path)-1 {
			return s + ellipsis + strings.TrimPrefix(showSegment(path[len(path)-1]), ".")
		}
		s += showSegment(part)
		s = strings.TrimPrefix(s, ".")
	}
	return s
}

func showSegment(s segment) string {
	if s.Key == nil {
		return "[" + strconv.FormatUint(s.Index, 10) + "]"
	}
	if name := fieldName(s.Key); name != "" {
		return "." + name
	}
	return "[" + show(s.Key) + "]"
}

// fieldName returns the text of a key that could be a Go field's name, or "".
func fieldName(key []byte) string {
	h, rest := open(key)
	if h.kind != kindText || h.n > maxValue {
		return ""
	}
	name := string(rest[:h.n])
	for i, r := range name {
		allowed := r == '_' || unicode.IsLetter(r) || i > 0 && unicode.IsDigit(r)
		if !allowed {
			return ""
		}
	}
	return name
}

// showApart shows two unequal items so that they look unequal.
func showApart(a, b []byte) (shownA, shownB string) {
	shownA, shownB = show(a), show(b)
	if shownA != shownB {
		return shownA, shownB
	}
	headA, inA := open(a)
	headB, inB := open(b)
	if headA.kind == kindText && headB.kind == kindText && string(inA) != string(inB) {
		from := max(0, sharedPrefix(inA, inB)-maxText/2)
		for i := 1; i < utf8.UTFMax && from > 0 && !utf8.RuneStart(inA[from]); i++ {
			from--
		}
		return ellipsis + showText(inA[from:]), ellipsis + showText(inB[from:])
	}
	from := sharedPrefix(a, b)
	at := " (byte " + strconv.Itoa(from) + " on: "
	return shownA + at + showBytes(a[from:]) + ")", shownB + at + showBytes(b[from:]) + ")"
}

// show writes the start of data's first item much as Go would.
func show(data []byte) string {
	var p printer
	p.item(data)
	return p.String()
}

// printer stops for good once it is full, so it never has to skip anything.
type printer struct {
	strings.Builder
	full bool
}

func (p *printer) write(s string) {
	if !p.full {
		p.WriteString(s)
	}
}

func (p *printer) item(data []byte) (rest []byte) {
	if p.Len() >= maxValue {
		p.write(ellipsis)
		p.full = true
		return nil
	}
	h, rest := open(data)
	switch h.kind {
	case kindUnsigned:
		p.write(strconv.FormatUint(h.n, 10))
	case kindNegative:
		p.write(showNegative(h.n))
	case kindBytes:
		p.write(showBytes(rest[:h.n]))
		return rest[h.n:]
	case kindText:
		p.write(showText(rest[:h.n]))
		return rest[h.n:]
	case kindList, kindMap:
		return p.members(h, rest)
	case kindTag:
		p.write("tag " + strconv.FormatUint(h.n, 10) + " ")
		return p.item(rest)
	case kindSimple:
		p.write(showSimple(h, data[:1+h.width]))
	}
	return rest
}

func (p *printer) members(h head, data []byte) (rest []byte) {
	brackets := "[]"
	if h.kind == kindMap {
		brackets = "{}"
	}
	p.write(brackets[:1])
	for i := uint64(0); i < h.n && !p.full; i++ {
		if i > 0 {
			p.write(", ")
		}
		if h.kind == kindMap {
			data = p.key(data)
		}
		data = p.item(data)
	}
	p.write(brackets[1:])
	return data
}

func (p *printer) key(data []byte) (rest []byte) {
	if name := fieldName(data); name != "" && p.Len() < maxValue {
		p.write(name)
		_, rest = cut(data)
	} else {
		rest = p.item(data)
	}
	p.write(": ")
	return rest
}

func showNegative(n uint64) string {
	if n == math.MaxUint64 {
		return "-18446744073709551616"
	}
	return "-" + strconv.FormatUint(n+1, 10)
}

func showBytes(b []byte) string {
	switch {
	case len(b) == 0:
		return "[]"
	case len(b) > maxRun:
		return "0x" + hex.EncodeToString(b[:maxRun]) + ellipsis
	}
	return "0x" + hex.EncodeToString(b)
}

func showText(text []byte) string {
	if len(text) <= maxText {
		return strconv.Quote(string(text))
	}
	end := maxText
	for end > maxText-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return strconv.Quote(string(text[:end])) + ellipsis
}

func showSimple(h head, item []byte) string {
	var f float64
	switch {
	case h.width >= 2 && cbor.Unmarshal(item, &f) == nil:
		return strconv.FormatFloat(f, 'g', -1, max(32, 8*h.width))
	case h.n == 20:
		return "false"
	case h.n == 21:
		return "true"
	case h.n == 22:
		return "nil"
	}
	return "simple " + strconv.FormatUint(h.n, 10)
}
