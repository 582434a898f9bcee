package demo

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/go-json-experiment/json"

	"github.com/coopkit/coopkit/content"
)

//go:embed content/*.json
var embedded embed.FS

// Files returns the built-in documents as they were written, comments and all.
func Files() fs.FS {
	files, _ := fs.Sub(embedded, "content") // fails only on a malformed name
	return files
}

// Content returns the built-in content.
func Content() (*content.Set, error) { return content.FromFS(Files()) }

// Check says why the game cannot be played with some content, naming the
// document and the field. Content that passes cannot break the simulation.
func Check(c *content.Set) error {
	_, err := ReadCatalog(c)
	return err
}

// ReadCatalog reads and checks content.
func ReadCatalog(c *content.Set) (*Catalog, error) {
	catalog := new(Catalog)
	err := cmp.Or(
		decode(c, "heroes.json", &catalog.Heroes),
		decode(c, "enemies.json", &catalog.Enemies),
		decode(c, "weapons.json", &catalog.Weapons),
		decode(c, "upgrades.json", &catalog.Upgrades),
		decode(c, "waves.json", &catalog.Waves),
	)
	if err == nil {
		err = catalog.resolve()
	}
	if err == nil {
		catalog.Map, err = readMap(c)
	}
	if err != nil {
		return nil, err
	}
	return catalog, nil
}

func decode[T any](c *content.Set, document string, into *[]T) error {
	if err := c.Decode(document, into); err != nil {
		return err
	}
	// Decode skips unknown fields, which would hide a misspelt optional one.
	data, _ := c.Bytes(document)
	return decodeStrictly(document, data, new([]T))
}

func decodeStrictly[T any](document string, data []byte, into *T) error {
	err := json.Unmarshal(data, into, json.RejectUnknownMembers(true))
	if fault, ok := errors.AsType[*json.SemanticError](err); ok && errors.Is(err, json.ErrUnknownName) {
		at := fault.JSONPointer
		err = fmt.Errorf("%s has the unknown field %q", cmp.Or(at.Parent(), "the document"), at.LastToken())
	}
	if err != nil {
		return &content.Error{File: document, Err: err}
	}
	return nil
}
