package desync

import (
	"testing"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/internal/golden"
	"github.com/coopkit/coopkit/replay"
)

func TestTheMessagesOfProtocol2StayTheSame(t *testing.T) {
	sound := &soundSnapshot{Snapshot: []byte{1}, Ended: true, Prior: 2, State: &offer{Index: []byte{4}}}
	report := replay.Report{Step: 60, Claims: []replay.Claim{{Slot: 1, Name: "n", Hash: 2, Odd: true}}, Earliest: 3, Latest: 4, Note: "t"}
	golden.Values(t, "testdata/messages2.hex", cbor.Marshal, cbor.Unmarshal, []message{
		{Step: 60, Request: &request{Unproven: 1, From: 2, Trace: []byte{3}, WantsSnapshot: true}},
		{Step: 60, Reply: &reply{Earliest: 1, Latest: 2, State: &offer{Whole: []byte{3}}, Platform: "p", Unsteady: true, Sound: sound}},
		{Step: 60, Result: &result{Report: report, Outcome: outcomeResync, Sound: sound}},
		{Step: 60, Result: &result{Report: report, Outcome: outcomeRemoved}},
		{Step: 60, Result: &result{Report: report, Outcome: outcomeOver}},
		{Step: 60, Ack: &ack{Removed: true}},
		{Step: 60, Want: &want{Purpose: toResync, Blocks: []byte{5}}},
		{Step: 60, Blocks: []byte{6}},
	})
}
