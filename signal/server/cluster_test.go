package server

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/cluster"
	"github.com/coopkit/coopkit/internal/room"
)

// slowBus has no store, and sends each mail only as the test takes it.
type slowBus struct {
	receive func([]byte)
	sent    chan []byte
}

func (b *slowBus) Listen(_ room.NodeID, receive func([]byte)) (func(), error) {
	b.receive = receive
	return func() {}, nil
}

func (b *slowBus) Send(_ room.NodeID, data []byte) { b.sent <- data }
func (*slowBus) Close()                            {}

func (*slowBus) Do(context.Context, *cluster.Request) (cluster.Entry, error) {
	return cluster.Entry{}, errors.ErrUnsupported
}

func TestANodeThatStopsWhileItSendsStillSaysGoodbye(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus := &slowBus{sent: make(chan []byte)}
		s, err := New(Options{Secret: make([]byte, room.MinSecret), Cluster: (*Bus)(cluster.Seal(bus))})
		require.NoError(t, err)
		bus.receive((&cluster.Mail{From: "peer", Epoch: 1}).Encode())
		synctest.Wait()
		go func() {
			assert.NoError(t, s.Shutdown(t.Context()))
			close(bus.sent)
		}()
		synctest.Wait()

		var byes []bool
		for data := range bus.sent {
			mail, err := cluster.DecodeMail(data)
			require.NoError(t, err)
			byes = append(byes, mail.Bye)
		}
		assert.Equal(t, []bool{false, true}, byes)
	})
}
