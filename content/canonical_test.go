package content_test

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
)

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func le(text string) string { return inUTF16(binary.LittleEndian, text) }
func be(text string) string { return inUTF16(binary.BigEndian, text) }

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestCanonical(t *testing.T) {
	const hero = `{"hp":100,"name":"Zoë 🦊"}`
	tests := []struct{ name, text, want string }{
		{"already canonical", hero, hero},
		{"key order and white space", "\n{ \"name\" :\t\"Zoë 🦊\",\n  \"hp\": 100 }\n", hero},
		{"CRLF", "{\r\n\"hp\":100, // full\r\n\"name\":\"Zoë 🦊\"}\r\n", hero},
		{"CR", "{\r\"hp\":100, // full\r\"name\":\"Zoë 🦊\"}\r", hero},
		{"escapes", `{"\u0068p":100,"name":"Zo\u00EB \ud83e\udd8a"}`, hero},
		{"byte-order mark", "\uFEFF" + hero, hero},
		{"two marks", "\uFEFF\uFEFF" + hero, hero},
		{"UTF-16LE", le("\uFEFF" + hero), hero},
		{"UTF-16BE", be("\uFEFF" + hero), hero},
		{"UTF-16 of one character", le("\uFEFF7"), "7"},
		{"U+FFFD", "\uFEFF\"🦊\uFFFD\"", "\"🦊\uFFFD\""},
		{"U+FFFD in UTF-16LE", le("\uFEFF\uFEFF\"🦊\uFFFD\""), "\"🦊\uFFFD\""},
		{"U+FFFD in UTF-16BE", be("\uFEFF\"🦊\uFFFD\""), "\"🦊\uFFFD\""},

		{"comment at the end with no line end", "1 // one", "1"},
		{"comments everywhere", `/**/{/*a*/"a"/***/:/*/*/1/* // */}/* " */`, `{"a":1}`},
		{"line separator in a comment", "[1 // a\u2028,2\u2029,3\n]", "[1]"},
		{"comment marks in strings", `["//", "/*", "\"//", "\\", "*/", ",]"]`, `["//","/*","\"//","\\","*/",",]"]`},
		{"trailing commas", `{"a":[1,[],{},],}`, `{"a":[1,[],{}]}`},
		{"comment after a trailing comma", "[1, // more later\n /* 2, */ ]", "[1]"},

		{"spellings of 100", "[100, 100.0, 1e2, 1E+2, 0.1e3, 1000e-1]", "[100,100,100,100,100,100]"},
		{"spellings of 0", "[0, -0, 0.0, -0.0, 0e999, -0E-999]", "[0,0,0,0,0,0]"},
		{"fractions", "[0.50, 1e-6, 0.0000001]", "[0.5,0.000001,1e-7]"},
		{"2^53", "[9007199254740992, 9.007199254740992e15]", "[9007199254740992,9007199254740992]"},
		{"plain integers stay exact", "[9007199254740993, -18446744073709551617]", "[9007199254740993,-18446744073709551617]"},
		{"other spellings round", "9007199254740993.0", "9007199254740992"},
		{"extremes", "[1.7976931348623157e308, 5e-324]", "[1.7976931348623157e+308,5e-324]"},

		{"keys sort by UTF-16 unit", "{\"\uFF21\":1,\"🦊\":2,\"a\":3,\"B\":4}", "{\"B\":4,\"a\":3,\"🦊\":2,\"\uFF21\":1}"},
		{"strings keep their normal form", "[\"e\u0301\",\"é\"]", "[\"e\u0301\",\"é\"]"},
		{"shortest escapes", `"\/\u000a\u001F\u003c"`, `"/\n\u001f<"`},
		{"deepest nesting", nested(256), nested(256)},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			data := []byte(test.text)
			got, err := content.Canonical("a.json", data)
			require.NoError(t, err)
			assert.Equal(t, test.want, string(got))
			clear(got)
			assert.Equal(t, test.text, string(data), "the input is neither changed nor shared")
		})
	}
}

