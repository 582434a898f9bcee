package rtc

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/socket"
	"github.com/coopkit/coopkit/signal"
)

const (
	inboxLength  = 256
	outboxLength = 1024
	// relayLength keeps the end of the outbox for other messages. Guests decide
	// how much a host relays, and must not be able to cost it its connection.
	relayLength = outboxLength - 128
	// inputLength is a quarter of a second of a host's input for a full room.
	inputLength = 256
	// hangUpTimeout is how long Close lets queued messages go out.
	hangUpTimeout = time.Second
)

var pongFrame = signal.Encode(signal.Pong{})

// conn implements [coop.Conn]. Its goroutines are run, which writes, the reader
// and the probe that run starts, the watch of a cluster's node, the sign-in, and one for each link.
type conn struct {
	rooms *rooms
	// lent is rooms with the latest ICE servers that the server has lent, for new links.
	lent atomic.Pointer[rooms]
	// life ends the socket. Its cause is the *signal.Error that Poll reports.
	life context.Context
	end  context.CancelCauseFunc

	inbox  chan signal.Message // closed once life has ended and no more can come
	outbox chan []byte
	// input holds the packets that are not lasting, of which the oldest make way.
	input  chan []byte
	pinged chan struct{}
	// watch is nil unless the server is a cluster. The reader sets it, once.
	watch *nodeWatch
	// signIn is nil without Options.SignIn.
	signIn *signIn

	// closing ends with Close, after which queued messages still go out.
	closing      context.Context
	beginClosing context.CancelFunc
	running      sync.WaitGroup
}

// Dial implements [coop.Rooms].
func (r *rooms) Dial() coop.Conn {
	c := &conn{
		rooms:  r,
		inbox:  make(chan signal.Message, inboxLength),
		outbox: make(chan []byte, outboxLength),
		input:  make(chan []byte, inputLength),
		pinged: make(chan struct{}, 1),
	}
	c.life, c.end = context.WithCancelCause(context.Background())
	c.closing, c.beginClosing = context.WithCancel(context.Background())
	c.lent.Store(r)
	if r.SignIn != nil {
		c.signIn = newSignIn(r.SignIn)
		c.running.Go(func() { c.signIn.run(c.life) })
	}
	c.running.Go(c.run)
	return c
}

func (c *conn) Send(m signal.Message) {
	_, relay := m.(signal.Relay)
	packet, carried := m.(signal.Packet)
	if carried && !packet.Lasting {
		c.sendInput(signal.Encode(m))
		return
	}
	if (relay || carried) && len(c.outbox) >= relayLength {
		return
	}
	c.signIn.sending(m)
	select {
	case c.outbox <- signal.Encode(m):
	default:
		c.fail(signal.Lost, errors.New("too many messages wait to be sent"))
	}
}

func (c *conn) sendInput(frame []byte) {
	if len(c.input) == inputLength {
		select {
		case <-c.input:
		default:
		}
	}
	c.input <- frame // only this call adds to it, so there is room
}

func (c *conn) Poll() (signal.Message, error) {
	select {
	case m, ok := <-c.inbox:
		if !ok {
			return nil, context.Cause(c.life)
		}
		return m, nil
	default:
		return nil, nil
	}
}

func (c *conn) NewLink(offer bool) coop.Link {
	l := newLink(c.lent.Load(), offer)
	if isClosed(c.closing.Done()) {
		l.events.close(nil)
		return l
	}
	c.running.Go(func() { l.run(c.closing.Done()) })
	if runtime.GOOS == "js" && c.rooms.Carry != nil {
		return carriedLink{l}
	}
	return l
}

func (c *conn) Close(done func()) {
	c.beginClosing()
	go func() {
		cutOff := time.AfterFunc(hangUpTimeout, func() { c.fail(signal.Lost, nil) })
		c.running.Wait()
		cutOff.Stop()
		if done != nil {
			done()
		}
	}()
}

// fail ends the connection. Of several causes the first stands.
func (c *conn) fail(cause signal.Cause, detail error) {
	err := &signal.Error{Cause: cause}
	if detail != nil {
		err.Text = err.Error() + ": " + detail.Error()
	}
	c.end(err)
}

func (c *conn) run() {
	defer close(c.inbox)
	s, err := c.dial()
	if err != nil {
		c.fail(signal.Unreachable, err)
	} else {
		var helpers sync.WaitGroup
		helpers.Go(func() { c.read(s) })
		helpers.Go(func() { c.rooms.pacer.calibrate(c.life) })
		c.write(s)
		s.HangUp()
		helpers.Wait()
	}
	c.rooms.Logger.Debug("signalling ended", "cause", context.Cause(c.life))
}

func (c *conn) dial() (s *socket.Conn, err error) {
	timeout := time.AfterFunc(c.rooms.DialTimeout, func() {
		c.fail(signal.Unreachable, errors.New("no answer in "+c.rooms.DialTimeout.String()))
	})
	defer timeout.Stop()
	stop := context.AfterFunc(c.closing, func() { c.fail(signal.Lost, nil) })
	defer stop()
	err = c.rooms.pacer.pace(c.life, func() (err error) {
		s, err = socket.Dial(c.life, c.rooms.url, signal.MaxFrame)
		return err
	})
	return s, err
}

// write sends until the connection ends, or is closed and has nothing queued.
// After an error the reader finds the cause, which may be a last message.
func (c *conn) write(s *socket.Conn) {
	if frame := c.signIn.first(c.life); frame != nil {
		_ = s.Write(frame) // the next write fails as well
	}
	for {
		var frame []byte
		select {
		case frame = <-c.signIn.later():
		case frame = <-c.outbox:
		case frame = <-c.input:
		case <-c.pinged:
			frame = pongFrame
		case <-c.closing.Done():
			if len(c.outbox) == 0 {
				return
			}
			continue
		case <-c.life.Done():
			return
		}
		if s.Write(frame) != nil {
			<-c.life.Done()
			return
		}
	}
}

// read queues the server's messages, and ends the connection when it returns.
func (c *conn) read(s *socket.Conn) {
	silence := time.AfterFunc(c.rooms.SilenceTimeout, func() {
		c.fail(signal.Lost, errors.New("it was silent for "+c.rooms.SilenceTimeout.String()))
	})
	defer silence.Stop()
	for c.life.Err() == nil {
		frame, err := s.Read()
		if err != nil {
			c.rooms.Logger.Debug("reading from the signalling server", "error", err)
			c.fail(signal.Lost, nil)
			return
		}
		silence.Reset(c.rooms.SilenceTimeout)
		m, err := signal.Decode(frame)
		switch {
		case err == nil:
			c.receive(m)
		case !errors.Is(err, signal.ErrUnknownKind):
			c.end(err)
		}
	}
}

func (c *conn) receive(m signal.Message) {
	switch m := m.(type) {
	case signal.Ping:
		notify(c.pinged)
		if c.watch != nil {
			notify(c.watch.pings)
		}
	case signal.Node:
		c.watchNode(m)
	case signal.ICE:
		c.lent.Store(c.rooms.lending(m))
	case signal.SignedIn:
		c.signIn.hear(m)
	case signal.Error:
		c.end(c.signIn.explain(&m))
	default:
		// Waiting for room pushes back on the server, which knows what it can
		// leave out. Failing would let a guest's flood unseat its host.
		select {
		case c.inbox <- m:
		case <-c.closing.Done():
		case <-c.life.Done():
		}
	}
}

func notify(ch chan<- struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}

func isClosed(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}
