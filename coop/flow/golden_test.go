package flow

import (
	"testing"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/internal/golden"
	"github.com/coopkit/coopkit/internal/wire"
)

func TestTheMessagesOfProtocol1StayTheSame(t *testing.T) {
	marshal := func(m any) ([]byte, error) { return wire.Marshal(m), nil }
	golden.Values(t, "testdata/notes1.hex", marshal, cbor.Unmarshal, []message{
		{Seq: 1<<termShift + 2, State: StatePreMatch, Event: EventLoaded, Left: 3 * time.Second, Queued: true, GuestsMay: []Event{EventGo}, Detail: "d"},
		{Event: EventRematch},
	})
}
