package replay

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/rules"
)

// Header says what a replay is of, and who recorded it. Once read, its texts hold
// no control characters.
type Header struct {
	// These are the run's fingerprint. Playing it takes the same Game, Version and
	// Content.
	Game         string        `cbor:"1,keyasint"`
	Version      string        `cbor:"2,keyasint"`
	Content      content.Hash  `cbor:"3,keyasint"`
	StepRate     int           `cbor:"4,keyasint"`
	HashInterval int           `cbor:"5,keyasint"`
	InputDelay   int           `cbor:"6,keyasint"`
	Netcode      rules.Netcode `cbor:"7,keyasint"`

	// Names are the players' by slot as the recording began, and Slot the
	// recorder's then, or [rules.NoSlot].
	Names []string   `cbor:"8,keyasint"`
	Slot  rules.Slot `cbor:"9,keyasint"`
	// Platform is the recorder's system, processor and Go version.
	Platform string `cbor:"10,keyasint"`
	// Settings are the host's, from which a game that loads its matches gets the content.
	Settings []byte `cbor:"11,keyasint,omitempty"`
	// Run is the run's id, which format 1 lacks. Resumed is the save that it was opened on, if any.
	Run     lobby.RunID   `cbor:"12,keyasint,omitempty"`
	Resumed lobby.Resumed `cbor:"13,keyasint,omitzero"`
}

func (h *Header) decode(payload []byte) error {
	if decoding.Unmarshal(payload, h) != nil {
		return errUnreadable
	}
	spec := rules.Spec{Name: h.Game, StepRate: h.StepRate, HashInterval: h.HashInterval}
	defaulted := h.StepRate == 0 || h.HashInterval == 0 // Resolve would fill these in
	if _, err := spec.Resolve(); err != nil || defaulted {
		return errUnreadable
	}
	clean(&h.Game, &h.Version, &h.Platform)
	for i := range h.Names {
		clean(&h.Names[i])
	}
	return nil
}

func (h *Header) checkSpec(spec rules.Spec) error {
	clean(&spec.Name, &spec.Version)
	switch {
	case h.Game != spec.Name:
		return fmt.Errorf("%w: %q, and this is %q", ErrGame, h.Game, spec.Name)
	case h.Version != spec.Version:
		return fmt.Errorf("%w: %q, and this is %q", ErrVersion, h.Version, spec.Version)
	}
	return nil
}

func (h *Header) check(spec rules.Spec, c *content.Set) error {
	err := h.checkSpec(spec)
	if err == nil && h.Content != c.Hash() && h.Content != documentsHash(c) {
		return fmt.Errorf("%w: its hash is %.12s, and this content's %.12s", ErrContent, h.Content, c.Hash())
	}
	return err
}

// documentsHash is the hash of a set without its other files. Replays of format 1 may have
// that one, since the kit once read only the ".json" files of a folder.
func documentsHash(c *content.Set) content.Hash {
	var listing []byte
	for _, name := range c.Names() {
		hash, _ := c.DocumentHash(name)
		listing = fmt.Appendf(listing, "%s  %s\n", hash, name)
	}
	if listing == nil {
		return content.Hash{}
	}
	return sha256.Sum256(listing)
}

// maxText is the size in bytes to which a file's texts are cut.
const maxText = 512

// clean makes strangers' texts safe to print.
func clean(texts ...*string) {
	for _, text := range texts {
		*text = strings.Map(func(r rune) rune {
			if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
				return '?'
			}
			return r
		}, strings.ToValidUTF8((*text)[:min(len(*text), maxText)], "?"))
	}
}

var decoding = func() cbor.DecMode {
	mode, err := cbor.DecOptions{
		MaxNestedLevels: 8, MaxArrayElements: 256, MaxMapPairs: 64, UTF8: cbor.UTF8DecodeInvalid,
		// The kit writes no indefinite lengths, and decoding a text in pieces copies it many times.
		IndefLength: cbor.IndefLengthForbidden,
	}.DecMode()
	if err != nil {
		panic(err)
	}
	return mode
}()
