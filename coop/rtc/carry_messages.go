package rtc

import (
	"bytes"

	"github.com/coopkit/coopkit/coop"
)

// carriedLink sends unreliable messages through [Options.Carry], for a browser, which
// shows no packets. Reliable ones go at once, since nothing would resend one that is lost.
type carriedLink struct{ *link }

func (l carriedLink) Send(ch coop.Channel, data []byte) {
	if ch == coop.Reliable {
		l.link.Send(ch, data)
		return
	}
	data = bytes.Clone(data)
	l.rooms.Carry(len(data), func() { l.link.Send(ch, data) })
}
