package bot

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/coopkit/coopkit/replay"
)

// Line is one thing that a bot says, in words and as JSON.
type Line struct {
	// About is the event of the client or the game that the line tells of, or an [Ended].
	About any
	// Text may hold other players' text.
	Text string
	// Report is the desync report that goes with the line, or nil.
	Report *replay.Report

	event  string
	fields any
}

// JSON returns the line as one object, whose first field is "event".
func (l Line) JSON() []byte {
	return append(fmt.Appendf(nil, `{"event":%q,`, l.event), PlainJSON(l.fields)[1:]...)
}

// PlainJSON returns a plain value as JSON that is safe for a terminal.
func PlainJSON[T any](value T) (out []byte) {
	fields, err := json.Marshal(value)
	if err != nil {
		panic(err) // every field has a JSON form
	}
	for _, r := range string(fields) {
		// JSON allows these as they are, but a terminal would obey them.
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

// object is a JSON object that keeps the order of its fields, which a map would not.
type object []struct {
	name  string
	value any
}

func (o object) MarshalJSON() ([]byte, error) {
	fields := make([][]byte, len(o))
	for i, field := range o {
		fields[i] = fmt.Appendf(nil, "%q:%s", field.name, PlainJSON(field.value))
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(fields, []byte(","))), nil
}

// newLine takes the name of the line's JSON event, its fields and its text.
func newLine(about any, event string, fields any, format string, args ...any) Line {
	return Line{About: about, Text: fmt.Sprintf(format, args...), event: event, fields: fields}
}
