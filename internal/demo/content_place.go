package demo

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules/fixed"
)

// place is somewhere in a document. Its checks record the first fault, so that
// a list of them reads with no error handling in between.
type place struct {
	document string
	// pointer is a JSON Pointer, as in the errors of package content.
	pointer string
	fault   *error
}

func (p place) at(key any) place {
	p.pointer = fmt.Sprintf("%s/%v", p.pointer, key)
	return p
}

func (p place) fail(format string, args ...any) {
	if *p.fault != nil {
		return
	}
	err := fmt.Errorf(format, args...)
	if p.pointer != "" {
		err = fmt.Errorf("%s %w", p.pointer, err)
	}
	*p.fault = &content.Error{File: p.document, Err: err}
}

type rangeError struct{ value, least, most fixed.Num }

func (e rangeError) Error() string {
	if e.most == 0 {
		return fmt.Sprintf("is %v, but has no use here", e.value)
	}
	return fmt.Sprintf("is %v, and must be from %v to %v", e.value, e.least, e.most)
}

func (p place) number(field string, value, least, most int32) {
	p.measure(field, fixed.Int(value), fixed.Int(least), fixed.Int(most))
}

func (p place) measure(field string, value, least, most fixed.Num) {
	if value < least || value > most {
		p.at(field).fail("%w", rangeError{value, least, most})
	}
}

func (p place) text(field, value string, most int) {
	if n := utf8.RuneCountInString(value); n < 1 || n > most {
		p.at(field).fail("has %d characters, and must have from 1 to %d", n, most)
	}
}

// checkEach checks a list's length, and then each of its entries.
func checkEach[T any](p place, list []T, most int, check func(place, *T)) {
	if len(list) < 1 || len(list) > most {
		p.fail("has %d entries, and must have from 1 to %d", len(list), most)
		return
	}
	for i := range list {
		check(p.at(i), &list[i])
	}
}

// isHexColor does without regexp, which would add much to the page's download.
func isHexColor(color string) bool {
	digits, ok := strings.CutPrefix(color, "#")
	return ok && len(digits) == 6 && strings.Trim(digits, "0123456789abcdefABCDEF") == ""
}

// checkKinds is checkEach for entries with labels.
func checkKinds[T labelled](p place, list []T, check func(place, *T)) {
	seen := map[string]bool{}
	checkEach(p, list, maxKinds, func(p place, entry *T) {
		label := (*entry).label()
		p.text("id", label.ID, maxID)
		p.text("name", label.Name, maxName)
		if seen[label.ID] {
			p.at("id").fail("is %q, which an earlier entry has taken", label.ID)
		}
		seen[label.ID] = true
		if !isHexColor(label.Color) {
			p.at("color").fail(`is %q, and must look like "#ff8800"`, label.Color)
		}
		check(p, entry)
	})
}

// refer returns the index of the entry that an id refers to.
func refer[T labelled](p place, id string, list []T, document string) uint8 {
	index := indexOf(list, id)
	if index < 0 {
		p.fail("is %q, which is not an id in %s", id, document)
	}
	return uint8(index)
}
