package signal

import "fmt"

// The limits of sign-in, in bytes.
const (
	// MaxCredential is the size of the longest SignIn.Credential.
	MaxCredential = 8 << 10
	// MaxSubject is the size of the longest Subject.
	MaxSubject = 64
)

// Subject names a player's account at the game's own login, as a JWT's "sub" does.
type Subject string

// Check returns an error unless the subject is 1 to [MaxSubject] bytes of printable text.
func (s Subject) Check() error {
	if s == "" || clean(string(s), MaxSubject) != string(s) {
		return fmt.Errorf("a subject is 1 to %d bytes of printable text", MaxSubject)
	}
	return nil
}

// SignIn goes ahead of a connection's first message, and at any time after it to renew.
// A server that asks for no sign-in skips it, and any other answers with [SignedIn].
type SignIn struct {
	// Credential is a token from the game's own login, such as a JWT. Keep it out of logs.
	Credential string `cbor:"1,keyasint,omitempty"`
}

// SignedIn answers a [SignIn].
type SignedIn struct {
	// Refusal is empty if the credential was taken.
	Refusal Cause `cbor:"1,keyasint,omitempty"`
	// LeftSeconds is how long that is good for, or zero if it never expires.
	LeftSeconds uint32 `cbor:"2,keyasint,omitempty"`
}

// Notice is a word from the server's operator to the players.
type Notice struct {
	Text string `cbor:"1,keyasint,omitempty"`
}

func (m *SignIn) check() error   { return checkString("credential", m.Credential, MaxCredential) }
func (m *SignedIn) check() error { return checkString("cause", string(m.Refusal), maxCause) }

func (m *Notice) check() error { //nolint:unparam // as every message has it
	m.Text = clean(m.Text, MaxText)
	return nil
}
