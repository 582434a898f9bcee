// Package natsbus joins signalling servers into a cluster over NATS 2.9 or later, with
// JetStream. docs/reference/cluster.md is the manual.
package natsbus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/coopkit/coopkit/internal/server/cluster"
	"github.com/coopkit/coopkit/signal/server"
)

// Options are those of [Connect].
type Options struct {
	// URL is a NATS server's, or those of several joined with commas. It is required.
	URL string
	// Prefix starts every subject and bucket, so that clusters can share NATS. It has 1 to
	// 32 letters, digits, dashes and underscores, and by default is "signald".
	Prefix string
	// Replicas is how many NATS servers keep the buckets, from the default of 1 to 5.
	// Buckets that exist with fewer get more.
	Replicas int
	// NATS has further options of the connection, such as credentials and TLS.
	NATS []nats.Option
	// Logger hears when the connection breaks. Nil means no logs.
	Logger *slog.Logger
}

// Check returns what [Connect] would find wrong with the options before it connects, or nil.
func (o Options) Check() error {
	switch {
	case o.URL == "":
		return errors.New("a cluster needs the URL of a NATS server")
	case o.Prefix != "" && !token.MatchString(o.Prefix):
		return fmt.Errorf("a NATS prefix has 1 to 32 letters, digits, dashes and underscores, unlike %q", o.Prefix)
	case o.Replicas < 0 || o.Replicas > 5:
		return fmt.Errorf("NATS keeps 1 to 5 replicas, not %d", o.Replicas)
	}
	return nil
}

// Connect returns a bus for [server.Options.Cluster], whose connection mends itself. It does
// so also if NATS is away, and then goes on trying. It fails if NATS is there and refuses the
// connection or the buckets, with an error that wraps the NATS client's. The caller owes a
// [server.Bus.Close].
func Connect(ctx context.Context, options Options) (*server.Bus, error) {
	w, err := dial(ctx, options)
	if err != nil {
		return nil, err
	}
	return (*server.Bus)(cluster.Seal(w)), nil
}

func (o Options) withDefaults() Options {
	o.Prefix, o.Replicas = cmp.Or(o.Prefix, "signald"), cmp.Or(o.Replicas, 1)
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	return o
}

// Dial returns a bare connection that mends itself as a bus's does, for what else the nodes
// keep in NATS. The caller owes a Close.
func Dial(options Options) (*nats.Conn, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	options = options.withDefaults()
	conn, err := nats.Connect(options.URL, options.connection()...)
	if isAway(err) {
		options.Logger.Warn("NATS is away", "error", err)
		conn, err = nats.Connect(options.URL, append(options.connection(), nats.RetryOnFailedConnect(true))...)
	}
	if err != nil {
		return nil, fmt.Errorf("connecting to NATS: %w", withoutURL(err))
	}
	return conn, nil
}

func dial(ctx context.Context, options Options) (*wire, error) {
	conn, err := Dial(options)
	if err != nil {
		return nil, err
	}
	options = options.withDefaults()
	streams, err := jetstream.New(conn)
	w := &wire{conn: conn, streams: streams, options: options, opening: make(chan struct{}, 1)}
	if err == nil {
		w.leaders, err = conn.JetStream()
	}
	if err == nil && conn.IsConnected() {
		err = w.checkBuckets(ctx)
	}
	if options.Replicas > 1 && strings.HasPrefix(conn.ConnectedServerVersion(), "2.9.") {
		options.Logger.Warn("with replicas, NATS 2.9 can give two nodes the same room or lose an order; upgrade it to 2.10 or later")
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return w, nil
}

func isAway(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, malformed := errors.AsType[*net.AddrError](err)
	unreachable := ok && !malformed && (failed.Op == "dial" || failed.Timeout())
	return errors.Is(err, nats.ErrNoServers) || unresolved || unreachable
}

// withoutURL hides the error of a URL that does not parse, which quotes its password.
func withoutURL(err error) error {
	if _, quotes := errors.AsType[*url.Error](err); quotes {
		return errors.New("the URL is not like nats://HOST:PORT")
	}
	return err
}

func (o Options) connection() []nats.Option {
	return append([]nats.Option{
		nats.Name(o.Prefix), nats.CustomInboxPrefix(o.Prefix + ".inbox"),
		nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(), nats.ReconnectWait(250 * time.Millisecond),
		nats.ReconnectJitter(100*time.Millisecond, 100*time.Millisecond),
		// A write that was kept through an outage would take effect long after it had failed.
		nats.ReconnectBufSize(-1),
		nats.PingInterval(time.Second), nats.MaxPingsOutstanding(3), nats.FlusherTimeout(2 * time.Second),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { o.Logger.Warn("NATS is away", "error", err) }),
		nats.ReconnectHandler(func(*nats.Conn) { o.Logger.Info("NATS is back") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { o.Logger.Warn("NATS complains", "error", err) }),
	}, o.NATS...)
}
