package content

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// goMapping is encoding/json's, which every Go programmer knows, except where that would
// lose data in silence. Its errors also give the index of an array's element.
var goMapping = json.JoinOptions(
	jsonv1.DefaultOptionsV1(),
	jsonv1.ReportErrorsWithLegacySemantics(false),
	jsonv1.UnmarshalArrayFromAnyLength(false),
	jsontext.AllowDuplicateNames(false),
	jsontext.AllowInvalidUTF8(false),
)

// FromValues makes a set from Go values, keyed by name as in [FromBytes]. Each is marshalled as
// by [encoding/json.Marshal], except that a string that is not UTF-8 is an error.
func FromValues(values map[string]any) (*Set, error) {
	set, err := build(slices.Sorted(maps.Keys(values)), func(file string, _ int) ([]byte, error) {
		data, err := json.Marshal(values[file], goMapping)
		return data, explainMapping("encode", err)
	})
	if fault, ok := errors.AsType[*Error](err); ok {
		fault.Line, fault.Column = 0, 0 // they point into text that the caller never saw
	}
	return set, err
}

// Decode stores the named document, or file of JSON, in the value that into points to, as [encoding/json.Unmarshal]
// does, except that a Go array takes only a JSON array of its length, and two keys may not
// fill one field.
//
// An error names the document and, by a JSON Pointer such as "/2/speed", the place in it.
// If the set has no such document, the error matches [fs.ErrNotExist].
func (s *Set) Decode(name string, into any) error {
	doc, ok := s.lookup(name)
	if !ok {
		return &Error{File: name, Err: fs.ErrNotExist}
	}
	text := []byte(doc.canonical)
	if doc.unparsed {
		var err error
		if text, err = Canonical(doc.file, text); err != nil {
			return err
		}
	}
	if err := json.Unmarshal(text, into, goMapping); err != nil {
		return &Error{File: doc.file, Err: explainMapping("decode", err)}
	}
	return nil
}

// explainMapping rewords the library's errors, whose text varies on purpose from run to run.
func explainMapping(verb string, err error) error {
	var place jsontext.Pointer
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		place, err = semantic.JSONPointer, mismatch(verb, semantic)
	} else if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		place, err = syntax.JSONPointer, syntax.Err
	}
	if place == "" {
		return err
	}
	return fmt.Errorf("at %q: %w", excerpt(place), err)
}

var kindNames = map[jsontext.Kind]string{
	jsontext.KindNull:        "null",
	jsontext.KindFalse:       "false",
	jsontext.KindTrue:        "true",
	jsontext.KindString:      "a string",
	jsontext.KindNumber:      "a number",
	jsontext.KindBeginObject: "an object",
	jsontext.KindEndObject:   "an object",
	jsontext.KindBeginArray:  "an array",
	jsontext.KindEndArray:    "an array",
}

func mismatch(verb string, e *json.SemanticError) error {
	subject := fmt.Sprint(e.GoType)
	if len(e.JSONValue) > 0 {
		subject = excerpt(e.JSONValue) + " into " + subject
	} else if kind, ok := kindNames[e.JSONKind]; ok {
		subject = kind + " into " + subject
	}
	if e.Err == nil {
		return fmt.Errorf("cannot %s %s", verb, subject)
	}
	return fmt.Errorf("cannot %s %s: %w", verb, subject, e.Err)
}
