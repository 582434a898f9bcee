package rtc

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
)

func popAll(q *events) (all []coop.LinkEvent) {
	for e, ok := q.pop(); ok; e, ok = q.pop() {
		all = append(all, e)
	}
	return all
}

func TestEventsComeInThePromisedOrder(t *testing.T) {
	var q events
	require.NoError(t, q.message(coop.Reliable, []byte("early")))
	assert.Empty(t, popAll(&q))
	q.open()
	q.open()
	q.close(errNoRoute)
	q.close(nil)
	q.signal([]byte("late"))
	require.NoError(t, q.message(coop.Reliable, []byte("late")))
	assert.Equal(t, []coop.LinkEvent{
		{Kind: coop.LinkOpened},
		{Kind: coop.LinkMessage, Data: []byte("early")},
		{Kind: coop.LinkClosed, Err: errNoRoute},
	}, popAll(&q))
}

func TestUnreliableOverflowOnlyDrops(t *testing.T) {
	var q events
	q.open()
	for range 2 {
		for range maxUnreliableQueued {
			require.NoError(t, q.message(coop.Unreliable, nil))
		}
		require.NoError(t, q.message(coop.Reliable, []byte("kept")))
		all := popAll(&q)
		assert.InDelta(t, maxUnreliableQueued/messageCost, len(all), 2)
		assert.Equal(t, "kept", string(all[len(all)-1].Data))
	}
}
