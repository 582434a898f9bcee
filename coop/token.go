package coop

import (
	"strings"

	"github.com/coopkit/coopkit/signal"
)

// Token is the secret that takes a seat back. It is one line of plain text, to
// store where a restarted program or a reloaded page finds it.
type Token string

// tokenFormat leads a token, so that later formats can be told from this one.
const tokenFormat = "seat1"

func newToken(code signal.Code, secret signal.Token) Token {
	return Token(tokenFormat + "." + string(code) + "." + string(secret))
}

// Code returns the code of the token's room, or "" if it is not a token.
func (t Token) Code() signal.Code {
	code, _ := t.split()
	return code
}

func (t Token) split() (signal.Code, signal.Token) {
	parts := strings.SplitN(strings.TrimSpace(string(t)), ".", 3)
	if len(parts) != 3 || parts[0] != tokenFormat || parts[2] == "" || len(parts[2]) > signal.MaxToken {
		return "", ""
	}
	code, err := signal.ParseCode(parts[1])
	if err != nil {
		return "", ""
	}
	return code, signal.Token(parts[2])
}
