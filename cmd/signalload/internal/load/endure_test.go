//go:build !js

package load

import (
	"context"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/sigclient"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
)

// stage is a server on simulated time, behind pipes and a proxy that can spoil what it
// sends. It is its own listener.
type stage struct {
	t     *testing.T
	rooms atomic.Pointer[server.Server]
	dials chan net.Conn
	// spoil returns what a client gets in place of a message, or nil.
	spoil func(signal.Message) signal.Message
	// overhear does the same for what a client sends.
	overhear func(signal.Message) signal.Message
	began    time.Time
}

func onStage(t *testing.T, test func(*testing.T, *stage)) {
	synctest.Test(t, func(t *testing.T) {
		pass := func(m signal.Message) signal.Message { return m }
		s := &stage{t: t, dials: make(chan net.Conn), spoil: pass, overhear: pass, began: time.Now()}
		s.start("a")
		web := &http.Server{Handler: s}
		go func() { _ = web.Serve(s) }()
		defer func() {
			s.stop()
			assert.NoError(t, web.Close())
			time.Sleep(time.Minute) // for closing handshakes to give up
		}()
		test(t, s)
	})
}

func (s *stage) start(secret string) {
	rooms, err := server.New(server.Options{Secret: []byte(strings.Repeat(secret, 16))})
	assert.NoError(s.t, err)
	s.rooms.Store(rooms)
}

func (s *stage) stop() {
	if rooms := s.rooms.Swap(nil); rooms != nil {
		assert.NoError(s.t, rooms.Shutdown(context.Background()))
	}
}

// restart has the server down for 3 s from that second on.
func (s *stage) restart(second time.Duration, secret string) {
	time.AfterFunc(second*time.Second, s.stop)
	time.AfterFunc((second+3)*time.Second, func() { s.start(secret) })
}

func (s *stage) between(from, to time.Duration) bool {
	return time.Since(s.began) >= from*time.Second && time.Since(s.began) < to*time.Second
}

func (s *stage) Accept() (net.Conn, error) {
	if conn, ok := <-s.dials; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (s *stage) Close() error   { close(s.dials); return nil }
func (s *stage) Addr() net.Addr { return &net.UnixAddr{Name: "pipe"} }

func (s *stage) target(urls ...string) *Target {
	return &Target{URLs: urls, connect: func(_ context.Context, _, address string) (net.Conn, error) {
		if s.rooms.Load() == nil || address != "up:80" {
			return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
		}
		near, far := net.Pipe()
		s.dials <- far
		return near, nil
	}}
}

func (s *stage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if rooms := s.rooms.Load(); rooms != nil && r.URL.Path == "/behind" {
		rooms.ServeHTTP(w, r)
		return
	}
	ctx := context.Background()
	back, err := s.target("ws://up/behind").route(0).dial(ctx, "")
	if err != nil {
		return
	}
	front, err := websocket.Accept(w, r, nil)
	if err != nil {
		_ = back.CloseNow()
		return
	}
	carry := func(from, to *websocket.Conn, change func(signal.Message) signal.Message) {
		for _, frame, err := from.Read(ctx); err == nil; _, frame, err = from.Read(ctx) {
			m, _ := signal.Decode(frame)
			if m = change(m); m != nil {
				_ = to.Write(ctx, websocket.MessageBinary, signal.Encode(m))
			}
		}
		_ = to.CloseNow()
	}
	var both sync.WaitGroup
	both.Go(func() { carry(front, back, s.overhear) })
	carry(back, front, s.spoil)
	both.Wait()
}

const (
	never = 1000 * time.Hour
	// longestBackOff is the client's longest wait between two attempts.
	longestBackOff = 3 * time.Second
)

// endure runs a classic room and a resilient one for a minute.
func (s *stage) endure(lifetime, reign time.Duration) Outcome {
	outcome, err := s.target("ws://up", "ws://down", "ws://up/too").Endure(s.t.Context(), Trial{
		Connections: 8, Length: time.Minute, Settle: 20 * time.Second,
		Lifetime: lifetime, Reign: reign, OfferGap: time.Second, ReportEvery: time.Second,
	}, func(Outcome) {})
	require.NoError(s.t, err)
	assert.Zero(s.t, outcome.Troubled)
	return outcome
}

func TestACalmTrialHasNoDisturbance(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		o := s.endure(20*time.Second, 4*time.Second)
		assert.Equal(t, Outcome{Began: s.began, Rooms: o.Rooms, Exchanges: o.Exchanges, Terms: o.Terms}, o)
		assert.GreaterOrEqual(t, o.Rooms, 4)
		assert.GreaterOrEqual(t, o.Terms, 4)
		assert.GreaterOrEqual(t, o.Exchanges, 6*60)
		assert.Zero(t, s.rooms.Load().Stats().Rooms)
	})
}

func TestEachRestartIsADisturbanceThatLosesNothing(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		s.restart(10, "a")
		s.restart(40, "a")
		o := s.endure(never, never)
		assert.Empty(t, o.Losses)
		require.Len(t, o.Disturbances, 2)
		for i, d := range o.Disturbances {
			assert.Equal(t, time.Duration(10+30*i)*time.Second, d.Began.Sub(o.Began))
			assert.Equal(t, []int{2, 8, 2, 8}, []int{d.Rooms, d.Members, d.SameHost.Count, d.Causes[signal.ShuttingDown]})
			assert.GreaterOrEqual(t, d.Recovery.Median, 3*time.Second)
			assert.LessOrEqual(t, d.Recovery.Worst, 3*time.Second+longestBackOff+attemptLimit)
			assert.LessOrEqual(t, d.Seated.Worst, d.Recovery.Worst)
		}
	})
}

