package coop

import (
	"testing"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/golden"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/signal"
)

func TestTheParcelsOfProtocol1StayTheSame(t *testing.T) {
	remedy := &cure{Snapshot: []byte{1}, Ended: true, Prior: 2}
	report := replay.Report{Step: 60, Claims: []replay.Claim{{Slot: 1, Name: "n", Hash: 2, Odd: true}}, Earliest: 3, Latest: 4, Note: "t"}
	golden.Values(t, "testdata/parcels1.hex", cbor.Marshal, cbor.Unmarshal, []parcel{
		{Step: 60, Question: &question{Unproven: 1, From: 2, Trace: []byte{3}, Ill: true}},
		{Step: 60, Evidence: &evidence{Earliest: 1, Latest: 2, State: []byte{3}, Platform: "p", Unsteady: true, Cure: remedy, TooLarge: true}},
		{Step: 60, Findings: &findings{Report: report, Fate: fateHealed, Cure: remedy}},
		{Step: 60, Findings: &findings{Report: report, Fate: fateRemoved}},
		{Step: 60, Findings: &findings{Report: report, Fate: fateOver}},
		{Step: 60, Receipt: &receipt{Removed: true}},
	})
}

// relayOnly is a seat whose server keeps the packets that it is given.
type relayOnly struct{ packets [][]byte }

func (*relayOnly) clock() time.Duration     { return 0 }
func (*relayOnly) wallClock() time.Duration { return 0 }
func (*relayOnly) connection() Conn         { return nil }
func (*relayOnly) relays(MemberID) bool     { return true }

func (r *relayOnly) tellRoom(m signal.Message) { r.packets = append(r.packets, m.(signal.Packet).Data) }

func TestTheRouteFramesOfProtocol1StayTheSame(t *testing.T) {
	const attempt = 7
	var server relayOnly
	sender := newRoute(&server, 2, attempt, false, true)
	sender.opened, sender.onRelay, sender.relayed = true, true, true
	sender.send(Unreliable, []byte("input"))
	sender.send(Reliable, []byte("first"))
	sender.sendStatus(0, true)
	sender.send(Reliable, []byte("second"))
	sender.close()

	stored := golden.Messages(t, "testdata/route1.hex", func() [][]byte { return server.packets })
	assert.Equal(t, stored, server.packets)

	receiver := newRoute(new(relayOnly), 1, attempt, false, true)
	for _, packet := range stored {
		require.EqualValues(t, attempt, packet[0])
		receiver.packet(packet[1:])
	}
	assert.Equal(t, []LinkEvent{
		{Kind: LinkOpened}, {Kind: LinkMessage, Data: []byte("input")}, {Kind: LinkMessage, Data: []byte("first")},
		{Kind: LinkMessage, Data: []byte("second")}, {Kind: LinkClosed},
	}, receiver.events)
}
