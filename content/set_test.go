package content_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
)

type files map[string]string

func (f files) read() (*content.Set, error) {
	data := map[string][]byte{}
	for name, text := range f {
		data[name] = []byte(text)
	}
	return content.FromBytes(data)
}

func (f files) set(t *testing.T) *content.Set {
	t.Helper()
	set, err := f.read()
	require.NoError(t, err)
	return set
}

func TestSetHashFollowsItsDefinition(t *testing.T) {
	set := files{"b.json": "[ 2.0 ]", "a/x.json": "1", "a-z": "{}"}.set(t)
	sum := func(text string) content.Hash { return sha256.Sum256([]byte(text)) }

	assert.Equal(t, []string{"a-z", "a/x", "b"}, set.Names())
	assert.Equal(t, sum(fmt.Sprintf("%s  a-z\n%s  a/x\n%s  b\n", sum("{}"), sum("1"), sum("[2]"))), set.Hash())
	hash, ok := set.DocumentHash("b")
	assert.True(t, ok)
	assert.Equal(t, sum("[2]"), hash)
}

func TestSetHashIgnores(t *testing.T) {
	want := files{"café.json": "1"}.set(t).Hash()
	for name, same := range map[string]files{
		"the suffix":             {"café": "1"},
		"the case of the suffix": {"café.JSON": "1"},
		"the normal form":        {"cafe\u0301.json": "1"},
		"hidden files":           {"café.json": "1", "._café.json": "\x00", ".git/a.json": "", "a/.b.json": ""},
	} {
		assert.Equal(t, want, same.set(t).Hash(), name)
	}
}

func TestSetHashNotices(t *testing.T) {
	want := files{"a": "[1,2]", "b": "3"}.set(t).Hash()
	for name, other := range map[string]files{
		"a value":            {"a": "[1,2]", "b": "4"},
		"a type":             {"a": "[1,2]", "b": `"3"`},
		"an array's order":   {"a": "[2,1]", "b": "3"},
		"the case of a name": {"A": "[1,2]", "b": "3"},
		"a folder":           {"a": "[1,2]", "c/b": "3"},
		"swapped documents":  {"b": "[1,2]", "a": "3"},
		"one more document":  {"a": "[1,2]", "b": "3", "c": "null"},
	} {
		assert.NotEqual(t, want, other.set(t).Hash(), name)
	}
}

func TestFromBytesRefuses(t *testing.T) {
	for want, bad := range map[string]files{
		"no JSON documents or other data files found":         {".hidden.json": "1"},
		`a.json: "a" and "a.json" both name the document "a"`: {"a": "1", "a.json": "1"},
		`é: "e\u0301" and "\u00e9" both name`:                 {"é": "1", "e\u0301": "1"},
		"a document's name is empty":                          {"": "1"},
		"./a: the name is not a clean relative path":          {"./a": "1"},
		"../a: the name is not a clean relative path":         {"../a": "1"},
		"/a: the name is not a clean relative path":           {"/a": "1"},
		`a\b: the name holds a backslash`:                     {`a\b`: "1"},
		`"a\nb": the name holds a control character`:          {"a\nb": "1"},
		`"\xff": the name is not UTF-8`:                       {"\xff": "1"},
		"a.json:1:1: invalid character":                       {"a.json": "?", "b.json": "?", "c.json": "?"},
	} {
		set, err := bad.read()
		assert.ErrorContains(t, err, want)
		assert.Nil(t, set)
	}
}

func TestErrorGivesItsParts(t *testing.T) {
	_, err := files{"good.json": "1", "levels/Bad.JSON": "[\n\n ?]"}.read()
	var fault *content.Error
	require.ErrorAs(t, err, &fault)
	assert.Equal(t, &content.Error{File: "levels/Bad.JSON", Line: 3, Column: 2, Err: fault.Unwrap()}, fault)
	assert.ErrorContains(t, fault.Err, "invalid character '?'")
}

func TestLookup(t *testing.T) {
	set := files{"café.json": "1", "a.json": "2", "a.json.json": "3"}.set(t)
	for name, want := range map[string]string{
		"café": "1", "café.json": "1", "cafe\u0301.Json": "1",
		"a": "2", "a.json": "3", "a.json.json": "3",
		"Café": "", "": "",
	} {
		got, ok := set.Bytes(name)
		assert.Equal(t, want, string(got), name)
		assert.Equal(t, want != "", ok, name)
	}
}

// scribbler breaks the contract of json.Unmarshaler.
type scribbler struct{}

func (*scribbler) UnmarshalJSON(data []byte) error {
	clear(data)
	return nil
}

func TestCallersCannotAlterASet(t *testing.T) {
	input := []byte("[1]")
	set, err := content.FromBytes(map[string][]byte{"a": input})
	require.NoError(t, err)

	output, _ := set.Bytes("a")
	clear(input)
	clear(output)
	clear(set.Names())
	require.NoError(t, set.Decode("a", &scribbler{}))

	output, _ = set.Bytes("a")
	assert.Equal(t, "[1]", string(output))
	assert.Equal(t, []string{"a"}, set.Names())
}

func TestNoContent(t *testing.T) {
	for _, set := range []*content.Set{nil, {}} {
		assert.Empty(t, set.Names())
		assert.Zero(t, set.Hash())
		_, ok := set.Bytes("a")
		assert.False(t, ok)
		_, ok = set.DocumentHash("a")
		assert.False(t, ok)
		assert.ErrorIs(t, set.Decode("a", new(int)), fs.ErrNotExist)
	}
}