func TestHostsHandOverThroughARestart(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		s.restart(10, "a")
		o := s.endure(never, time.Second)
		assert.Empty(t, o.Losses)
		assert.Empty(t, o.DoubledTerms)
		require.Len(t, o.Disturbances, 1)
		assert.Equal(t, 1, o.Disturbances[0].NewHost.Count)
		assert.Greater(t, o.Disturbances[0].NewHost.Worst, 13*time.Second, "a restored room names nobody for 10 s")
	})
}

func TestAFinalCauseLosesTheRoom(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		s.restart(10, "b")
		o := s.endure(never, never)
		require.Len(t, o.Losses, 2)
		assert.NotEqual(t, o.Losses[0].Netcode, o.Losses[1].Netcode)
		assert.Equal(t, signal.UnknownCode, o.Losses[0].Cause)
		assert.Equal(t, 4, o.Rooms, "lost rooms are replaced")
	})
}

func TestARoomThatPassesNoOffersIsLostAtTheEnd(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		s.spoil = func(m signal.Message) signal.Message {
			if _, ok := m.(signal.Relay); ok && s.between(60, 600) {
				return nil
			}
			return m
		}
		o := s.endure(never, never)
		require.Len(t, o.Losses, 2)
		assert.Equal(t, notWhole, o.Losses[0].Cause)
		assert.Equal(t, 80*time.Second, o.Losses[0].At.Sub(o.Began))
	})
}

func TestALostOfferIsSentAgain(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		s.spoil = func(m signal.Message) signal.Message {
			if _, ok := m.(signal.Relay); ok && s.between(10, 11) {
				return nil
			}
			return m
		}
		o := s.endure(never, never)
		assert.Empty(t, o.Losses)
		require.Len(t, o.Disturbances, 1)
		d := o.Disturbances[0]
		assert.Equal(t, 6, d.Members)
		assert.Equal(t, answerLimit, d.Recovery.Median)
		assert.Equal(t, map[signal.Cause]int{suspicion: 3}, d.Causes, "only resilient guests reconnect for it")
	})
}

func TestGuestsVouchForTheirHost(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		nonce := signal.Nonce{1}
		var proofs sync.Map
		var vouched atomic.Int64
		s.spoil = func(m signal.Message) signal.Message {
			if w, ok := m.(signal.Welcome); ok && w.Self == 1 {
				proofs.Store(signal.Vouch{Nonce: nonce, MAC: w.Token.Vouch(nonce)}, true)
			}
			if _, ok := m.(signal.Ping); ok && s.between(5, 15) {
				return signal.Probe{Nonce: nonce}
			}
			return m
		}
		s.overhear = func(m signal.Message) signal.Message {
			if vouch, _ := m.(signal.Vouch); vouch.Nonce == nonce {
				_, right := proofs.Load(vouch)
				assert.True(t, right)
				vouched.Add(1)
			}
			return m
		}
		s.endure(never, never)
		assert.EqualValues(t, 6, vouched.Load())
	})
}

func TestSilenceCountsAsLost(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		c := newConn()
		s.spoil = func(m signal.Message) signal.Message {
			if s.between(15, 600) {
				c.Send(signal.Pong{}) // so that the server does not hang up first
				return nil
			}
			return m
		}
		c.Send(signal.Create{Version: signal.Version})
		c.run(s.target("ws://up").route(0), signald{}, func(signal.Message) {})
		_, err := c.Poll()
		assert.Equal(t, signal.Lost, sigclient.CauseOf(err))
		assert.Equal(t, 45*time.Second, time.Since(s.began), "35 s after the first ping")
	})
}

func TestARefusedRosterStillShowsItsHost(t *testing.T) {
	for name, c := range map[string]struct {
		spoil   func(*signal.Roster)
		doubled int
	}{
		"an earlier term, truly":           {func(r *signal.Roster) { r.Term, r.Host, r.Members[0].ID = 0, 1, 1 }, 0},
		"an earlier term under a new host": {func(r *signal.Roster) { r.Term = 0 }, 1},
		"the last term under a new host":   {func(r *signal.Roster) { r.Term-- }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			onStage(t, func(t *testing.T, s *stage) {
				var spoiled, newcomerIn atomic.Bool
				s.spoil = func(m signal.Message) signal.Message {
					r, _ := m.(signal.Roster)
					if r.Term == 1 && len(r.Members) > roomSize {
						newcomerIn.Store(true)
					}
					// A newcomer could not refuse its first roster.
					if r.Term == 2 && (len(r.Members) < roomSize || newcomerIn.Load()) && !spoiled.Swap(true) {
						c.spoil(&r)
						return r
					}
					return m
				}
				o := s.endure(never, 5*time.Second)
				assert.Empty(t, o.Losses)
				assert.Len(t, o.DoubledTerms, c.doubled)
				require.Len(t, o.Disturbances, 1)
				assert.Equal(t, 1, o.Disturbances[0].Causes[staleRoster])
			})
		})
	}
}

func TestATrialNeedsItsRoomsToOpen(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		_, err := s.target("ws://down").Endure(t.Context(), Trial{Connections: 4, Lifetime: never, Reign: never}, nil)
		assert.ErrorContains(t, err, "refused")
	})
}
