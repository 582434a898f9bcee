package flow

import (
	"testing"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/internal/golden"
)

func TestTheNotesOfProtocol1StayTheSame(t *testing.T) {
	golden.Values(t, "testdata/notes1.hex", cbor.Marshal, cbor.Unmarshal, []note{
		{Seq: 1<<termShift + 2, State: StatePreMatch, Event: EventLoaded, Left: 3 * time.Second, Queued: true, GuestsMay: []Event{EventGo}, Detail: "d"},
		{Event: EventRematch},
	})
}