func TestCanonicalRefuses(t *testing.T) {
	tests := []struct{ name, text, place, cause string }{
		{"nothing", "", "1:1", "empty"},
		{"only a comment", "// soon\n", "1:1", "empty"},
		{"duplicate key", "{\n \"hp\": 1,\n \"hp\": 2\n}", "3:2", `duplicate key "hp"`},
		{"duplicate key by an escape", `[{"a/b":1,"a\/b":1}]`, "1:11", `duplicate key "a/b"`},
		{"overflow", "[\n-1e400]", "2:1", "the number -1e400 is out of range"},
		{"underflow", "[1e-400]", "1:2", "out of range"},
		{"long integer", "1" + strings.Repeat("0", 309), "1:1", "out of range"},
		{"too deep", nested(257), "1:257", "more than 256 deep"},
		{"far too deep", strings.Repeat(`{"":`, 1<<16), "1:1025", "more than 256 deep"},

		{"missing comma", "[\n1\n2]", "3:1", "expecting ',' or ']'"},
		{"only a comma", "[,]", "1:2", "invalid character ','"},
		{"two trailing commas", "[1,,]", "1:4", "invalid character ','"},
		{"comma for a value", `{"a":,}`, "1:6", "invalid character ','"},
		{"comma after the value", "{},", "1:3", "after the document's one value"},
		{"two values", "{}\n{}", "2:1", "after the document's one value"},
		{"comment inside a number", "[1/**/2]", "1:7", "invalid character '2'"},
		{"wrong bracket", "[1}", "1:3", "invalid character '}'"},
		{"bare key", "{hp: 1}", "1:2", "invalid character 'h'"},
		{"NaN", "[NaN]", "1:2", "no NaN or Infinity"},
		{"infinity", "[-Infinity]", "1:3", "no NaN or Infinity"},
		{"Markdown", "```json\n[]\n```", "1:1", "Markdown fence"},
		{"cut short", "{\"a\": [1,\n2\n\n", "2:2", "unexpected end of file"},
		{"open comment", "[1,\n /* 2]", "2:2", "never closed"},
		{"open string", "[\"a,\n\"b\"]", "1:5", "the line ends too soon"},
		{"single quotes", "{'a': 1}", "1:2", "straight double quotes"},
		{"curly quotes", "{“a”: 1}", "1:2", "straight double quotes"},
		{"shell comment", "# heroes\n[]", "1:1", "start a comment with //"},
		{"Windows path", `"art\icons"`, "1:5", `write a backslash as \\`},
		{"merge conflict", "[\n<<<<<<< HEAD\n1]", "2:1", "merge conflict"},
		{"half an escaped pair", `["\ud83e", 12345]`, "1:3", "surrogate pair"},

		{"Latin-1", "[\n\"Zo\xEB\"]", "2:4", "invalid UTF-8 (byte 0xEB)"},
		{"UTF-16 of odd length", le("\uFEFF[\n1]") + "\n", "2:3", "half of a character"},
		{"UTF-16 cut in a pair", be("\uFEFF\"🦊")[:6], "1:2", "half of a character"},
		{"UTF-16 with half a pair", le("\uFEFF\"") + "\x3E\xD8" + le(`a"`), "1:2", "of a surrogate pair"},
		{"half a pair after U+FFFD", le("\uFEFF\uFEFF\"\uFFFD") + "\x3E\xD8" + le(`a"`), "1:3", "of a surrogate pair"},
		{"Latin-1 after a mark and U+FFFD", "\uFEFF\"\uFFFD\xEB\"", "1:3", "invalid UTF-8 (byte 0xEB)"},
		{"UTF-16LE without a mark", le(`// é` + "\n{}"), "1:1", "UTF-16 with no byte-order mark, UTF-32 or binary: save the file as UTF-8"},
		{"UTF-16BE without a mark", be("{}"), "1:1", "UTF-16 with no byte-order mark"},
		{"UTF-32LE", "\xFF\xFE\x00\x001\x00\x00\x00", "1:1", "UTF-32"},
		{"UTF-32BE", "\x00\x00\x001", "1:1", "UTF-32"},

		{"lines end in three ways", "[\r\n1,\r2,\n?]", "4:1", "invalid character '?'"},
		{"lines in comments count", "/*\n\n*/?", "3:3", "invalid character '?'"},
		{"columns count characters", "\uFEFF/*é*/[\"🦊\",?]", "1:11", "invalid character '?'"},
		{"places in UTF-16", le("\uFEFF[\r\n\"🦊\",?]"), "2:5", "invalid character '?'"},
		{"the first fault wins", `[1e999, {"a":1,"a":1}, /*`, "1:2", "out of range"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := content.Canonical("a.json", []byte(test.text))
			require.ErrorContains(t, err, "a.json:"+test.place+": ")
			assert.ErrorContains(t, err, test.cause)
		})
	}
}

func TestErrorsQuoteLittleOfTheInput(t *testing.T) {
	long := strings.Repeat("9", 1<<16)
	for _, text := range []string{long, "x" + long, `{"` + long + `":1,"` + long + `":2}`} {
		_, err := content.Canonical("a.json", []byte(text))
		require.Error(t, err)
		assert.Less(t, len(err.Error()), 200)
	}
}

func TestSizeLimit(t *testing.T) {
	data := bytes.Repeat([]byte("x"), content.MaxBytes+1)
	_, err := content.Canonical("a.json", data)
	assert.EqualError(t, err, "a.json: takes the content past its limit of 64 MiB")

	_, err = content.FromBytes(map[string][]byte{"a.json": []byte("12"), "b.json": data[2:]})
	assert.EqualError(t, err, "b.json: takes the content past its limit of 64 MiB", "the limit is on the sum")

	_, err = content.FromBytes(map[string][]byte{"a.json": []byte("1"), "b.json": data[2:]})
	assert.ErrorContains(t, err, "b.json:1:1: invalid character", "a set of just the limit is parsed")
}
