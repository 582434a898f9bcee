package sigclient

import (
	"encoding/base64"
	"strings"

	"github.com/coopkit/coopkit/signal"
)

// A token starts with its format.
const (
	plainToken      = "seat1" // seat1.CODE.SECRET
	tokenWithRecord = "seat2" // seat2.CODE.RECORD.SECRET
)

// Stored is what takes a seat back. Its text is a coop.Token.
type Stored struct {
	Code   signal.Code
	Secret signal.Token
	// Record is the room's as of its last kick or ending, or nil. After a restart it voids
	// the older record of a player who was kicked, or who missed the ending.
	Record []byte
}

// Text returns one line of plain text.
func (s Stored) Text() string {
	fields := []string{plainToken, string(s.Code), string(s.Secret)}
	if s.Record != nil {
		fields = []string{tokenWithRecord, string(s.Code), base64.RawURLEncoding.EncodeToString(s.Record), string(s.Secret)}
	}
	return strings.Join(fields, ".")
}

// ParseStored returns the zero value for what is not a token.
func ParseStored(text string) Stored {
	format, rest, _ := strings.Cut(strings.TrimSpace(text), ".")
	typed, secret, _ := strings.Cut(rest, ".")
	code, err := signal.ParseCode(typed)
	if err != nil || format != plainToken && format != tokenWithRecord {
		return Stored{}
	}
	var record []byte
	if format == tokenWithRecord {
		var encoded string
		encoded, secret, _ = strings.Cut(secret, ".")
		record, err = base64.RawURLEncoding.DecodeString(encoded)
	}
	tooLong := len(record) > signal.MaxRecord || len(secret) > signal.MaxToken
	if err != nil || secret == "" || tooLong {
		return Stored{}
	}
	return Stored{Code: code, Secret: signal.Token(secret), Record: record}
}
