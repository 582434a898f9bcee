package natsbus

import (
	"regexp"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/coopkit/coopkit/internal/server/cluster"
)

// token is what may stand between the dots of a subject.
var token = regexp.MustCompile(`^[A-Za-z0-9_-]{1,32}$`)

// wire is the [cluster.Bus] of a connection.
type wire struct {
	conn    *nats.Conn
	streams jetstream.JetStream
	// leaders is the client's older API, since only that can ask a stream's leader for a
	// message whatever the stream's AllowDirect says.
	leaders nats.JetStreamManager
	options Options

	// buckets is nil after a request has failed, since NATS may have lost them.
	buckets atomic.Pointer[map[cluster.Bucket]jetstream.KeyValue]
	opening chan struct{} // holds a token while they are opened
}

// A node has one subject for its life, since a new subscription takes a while to reach
// other NATS servers.
func (w *wire) subject(node cluster.NodeID) string { return w.options.Prefix + ".node." + string(node) }

func (w *wire) Listen(node cluster.NodeID, receive func([]byte)) (stop func(), err error) {
	sub, err := w.conn.Subscribe(w.subject(node), func(m *nats.Msg) { receive(m.Data) })
	if err != nil {
		return nil, err
	}
	closed := make(chan struct{})
	sub.SetClosedHandler(func(string) { close(closed) })
	return func() {
		if sub.Unsubscribe() == nil {
			<-closed
		}
	}, nil
}

func (w *wire) Send(to cluster.NodeID, data []byte) {
	if token.MatchString(string(to)) {
		_ = w.conn.Publish(w.subject(to), data) // the node sends again what is lost
	}
}

func (w *wire) Close() { w.conn.Close() }
