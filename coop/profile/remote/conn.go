package remote

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"time"

	"github.com/coopkit/coopkit/coop/profile/internal/protocol"
	"github.com/coopkit/coopkit/internal/socket"
)

// hangUpTimeout is how long a server has to answer a goodbye.
const hangUpTimeout = time.Second

// conn is one connection. Its goroutine reads, which also answers the server's pings.
type conn struct {
	socket *socket.Conn
	life   context.Context
	cut    context.CancelFunc
	// frames is closed when the reader ends.
	frames   chan []byte
	maxFrame uint64
	// greeted says that the other end has shown itself to be the service.
	greeted bool
}

// connect dials, and proves the player's key.
func (s *Store) connect(ctx context.Context) (*conn, error) {
	login := protocol.Login{Player: s.player, Server: string(s.name)}
	if s.options.SignIn != nil {
		var err error
		login.Credential, err = s.options.SignIn(ctx)
		if err != nil {
			return nil, fmt.Errorf("%w: signing in: %w", ErrAway, err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, s.options.DialTimeout)
	defer cancel()
	c, err := dial(ctx, s.url)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrAway, err)
	}
	reply, err := c.exchange(ctx, []byte(protocol.Hello))
	if err == nil {
		copy(login.Signature[:], ed25519.Sign(s.private(), login.Text(reply.Challenge)))
		reply, err = c.exchange(ctx, login.Encode())
	}
	if err != nil {
		c.close()
		return nil, err
	}
	c.maxFrame = reply.Number
	return c, nil
}

func dial(ctx context.Context, url string) (c *conn, err error) {
	c = &conn{frames: make(chan []byte, 1), maxFrame: protocol.MaxFrame}
	c.life, c.cut = context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, c.cut)()
	c.socket, err = socket.Dial(c.life, url, protocol.MaxFrame)
	if err != nil {
		c.cut()
		if ctx.Err() != nil {
			return nil, fmt.Errorf("no answer: %w", ctx.Err())
		}
		return nil, err
	}
	go c.read()
	return c, nil
}

func (c *conn) read() {
	defer close(c.frames)
	defer c.cut()
	for {
		frame, err := c.socket.Read()
		if err != nil {
			return
		}
		select {
		case c.frames <- frame:
		default:
			return // nothing was asked
		}
	}
}

func (c *conn) isBroken() bool { return c.life.Err() != nil }

// close does nothing to nil.
func (c *conn) close() {
	if c == nil {
		return
	}
	timeout := time.AfterFunc(hangUpTimeout, c.cut)
	defer timeout.Stop()
	c.socket.HangUp()
	c.cut()
	for range c.frames { // it waits for the reader
	}
}

// exchange sends a request and waits for its reply. If none comes it breaks the connection,
// since a late one would pass for the next request's.
func (c *conn) exchange(ctx context.Context, request []byte) (protocol.Reply, error) {
	if uint64(len(request)) > c.maxFrame {
		return protocol.Reply{}, errTooLarge
	}
	stop := context.AfterFunc(ctx, c.cut)
	defer stop()
	if c.socket.Write(request) != nil {
		c.cut()
	}
	frame, answered := <-c.frames
	switch {
	case !answered && ctx.Err() != nil:
		return protocol.Reply{}, fmt.Errorf("%w: no answer: %w", ErrAway, ctx.Err())
	case !answered:
		return protocol.Reply{}, fmt.Errorf("%w: the connection was lost", ErrAway)
	case !c.greeted && !protocol.IsReply(frame):
		return protocol.Reply{}, ErrNoProfiles
	}
	c.greeted = true
	reply, err := protocol.ParseReply(frame)
	if failure, ok := errors.AsType[*protocol.Failure](err); ok && failure.Temporary {
		return reply, fmt.Errorf("%w: %w", ErrAway, err)
	}
	return reply, err
}
