package signal

import (
	"crypto/hmac"
	"crypto/sha256"
)

// Token is the secret that takes a seat back. It is URL-safe text of at most
// [MaxToken] bytes, which a client must not interpret. Keep it out of logs.
type Token string

// Nonce is a value that nobody else can guess. The zero value is none.
type Nonce [16]byte

// MAC shows that its maker has a [Token], and does not give that away. The zero value
// is none.
type MAC [16]byte

// Forfeit returns the MAC that ends the token's seat, in a [Join].
func (t Token) Forfeit() MAC { return t.mac("forfeit", Nonce{}) }

// Vouch returns the MAC with which a host answers the nonce of a [Probe].
func (t Token) Vouch(nonce Nonce) MAC { return t.mac("vouch", nonce) }

func (t Token) mac(purpose string, nonce Nonce) MAC {
	h := hmac.New(sha256.New, []byte(t))
	h.Write([]byte(purpose))
	h.Write(nonce[:])
	return MAC(h.Sum(nil))
}

// Vouch proves that a guest hears its host: it has carried the nonce of a [Probe] there
// and back.
type Vouch struct {
	Nonce Nonce `cbor:"1,keyasint"`
	// MAC is the host's [Token.Vouch].
	MAC MAC `cbor:"2,keyasint"`
}
