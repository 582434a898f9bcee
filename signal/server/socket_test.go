package server

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

// socketPair returns the two ends of a TCP connection.
func socketPair(t *testing.T) (near, far *socket) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	near, far = new(socket), new(socket)
	dialled, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	near.attach(dialled)
	accepted, err := listener.Accept()
	require.NoError(t, err)
	far.attach(accepted)
	t.Cleanup(func() { _ = far.Close() })
	far.overrun = func() { far.taken.Store(0) }
	return near, far
}

func TestASocketKeepsOrderWhenTheKernelTakesOnlyAPart(t *testing.T) {
	near, far := socketPair(t)
	var sent, rest []byte
	random, batch := rand.NewChaCha8([32]byte{}), make([]byte, 10_007)
	for done := true; done; { // until the buffers are full, since nobody reads
		require.Less(t, len(sent), 64<<20)
		_, _ = random.Read(batch)
		sent = append(sent, batch...)
		rest, done = near.offer(batch)
	}
	rest = bytes.Clone(rest)
	clear(batch)
	go func() {
		_, err := near.Write(append(rest, "next"...))
		assert.NoError(t, err)
		assert.NoError(t, near.Close())
	}()
	got, err := io.ReadAll(far)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(append(sent, "next"...), got))
	assert.Nil(t, far.chunk, "an idle socket holds no buffer")
}

// emptyClose is a server's Close frame with no status.
var emptyClose = []byte{0x88, 0}

func TestASocketSendsNothingAfterACloseFrame(t *testing.T) {
	near, far := socketPair(t)
	frame := append(appendHeader(nil, 1), 'x')
	send := func() {
		rest, _ := near.offer(frame)
		_, err := near.Write(append(rest, frame...))
		require.NoError(t, err)
	}
	send()
	_, err := near.Write(emptyClose)
	require.NoError(t, err)
	send()
	require.NoError(t, near.Close())
	got, err := io.ReadAll(far)
	require.NoError(t, err)
	assert.Equal(t, append(bytes.Repeat(frame, 2), emptyClose...), got)
}

// slowToClose holds open the moment between the library's reply to a Close frame and its
// closing of the socket.
type slowToClose struct {
	net.Conn

	release chan struct{}
}

func (c slowToClose) Close() error {
	<-c.release
	return c.Conn.Close()
}

// A browser reports a frame that follows as an error: "Data frame received after close".
func TestNoMessageFollowsTheReplyToAClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Options{})
		host := r.host()
		near, far := net.Pipe()
		release := make(chan struct{})
		r.web = &http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
			r.dials <- slowToClose{far, release}
			return near, nil
		}}}
		guest := r.join(host)
		rest := make(chan []byte)
		go func() {
			all, _ := io.ReadAll(near)
			rest <- all
		}()
		synctest.Wait()

		const masked = 0x80
		_, err := near.Write([]byte{emptyClose[0], masked, 0, 0, 0, 0})
		require.NoError(t, err)
		synctest.Wait()
		host.say(signal.Relay{Peer: guest.Self, Data: []byte("too late")})
		synctest.Wait()
		close(release)
		got := <-rest
		assert.True(t, bytes.HasSuffix(got, emptyClose), "%q", got)
	})
}
