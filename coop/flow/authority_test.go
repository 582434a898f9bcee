package flow_test

import (
	"strings"
	"testing"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	linkwire "github.com/coopkit/coopkit/internal/wire"
)

// wire is a message by the keys that the manual gives.
type wire map[int]any

func (w wire) encode() []byte {
	data, err := cbor.Marshal(w)
	if err != nil {
		panic(err)
	}
	return data
}

func newFakeGuest(t *testing.T) *fake {
	k := newFake(t, flow.Options{})
	k.Join("ABCDEF", coop.JoinOptions{})
	k.trail()
	return k
}

func (k *fake) hear(messages ...wire) []string {
	for _, n := range messages {
		k.inbox = append(k.inbox, n.encode())
	}
	return k.trail()
}

func TestAGuestAdoptsAnyStateAndIgnoresNumbersItHasPassed(t *testing.T) {
	k := newFakeGuest(t)
	assert.Equal(t, []string{"party:party"}, k.hear(wire{1: 5, 2: "party"}, wire{1: 5, 2: "lobby"}, wire{1: 4, 2: "lobby"}))
	assert.Equal(t, []string{":loading"}, k.hear(wire{1: 9, 2: "loading", 3: "found"}))

	k.seat.Term, k.seat.Host, k.sender = 1, 3, 3
	assert.Equal(t, []string{"hostLost:migrating"}, k.hear(wire{1: 9, 2: "lobby"}, wire{1: 10, 2: "lobby"}), "those of the old term")
	next := uint64(1)<<32 + 1
	assert.Equal(t, []string{"resumeLoading:loading"}, k.hear(wire{1: next, 2: "loading"}, wire{1: 11, 2: "lobby"}))

	assert.Empty(t, k.hear(wire{1: next + 1, 2: "live", 3: "go"}), "its own load has not succeeded")
	k.run.Run = 1
	assert.Equal(t, []string{":live"}, k.trail())
	assert.Zero(t, k.calls["begin"])
}

func TestAMalformedMessageIsIgnored(t *testing.T) {
	k := newFakeGuest(t)
	k.load = coop.LoadStatus{Own: true}
	k.inbox = [][]byte{{0xff}, {0xa1, 0x01}, wire{1: 1, 2: "loading", 7: strings.Repeat("x", linkwire.MaxNote)}.encode()}
	assert.Empty(t, k.hear(
		wire{1: 1, 2: "loading", 4: "seven"},
		wire{1: 1, 2: "preMatch", 4: -1},
		wire{1: 1, 2: "preMatch", 4: 2 * time.Hour},
		wire{1: uint64(7) << 32, 2: "loading"},
		wire{2: "loading"},
		wire{1: 1, 2: "shutdown"}, wire{1: 1, 2: "fault"}, wire{1: 1, 2: "nowhere"},
	))
	k.sender = 3
	assert.Empty(t, k.hear(wire{1: 1, 2: "loading"}), "not from the host")
	k.sender = 1
	assert.Equal(t, []string{":loading"}, k.hear(wire{1: 1, 2: "loading"}), "and none has used up a number")
}

func TestAHostTakesNoStateAndNoForbiddenEventFromAGuest(t *testing.T) {
	k := newFake(t, flow.Options{GuestsMay: []flow.Event{flow.EventLoaded, flow.EventLeave, flow.EventAbort}})
	k.Deploy()
	k.trail()
	k.sender = 2
	assert.Empty(t, k.hear(wire{1: 99, 2: "lobby", 3: "abort"}, wire{3: "loaded"}, wire{3: "fail"}))
	assert.Equal(t, []string{"abort:lobby"}, k.hear(wire{3: "abort"}, wire{3: "leave"}))
}

func TestAFaultsDetailNeverOverfillsAMessage(t *testing.T) {
	k := newFake(t, flow.Options{GuestsMay: []flow.Event{"play", "party", "search", "cancel", "abort", "go", "report", "toLobby", "rematch"}})
	k.Deploy()
	k.load.Failure = &coop.Failed{Message: strings.Repeat("é\xff", 1000)}
	k.read()
	last := k.published[len(k.published)-1]
	assert.LessOrEqual(t, len(last), linkwire.MaxNote)
	var n wire
	require.NoError(t, cbor.Unmarshal(last, &n))
	assert.Equal(t, "loadFailed", n[3])
	assert.Contains(t, n[7], "é")
}

func FuzzMessage(f *testing.F) {
	f.Add(wire{1: 1, 2: "preMatch", 3: "loaded", 4: time.Second}.encode(), wire{1: 2, 2: "afterAction", 6: []string{"rematch"}}.encode())
	f.Fuzz(func(t *testing.T, first, second []byte) {
		k := newFakeGuest(t)
		k.inbox = [][]byte{first, second}
		k.pass(time.Second)
		assert.NotContains(t, []flow.State{flow.StateLive, flow.StateFault, flow.StateShutdown}, k.State())
		assert.Empty(t, k.paid)
	})
}
