package fixed

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
)

const (
	places = 9
	// longestText is the length of Min's.
	longestText = 21
	// floatDigits is how many digits are sure to outlive a float, which canonical
	// JSON makes of every fraction.
	floatDigits = 15
)

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// Parse reads a decimal number such as 12, -0.25 or 1e-7. It never rounds: a
// number that is out of range, or finer than a billionth, is an error.
func Parse(text string) (Num, error) {
	const outOfRange = "is out of range: fixed-point numbers reach about ±9.2e9"
	unsigned, negative := strings.CutPrefix(text, "-")
	mantissa, exponent, ok := cutExponent(unsigned)
	whole, fraction, pointed := strings.Cut(mantissa, ".")
	decimal := isDigits(whole) && (!pointed || isDigits(fraction))
	if !ok || !decimal {
		return 0, refusal(text, "is not a number")
	}
	var magnitude uint64 // 19 digits cannot overflow it
	power := places + exponent + int64(len(whole))
	for i := range len(mantissa) {
		if mantissa[i] == '.' {
			continue
		}
		power--
		switch digit := uint64(mantissa[i] - '0'); {
		case digit == 0:
		case power < 0:
			return 0, refusal(text, "has more than 9 decimal places")
		case power >= int64(len(powersOfTen)):
			return 0, refusal(text, outOfRange)
		default:
			magnitude += digit * powersOfTen[power]
		}
	}
	n := signed(magnitude, negative)
	if n.magnitude() != magnitude {
		return 0, refusal(text, outOfRange)
	}
	return n, nil
}

func cutExponent(text string) (mantissa string, exponent int64, ok bool) {
	at := strings.IndexAny(text, "eE")
	if at < 0 {
		return text, 0, true
	}
	digits, negative := strings.CutPrefix(text[at+1:], "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	for i := range len(digits) {
		exponent = min(10*exponent+int64(digits[i]-'0'), 1<<50) // past the length of any text
	}
	if negative {
		exponent = -exponent
	}
	return text[:at], exponent, isDigits(digits)
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

func refusal(text, why string) error {
	const shown = 40
	if len(text) > shown {
		text = text[:shown] + "..."
	}
	return errors.New(strconv.Quote(text) + " " + why)
}

// String returns the shortest decimal that [Parse] reads back as n.
func (n Num) String() string { return string(n.appendText(make([]byte, 0, longestText))) }

func (n Num) appendText(text []byte) []byte {
	const one = uint64(One)
	if n < 0 {
		text = append(text, '-')
	}
	text = strconv.AppendUint(text, n.magnitude()/one, 10)
	if n%One == 0 {
		return text
	}
	// A leading 1 keeps the fraction's zeros, and then becomes the point.
	point := len(text)
	text = strconv.AppendUint(text, one+n.magnitude()%one, 10)
	text[point] = '.'
	return bytes.TrimRight(text, "0")
}

// MarshalText writes [Num.String].
func (n Num) MarshalText() ([]byte, error) { return n.appendText(make([]byte, 0, longestText)), nil }

// UnmarshalText reads as [Parse] does.
func (n *Num) UnmarshalText(text []byte) error {
	parsed, err := Parse(string(text))
	if err == nil {
		*n = parsed
	}
	return err
}

// MarshalJSON writes a JSON number, or a string if n has more than 15 digits,
// which canonical JSON might round.
func (n Num) MarshalJSON() ([]byte, error) {
	text := n.appendText(nil)
	if len(bytes.TrimPrefix(text, []byte("-"))) > floatDigits+len(".") {
		return strconv.AppendQuote(nil, string(text)), nil
	}
	return text, nil
}

// UnmarshalJSON reads a number, or a string that holds one, as [Parse] does. It
// leaves n alone for null.
//
// In content, a number that Parse refuses is an error that names the file and the field.
// Canonical JSON may round a fraction of more than 15 digits before the game sees it, so
// write such a number as a string: "1234567.123456789".
func (n *Num) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	if last := len(data) - 1; last > 0 && data[0] == '"' && data[last] == '"' {
		data = data[1:last]
	}
	return n.UnmarshalText(data)
}
