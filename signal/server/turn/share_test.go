package turn

import (
	"bufio"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// certificate returns a server's TLS config, and the way to connect to that server.
func certificate(t *testing.T) (config *tls.Config, dialTLS func(addr net.Addr, alpn ...string) net.Conn) {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	roots := lender.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	return lender.TLS, func(addr net.Addr, alpn ...string) net.Conn {
		return tls.Client(dial(t, addr), &tls.Config{RootCAs: roots, ServerName: loopback.String(), NextProtos: alpn})
	}
}

func TestTLSClientsLink(t *testing.T) {
	s, listener := start(t, Options{PublicIP: loopback}), listenTCP(t)
	config, dialTLS := certificate(t)
	s.ServeTLS(listener, config)
	a := allocateOver(t, dialTLS(listener.Addr()), s.Credentials(campus))
	link(t, a, allocateOver(t, dialTLS(listener.Addr(), "stun.turn"), s.Credentials(home)))
}

func TestOnePortServesHTTPSAndTURN(t *testing.T) {
	s, listener := start(t, Options{PublicIP: loopback}), listenTCP(t)
	config, dialTLS := certificate(t)
	var held atomic.Int32
	web := &http.Server{
		Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { assert.NotNil(t, r.TLS) }),
		ConnState: func(_ net.Conn, state http.ConnState) {
			held.Add(map[http.ConnState]int32{http.StateNew: 1, http.StateClosed: -1}[state])
		},
	}
	var serving sync.WaitGroup
	serving.Go(func() { assert.ErrorIs(t, web.Serve(s.ShareTLS(listener, config)), http.ErrServerClosed) })

	silent := dial(t, listener.Addr())
	a := allocateOver(t, dialTLS(listener.Addr()), s.Credentials(campus))
	b := allocateOver(t, dialTLS(listener.Addr(), "stun.turn"), s.Credentials(home))
	until(t, func() bool { return held.Load() == 1 }) // the silent one
	for _, alpn := range [][]string{nil, {"h2", "http/1.1"}} {
		conn := dialTLS(listener.Addr(), alpn...)
		_, err := io.WriteString(conn, "GET / HTTP/1.1\r\nHost: h\r\n\r\n")
		require.NoError(t, err)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, http.StatusOK, response.StatusCode)
	}

	require.NoError(t, web.Close())
	serving.Wait()
	awaitClose(t, silent)
	link(t, a, b) // TURN drains in its own time
}
