package frames

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/signal"
)

func TestWhatAFramesStartTells(t *testing.T) {
	type traits struct{ sheddable, routine, input, supersedes bool }
	for _, c := range []struct {
		message signal.Message
		want    traits
	}{
		{signal.Relay{Peer: 1, Data: []byte{1}}, traits{sheddable: true, routine: true}},
		{signal.Packet{Peer: 1, Data: []byte{1}}, traits{sheddable: true, routine: true, input: true}},
		{signal.Packet{Peer: 1, Data: []byte{1}, Lasting: true}, traits{sheddable: true, routine: true}},
		{signal.Pong{}, traits{routine: true}},
		{signal.Roster{Host: 1, Started: true}, traits{supersedes: true}},
		{signal.Progress{Serial: 1}, traits{supersedes: true}},
		{signal.Search{}, traits{}}, // its first byte is Progress's too
		{signal.Welcome{}, traits{}},
	} {
		frame := signal.Encode(c.message)
		kind := KindOf(frame)
		assert.Equal(t, c.want, traits{kind.Sheddable(), kind.Routine(), IsInput(frame), Supersedes(frame) != nil}, "%#v", c.message)
	}
	assert.False(t, KindOf(nil).Routine())
}
