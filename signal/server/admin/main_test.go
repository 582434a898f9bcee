package admin

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/internal/server/cluster"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// These addresses appear only in headers.
const home, campus = "192.0.2.1", "198.51.100.7"

// memoryBus keeps every entry, and loses mail only as it is told to.
type memoryBus struct {
	mu        sync.Mutex
	listeners map[*func([]byte)]cluster.NodeID
	entries   map[string]cluster.Entry
	revision  cluster.Revision
	// lost names whose mail is dropped, and away fails each request.
	lost cluster.NodeID
	away bool
}

func newBus() *memoryBus {
	return &memoryBus{listeners: map[*func([]byte)]cluster.NodeID{}, entries: map[string]cluster.Entry{}}
}

func (b *memoryBus) change(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
}

func (b *memoryBus) Listen(node cluster.NodeID, receive func([]byte)) (func(), error) {
	b.change(func() { b.listeners[&receive] = node })
	return func() { b.change(func() { delete(b.listeners, &receive) }) }, nil
}

func (b *memoryBus) Send(to cluster.NodeID, data []byte) {
	var receivers []func([]byte)
	b.change(func() {
		for receive, node := range b.listeners {
			if node == to && node != b.lost {
				receivers = append(receivers, *receive)
			}
		}
	})
	for _, receive := range receivers {
		receive(data)
	}
}

func (*memoryBus) Close() {}

func (b *memoryBus) Do(_ context.Context, r *cluster.Request) (cluster.Entry, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.away:
		return cluster.Entry{}, errors.New("the store is away")
	case r.Value == nil:
	case r.Revision != cluster.AnyRevision && r.Revision != b.entries[r.Key].Revision:
		return cluster.Entry{}, cluster.ErrConflict
	default:
		b.revision++
		b.entries[r.Key] = cluster.Entry{Value: r.Value, Revision: b.revision}
	}
	return b.entries[r.Key], nil
}

// node is a server and its operator, on the fake clock.
type node struct {
	*Operator

	t    *testing.T
	web  *http.Client
	stop func()
}

func start(t *testing.T, options Options) *node {
	s, err := server.New(server.Options{
		Secret: make([]byte, 32), Cluster: options.Cluster, TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")},
		SignIn: func(_ context.Context, credential string) (server.Account, error) {
			return server.Account{Subject: signal.Subject(credential)}, nil
		},
	})
	require.NoError(t, err)
	o, err := New(s, options)
	require.NoError(t, err)
	web := servePipes(t, s)
	n := &node{Operator: o, t: t, web: web, stop: sync.OnceFunc(func() {
		o.Close()
		require.NoError(t, s.Shutdown(context.Background()))
	})}
	t.Cleanup(n.stop)
	time.Sleep(time.Second)
	return n
}

func (b *memoryBus) start(t *testing.T) *node {
	return start(t, Options{Cluster: (*server.Bus)(cluster.Seal(b))})
}

// aloneAndInACluster runs a test with one node in all three places, and then with three nodes.
func aloneAndInACluster(t *testing.T, test func(t *testing.T, a, b, c *node)) {
	t.Run("alone", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			n := start(t, Options{})
			test(t, n, n, n)
		})
	})
	t.Run("in a cluster", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			bus := newBus()
			test(t, bus.start(t), bus.start(t), bus.start(t))
		})
	})
}

func (n *node) give(order server.Order) Report {
	report, err := n.Give(n.t.Context(), order)
	require.NoError(n.t, err)
	require.Empty(n.t, report.Silent)
	synctest.Wait()
	return report
}

func (n *node) rooms(q server.Query) []server.Room {
	report, err := n.Rooms(n.t.Context(), q)
	require.NoError(n.t, err)
	require.Empty(n.t, report.Silent)
	return report.Rooms
}

func (n *node) ready() bool {
	answer := httptest.NewRecorder()
	n.server.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/readyz", nil))
	return answer.Code == http.StatusOK
}

// player keeps the last message of each kind that matters here.
type player struct {
	mu      sync.Mutex
	welcome signal.Welcome
	roster  signal.Roster
	page    signal.Page
	notice  signal.Notice
	found   signal.Found
	end     signal.Error
}

func (n *node) connect(subject, address string, messages ...signal.Message) *player {
	ctx := n.t.Context()
	options := &websocket.DialOptions{HTTPClient: n.web, HTTPHeader: http.Header{"X-Forwarded-For": {address}}}
	ws, _, err := websocket.Dial(ctx, "ws://pipe", options) //nolint:bodyclose // Dial owns the body
	require.NoError(n.t, err)
	p := &player{}
	go func() {
		defer ws.CloseNow() //nolint:errcheck // it may be closed already
		for {
			_, frame, err := ws.Read(ctx)
			if err != nil {
				return
			}
			m, _ := signal.Decode(frame)
			p.hear(m)
			if _, pinged := m.(signal.Ping); pinged {
				_ = ws.Write(ctx, websocket.MessageBinary, signal.Encode(signal.Pong{}))
			}
		}
	}()
	for _, m := range append([]signal.Message{signal.SignIn{Credential: subject}}, messages...) {
		require.NoError(n.t, ws.Write(ctx, websocket.MessageBinary, signal.Encode(m)))
	}
	time.Sleep(time.Second)
	return p
}

func (p *player) hear(m signal.Message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch m := m.(type) {
	case signal.Welcome:
		p.welcome = m
	case signal.Roster:
		p.roster = m
	case signal.Page:
		p.page = m
	case signal.Found:
		p.found = m
	case signal.Notice:
		p.notice = m
	case signal.Error:
		p.end = m
	}
}

// seen waits until all that is under way has arrived.
func (p *player) seen() *player {
	time.Sleep(time.Second)
	p.mu.Lock()
	defer p.mu.Unlock()
	return &player{welcome: p.welcome, roster: p.roster, page: p.page, notice: p.notice, found: p.found, end: p.end}
}

func (p *player) code() signal.Code { return p.seen().welcome.Code }

func (p *player) cause() signal.Cause { return p.seen().end.Cause }

// returning is the Join with which the player would take its seat back, or bring its room back.
func (p *player) returning() signal.Join {
	p = p.seen()
	return signal.Join{Version: signal.Version, Code: p.welcome.Code, Token: p.welcome.Token, Claim: p.welcome.Claim, Record: p.roster.Record}
}

var (
	create    = signal.Create{Version: signal.Version, Name: "Ann", GraceSeconds: 60, Listing: signal.Listing{Public: true}}
	dedicated = signal.Create{Version: signal.Version, Secret: "a dedicated host's secret"}
	list      = signal.List{Version: signal.Version}
)

func joining(code signal.Code) signal.Join { return signal.Join{Version: signal.Version, Code: code} }
