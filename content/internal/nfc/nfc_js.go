// Package nfc spells a name in Unicode's form C, in which an accented letter has one spelling.
package nfc

import (
	"strings"
	"syscall/js"
	"unicode/utf8"
)

var normalize = js.Global().Get("String").Get("prototype").Get("normalize")

// Of returns a name in that form. The browser has the tables, which would add 50 kB to a download.
func Of(name string) string {
	// Most names are ASCII, and JavaScript would change bytes that are not text.
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) || !utf8.ValidString(name) {
		return name
	}
	// It would also take a leading U+FEFF for a byte-order mark.
	return normalize.Call("call", " "+name, "NFC").String()[1:]
}
