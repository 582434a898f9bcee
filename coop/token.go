package coop

import (
	"encoding/base64"
	"strings"

	"github.com/coopkit/coopkit/signal"
)

// Token is the secret that takes a seat back. It is one line of plain text, to
// store where a restarted program or a reloaded page finds it.
type Token string

// A token starts with its format.
const (
	plainToken      = "seat1" // seat1.CODE.SECRET
	tokenWithRecord = "seat2" // seat2.CODE.RECORD.SECRET
)

// storedSeat is what a [Token] holds.
type storedSeat struct {
	code   signal.Code
	secret signal.Token
	// record is the room's as of its last kick, or nil. After a restart it voids the older
	// record of the player who was kicked.
	record []byte
}

func (s storedSeat) token() Token {
	fields := []string{plainToken, string(s.code), string(s.secret)}
	if s.record != nil {
		fields = []string{tokenWithRecord, string(s.code), base64.RawURLEncoding.EncodeToString(s.record), string(s.secret)}
	}
	return Token(strings.Join(fields, "."))
}

// Code returns the code of the token's room, or "" if it is not a token.
func (t Token) Code() signal.Code { return t.parse().code }

// parse returns the zero value for what is not a token.
func (t Token) parse() storedSeat {
	format, rest, _ := strings.Cut(strings.TrimSpace(string(t)), ".")
	typed, secret, _ := strings.Cut(rest, ".")
	code, err := signal.ParseCode(typed)
	if err != nil || format != plainToken && format != tokenWithRecord {
		return storedSeat{}
	}
	var record []byte
	if format == tokenWithRecord {
		var encoded string
		encoded, secret, _ = strings.Cut(secret, ".")
		record, err = base64.RawURLEncoding.DecodeString(encoded)
	}
	if err != nil || len(record) > signal.MaxRecord || secret == "" || len(secret) > signal.MaxToken {
		return storedSeat{}
	}
	return storedSeat{code: code, secret: signal.Token(secret), record: record}
}
