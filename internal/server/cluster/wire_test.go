package cluster

import (
	"encoding/hex"
	"testing"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/server/board"
	"github.com/coopkit/coopkit/signal"
)

// These bytes are what released nodes say and store. They may gain fields, and never change.
func TestTheWireIsAsReleased(t *testing.T) {
	mail := &Mail{From: "a", Epoch: 2, PeerEpoch: 3, Clock: 4, First: 5, Got: 6, Missed: true, Bye: true, Items: []item{
		{Kind: openItem, Conn: 7, Data: []byte{8}, Sender: 9, Origin: "o", At: -10},
		{Kind: upItem}, {Kind: hangUpItem}, {Kind: downItem}, {Kind: closeItem}, {Kind: requestItem}, {Kind: openerItem}, {Kind: takenItem},
	}}
	assert.Equal(t, "a9016161020203030404050506060788a601010207034108040905616f0629a10102a10103a10104a10105a10106a10107a1010808f509f5", hex.EncodeToString(mail.Encode()))
	assert.Equal(t, "a3016161020503f5", hex.EncodeToString(encode(holding{Node: "a", Term: 5, Ended: true})))
	assert.Equal(t, "a101f5", hex.EncodeToString(encode(leaseValue{Gone: true})))
	assert.Equal(t, []string{"room.ABC234", "node.a"}, []string{roomKey("ABC234"), leaseKey("a")})
	assert.Equal(t, "91f522aba460e781aedb06004058df277420d7f44087dccaa909776eb4478624", hex.EncodeToString(newWorld(t, 1, 1).servers[0].lease.secretMark))
	assert.EqualValues(t, 55, board.ListShard("g", "1"))
}

func TestWhatALaterReleaseAddsIsSkipped(t *testing.T) {
	w := newWorld(t, 1, 2)
	a, b := w.servers[0], w.servers[1]
	host := w.enter(a, classic)
	later := func(fields map[int]any) []byte {
		fields[99] = []string{"new"}
		data, err := cbor.Marshal(fields)
		require.NoError(t, err)
		return data
	}
	entry := w.entries[Claims][roomKey(host.Code)]
	entry.Value = later(map[int]any{1: a.config.ID})
	w.entries[Claims][roomKey(host.Code)] = entry
	guest := w.enter(b, joining(host.Code))

	b.links.push(b.links.all[0], item{Kind: 99, Conn: guest.socket.id, Data: []byte("new")})
	b.links.push(b.links.all[0], item{Kind: requestItem, Data: later(map[int]any{1: make([]byte, 16)})})
	guest.say(signal.Choose{Pick: "red"})
	w.run(time.Second)
	assert.Equal(t, "red", host.Members[1].Pick)

	m, err := DecodeMail(later(map[int]any{1: "a", 2: 1, 7: []cbor.RawMessage{later(map[int]any{1: upItem})}}))
	require.NoError(t, err)
	assert.Equal(t, &Mail{From: "a", Epoch: 1, Items: []item{{Kind: upItem}}}, m)
}

func FuzzMail(f *testing.F) {
	for kind := range takenItem + 1 {
		f.Add((&Mail{From: "n2", Epoch: 1, PeerEpoch: 1, First: 2, Got: 9, Items: []item{{Kind: kind, Conn: 1, Data: signal.Encode(signal.Leave{})}}}).Encode())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		w := newWorld(t, 1, 2)
		local := w.gather(classic, w.servers[0], w.servers[0])
		w.gather(resilient, w.servers...)
		if m, err := DecodeMail(data); err == nil {
			w.servers[0].Hear(w.servers[0].clock(), m, w.servers[0])
		}
		w.awaitWhole(time.Second, local...)
	})
}
