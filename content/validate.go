package content

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

const whiteSpace = " \t\r\n"

var (
	errEmptyDocument = errors.New("the document is empty")
	errCutShort      = errors.New("unexpected end of file: a string, array or object is not closed")
	errTrailingText  = errors.New("unexpected text after the document's one value")
)

// validate finds the first fault in plain JSON text, and its offset. Beyond the grammar it
// checks what canonicalising would let through: depth, and numbers that it would clamp.
func validate(text []byte) (offset int, err error) {
	if len(bytes.TrimLeft(text, whiteSpace)) == 0 {
		return 0, errEmptyDocument
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text)) // a Buffer is read in place
	for {
		var number jsontext.Value
		if decoder.PeekKind() == jsontext.KindNumber {
			number, err = decoder.ReadValue()
		} else {
			_, err = decoder.ReadToken()
		}
		end := int(decoder.InputOffset())
		switch {
		case err != nil:
			return explain(text, err)
		case number != nil && !fitsFloat64(number):
			return end - len(number), fmt.Errorf("the number %s is out of range", excerpt(number))
		case decoder.StackDepth() > maxDepth:
			return end - 1, errTooDeep
		case decoder.StackDepth() == 0:
			if rest := bytes.TrimLeft(text[end:], whiteSpace); len(rest) > 0 {
				return len(text) - len(rest), withHint(errTrailingText, rest)
			}
			return 0, nil
		}
	}
}

// fitsFloat64 reports whether a JSON number neither overflows a float64 nor vanishes to zero.
func fitsFloat64(number []byte) bool {
	const surelyFits = 300 // digits, without an exponent
	digits := number
	if exponent := bytes.IndexAny(number, "eE"); exponent >= 0 {
		digits = number[:exponent]
	} else if len(number) <= surelyFits {
		return true
	}
	f, err := strconv.ParseFloat(string(number), 64)
	return err == nil && (f != 0 || !bytes.ContainsAny(digits, "123456789"))
}

// explain rewords the parser's error for the person who typed the file.
func explain(text []byte, err error) (offset int, cause error) {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, io.ErrUnexpectedEOF) { // reading from memory fails only at the end
		return len(bytes.TrimRight(text, whiteSpace)), errCutShort
	}
	offset = int(syntax.ByteOffset)
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return offset, fmt.Errorf("duplicate key %q", excerpt(syntax.JSONPointer.LastToken()))
	}
	return offset, withHint(syntax.Err, text[offset:])
}

// mistakes lists the common ones by the text at which the parser stops.
var mistakes = []struct {
	prefixes []string
	hint     string
}{
	{[]string{"/*"}, "the comment is never closed"},
	{[]string{"#"}, "start a comment with //"},
	{[]string{"'", "‘", "’", "“", "”", "„"}, "use straight double quotes"},
	{[]string{`\`}, `write a backslash as \\`},
	{[]string{"\r", "\n"}, "the line ends too soon"},
	{[]string{"NaN", "Infinity"}, "JSON has no NaN or Infinity"},
	{[]string{"<<<<<<<"}, "resolve the merge conflict"},
	{[]string{"```"}, "remove the Markdown fence"},
}

func withHint(err error, rest []byte) error {
	for _, mistake := range mistakes {
		for _, prefix := range mistake.prefixes {
			if bytes.HasPrefix(rest, []byte(prefix)) {
				return fmt.Errorf("%w: %s", err, mistake.hint)
			}
		}
	}
	return err
}
