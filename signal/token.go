package signal

import (
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"io"
)

// Token is the secret that takes a seat back. It is URL-safe text of at most
// [MaxToken] bytes, which a client must not interpret. Keep it out of logs.
type Token string

// NewToken draws a token of 128 bits from random.
func NewToken(random io.Reader) (Token, error) {
	var bits [16]byte
	if _, err := io.ReadFull(random, bits[:]); err != nil {
		return "", fmt.Errorf("drawing a seat token: %w", err)
	}
	return Token(base64.RawURLEncoding.EncodeToString(bits[:])), nil
}

// Equal compares two tokens in a time that depends only on their lengths.
func (t Token) Equal(other Token) bool {
	return subtle.ConstantTimeCompare([]byte(t), []byte(other)) == 1
}
