package room

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"hash"
	"io"

	"golang.org/x/text/unicode/norm"

	"github.com/coopkit/coopkit/signal"
)

// MinSecret is the size in bytes of the shortest secret.
const MinSecret = 16

// roomID names a room for good, which its code does not: the stamp of its birth,
// and then random bytes.
type roomID [16]byte

func newRoomID(born stamp, random io.Reader) (id roomID, err error) {
	binary.BigEndian.PutUint64(id[:], uint64(born))
	_, err = io.ReadFull(random, id[8:])
	return id, err
}

func (id roomID) born() stamp { return stamp(binary.BigEndian.Uint64(id[:])) }

const sealSize = 16

// seal proves that a holder of the secret wrote something.
type seal [sealSize]byte

func (s seal) is(other []byte) bool { return hmac.Equal(s[:], other) }

// purpose keeps a seal of one kind from passing as another.
type purpose byte

const (
	forRecord purpose = iota + 1
	forToken
	forPassword
	forEntry
	forVouch
)

// signer keeps its keyed hash and its buffer, so that a seal allocates nothing.
type signer struct {
	mac    hash.Hash
	buffer []byte
}

func newSigner(secret []byte) *signer { return &signer{mac: hmac.New(sha256.New, secret)} }

func (s *signer) seal(p purpose, data []byte, texts ...string) seal {
	b := append(binary.AppendUvarint(append(s.buffer[:0], byte(p)), uint64(len(data))), data...)
	for _, text := range texts {
		b = append(binary.AppendUvarint(b, uint64(len(text))), text...)
	}
	s.mac.Reset()
	s.mac.Write(b)
	s.buffer = s.mac.Sum(b[:0])
	return seal(s.buffer)
}

// password returns what a room keeps of its password, or nil for none. Without
// the secret no guess can be tried against it.
func (s *signer) password(room roomID, password string) []byte {
	if password == "" {
		return nil
	}
	// Keyboards differ in how they spell an accented letter.
	digest := s.seal(forPassword, room[:], norm.NFC.String(password))
	return digest[:]
}

// seatID is what a token names.
type seatID struct {
	room   roomID
	member signal.MemberID
}

const seatSize = len(roomID{}) + 4

// token is derived, not drawn, so that no record need hold it.
func (s *signer) token(k key, seat seatID) signal.Token {
	data := binary.BigEndian.AppendUint32(seat.room[:], uint32(seat.member))
	proof := s.seal(forToken, data, k.game, string(k.code))
	return signal.Token(base64.RawURLEncoding.EncodeToString(append(data, proof[:]...)))
}

func (h *Hub) tokenOf(r *room, m *member) signal.Token {
	return h.signer.token(r.key, seatID{r.id, m.ID})
}

func (s *signer) readToken(k key, token signal.Token) (seat seatID, valid bool) {
	data, err := base64.RawURLEncoding.DecodeString(string(token))
	if err != nil || len(data) != seatSize+sealSize || !s.seal(forToken, data[:seatSize], k.game, string(k.code)).is(data[seatSize:]) {
		return seatID{}, false
	}
	return seatID{roomID(data), signal.MemberID(binary.BigEndian.Uint32(data[len(roomID{}):]))}, true
}
