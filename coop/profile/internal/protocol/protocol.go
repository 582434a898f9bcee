// Package protocol is the messages between package remote and package service, one to a
// WebSocket frame. docs/reference/formats.md describes them.
package protocol

import (
	"bytes"
	"crypto/ed25519"
	"encoding/binary"
	"errors"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/internal/wire"
)

// Hello is the client's first frame, and names the version.
const Hello = "coopkit profiles 1"

// Path is the last part of the service's URL.
const Path = "profiles"

// MaxFrame is more than any server sends or takes.
const MaxFrame = 4 * profile.MaxExport

// maxWrites is the most in a batch. An import is one batch.
const maxWrites = 1 << 20

// proofDomain keeps a proof apart from all else that a player's key may sign.
const proofDomain = "coopkit profile proof 1\x00"

// ErrMalformed is the error of every frame that cannot be read.
var ErrMalformed = errors.New("a message about profiles cannot be read")

func finish(r *wire.Reader) error {
	if !r.Whole() {
		return ErrMalformed
	}
	return nil
}

// Challenge is the server's answer to Hello. It is good for one connection.
type Challenge [32]byte

// Login proves a player's key.
type Login struct {
	Player coop.PlayerKey
	// Server is the name that the player dialled. It is signed, so that the owner of another
	// server cannot pass the proof on.
	Server     string
	Signature  [ed25519.SignatureSize]byte
	Credential string
}

// Text returns what the player signs.
func (l *Login) Text(c Challenge) []byte {
	return bytes.Join([][]byte{[]byte(proofDomain), c[:], []byte(l.Server)}, nil)
}

// Proves reports whether the signature is the player's. The zero key is nobody's.
func (l *Login) Proves(c Challenge) bool {
	return l.Player != coop.PlayerKey{} && ed25519.Verify(l.Player[:], l.Text(c), l.Signature[:])
}

// Encode returns the frame.
func (l *Login) Encode() []byte {
	b := append(bytes.Clone(l.Player[:]), l.Signature[:]...)
	return wire.Text(wire.Text(b, l.Server), l.Credential)
}

// ParseLogin does not check the signature.
func ParseLogin(frame []byte) (l Login, err error) {
	r := &wire.Reader{Rest: frame}
	r.Fill(l.Player[:])
	r.Fill(l.Signature[:])
	l.Server, l.Credential = r.Text(), r.Text()
	return l, finish(r)
}

// Op says what a [Call] asks for.
type Op uint8

// The operations. The first four are those of a [profile.Store].
const (
	Acquire Op = iota + 1
	Load
	Apply
	Release
	// Room asks for the bytes that the player may still add.
	Room
)

// Call is a request. It names no player, since it is always about the one who logged in.
type Call struct {
	Op     Op
	Writer profile.WriterID
	Fence  profile.Fence
	// Flag is takeOver for Acquire, and journal for Load.
	Flag   bool
	Writes []profile.Write
}

// Encode returns the frame.
func (c *Call) Encode() []byte {
	var flag byte
	if c.Flag {
		flag = 1
	}
	b := append([]byte{byte(c.Op), flag}, c.Writer[:]...)
	b = binary.AppendUvarint(b, uint64(c.Fence))
	b = binary.AppendUvarint(b, uint64(len(c.Writes)))
	var write []byte
	for i := range c.Writes {
		write = profile.AppendWrite(write[:0], &c.Writes[i])
		b = wire.Bytes(b, write)
	}
	return b
}

// ParseCall returns a call that shares the frame's memory.
func ParseCall(frame []byte) (Call, error) {
	r := &wire.Reader{Rest: frame}
	c := Call{Op: Op(r.Byte()), Flag: r.Byte() != 0}
	r.Fill(c.Writer[:])
	c.Fence = profile.Fence(r.Uint())
	// A write that takes under 8 bytes does nothing, and many would take 20 times their size in memory.
	for range r.CountTo(min(maxWrites, 256+len(frame)/8)) {
		w, err := profile.ParseWrite(r.Bytes())
		if err != nil {
			return Call{}, ErrMalformed
		}
		c.Writes = append(c.Writes, w)
	}
	if c.Op < Acquire || c.Op > Room {
		r.Fail()
	}
	return c, finish(r)
}
