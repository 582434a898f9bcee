package record

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"hash"
	"io"

	"github.com/fxamacker/cbor/v2"
	"golang.org/x/text/unicode/norm"

	"github.com/coopkit/coopkit/signal"
)

// MinSecret is the size in bytes of the shortest secret.
const MinSecret = 16

// RoomID names a room for good, which its code does not. It is the stamp of its opening,
// and then random bytes.
type RoomID [16]byte

// NewRoomID draws the id of a room that opens now.
func NewRoomID(now Stamp, random io.Reader) (id RoomID, err error) {
	binary.BigEndian.PutUint64(id[:], uint64(now))
	_, err = io.ReadFull(random, id[8:])
	return id, err
}

// Born returns when the room was opened.
func (id RoomID) Born() Stamp { return Stamp(binary.BigEndian.Uint64(id[:])) }

// Key is how players name a room.
type Key struct {
	Game string
	Code signal.Code
}

// purpose keeps a MAC of one kind from passing as another.
type purpose byte

const (
	forRecord purpose = iota + 1
	forToken
	forPassword
	forJoin
	forVouch
	forOwner
)

const macSize = len(signal.MAC{})

// Signer makes and checks all that depends on the server's secret. It keeps its keyed hash
// and its buffer, so that a MAC allocates nothing, and takes one call at a time.
type Signer struct {
	epoch  Stamp
	hash   hash.Hash
	buffer []byte
}

// NewSigner returns the signer of a hub that started at epoch.
func NewSigner(secret []byte, epoch Stamp) *Signer {
	return &Signer{epoch: epoch, hash: hmac.New(sha256.New, secret)}
}

func (s *Signer) mac(p purpose, data []byte, texts ...string) signal.MAC {
	b := append(binary.AppendUvarint(append(s.buffer[:0], byte(p)), uint64(len(data))), data...)
	for _, text := range texts {
		b = append(binary.AppendUvarint(b, uint64(len(text))), text...)
	}
	s.hash.Reset()
	s.hash.Write(b)
	s.buffer = s.hash.Sum(b[:0])
	return signal.MAC(s.buffer)
}

// open returns the data before a MAC, if that is right.
func (s *Signer) open(p purpose, signed []byte, texts ...string) (data []byte, ok bool) {
	end := len(signed) - macSize
	if end < 0 {
		return nil, false
	}
	want := s.mac(p, signed[:end], texts...)
	return signed[:end], hmac.Equal(want[:], signed[end:])
}

// Sign sets a record's signer and expiry, and returns it as CBOR with a MAC after it.
func (s *Signer) Sign(rec *Record, now Stamp) []byte {
	rec.Signer, rec.Expires = s.epoch, now.Add(Life)
	data, err := cbor.Marshal(rec)
	if err != nil {
		panic(err) // a record is plain data
	}
	return s.Seal(data)
}

// Seal appends its MAC to an encoded record.
func (s *Signer) Seal(data []byte) []byte {
	mac := s.mac(forRecord, data)
	return append(data, mac[:]...)
}

// Read returns nil unless it is given a signed and unexpired record of that room.
func (s *Signer) Read(id RoomID, signed []byte, now Stamp) *Record {
	data, ok := s.open(forRecord, signed)
	if !ok {
		return nil
	}
	var rec Record
	current := cbor.Unmarshal(data, &rec) == nil && rec.ID == id && now < rec.Expires
	if !current || !rec.sound() {
		return nil
	}
	return &rec
}

// Token returns a seat's. It is derived, not drawn, so that no record need hold it.
func (s *Signer) Token(k Key, room RoomID, member signal.MemberID) signal.Token {
	data := binary.BigEndian.AppendUint32(room[:], uint32(member))
	mac := s.mac(forToken, data, k.Game, string(k.Code))
	return signal.Token(base64.RawURLEncoding.EncodeToString(append(data, mac[:]...)))
}

// ReadToken returns the seat that a token names, if it was given under that key.
func (s *Signer) ReadToken(k Key, token signal.Token) (room RoomID, member signal.MemberID, valid bool) {
	signed, err := base64.RawURLEncoding.DecodeString(string(token))
	if err != nil || len(signed) != len(room)+4+macSize {
		return RoomID{}, 0, false
	}
	data, valid := s.open(forToken, signed, k.Game, string(k.Code))
	if !valid {
		return RoomID{}, 0, false
	}
	return RoomID(data), signal.MemberID(binary.BigEndian.Uint32(data[len(room):])), true
}

// Password returns what a room keeps of its password, or nil for none. Without the secret
// no guess can be tried against it.
func (s *Signer) Password(room RoomID, password string) []byte {
	if password == "" {
		return nil
	}
	// Keyboards differ in how they spell an accented letter.
	digest := s.mac(forPassword, room[:], norm.NFC.String(password))
	return digest[:]
}

// NonceDigest stands for a Join's nonce. It is keyed, since every member can read it in a
// record. Zero is none.
type NonceDigest uint64

// Digest returns that of a Join's nonce.
func (s *Signer) Digest(room RoomID, nonce signal.Nonce) NonceDigest {
	mac := s.mac(forJoin, nonce[:], string(room[:]))
	return NonceDigest(binary.BigEndian.Uint64(mac[:]))
}

// Challenge returns the nonce of a Probe: a time and its MAC. So a guest cannot get proofs
// ahead of time, and the room need not remember what it has asked.
func (s *Signer) Challenge(room RoomID, at Stamp) (nonce signal.Nonce) {
	binary.BigEndian.PutUint64(nonce[:], uint64(at))
	mac := s.mac(forVouch, nonce[:8], string(room[:]))
	copy(nonce[8:], mac[:])
	return nonce
}

// ChallengedAt returns the time that a [Signer.Challenge] claims.
func ChallengedAt(nonce signal.Nonce) Stamp { return Stamp(binary.BigEndian.Uint64(nonce[:])) }

// Owner returns the digest of a dedicated host's secret, and the code that goes with it. Both are
// keyed, so that nobody can search for another secret with that code.
func (s *Signer) Owner(game, secret string) (digest signal.MAC, code signal.Code) {
	digest = s.mac(forOwner, nil, game, secret)
	pool := sha256.Sum256(digest[:])
	code, _ = signal.NewCode(bytes.NewReader(pool[:])) // that fails once in 2^117
	return digest, code
}
