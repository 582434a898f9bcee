package main

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"testing"

	"github.com/coder/websocket"
	pion "github.com/pion/turn/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

func allocateOver(t *testing.T, conn net.Conn, ice signal.ICE) {
	defer conn.Close() //nolint:errcheck // the server may have hung up first
	client, err := pion.NewClient(&pion.ClientConfig{
		TURNServerAddr: conn.RemoteAddr().String(), Conn: pion.NewSTUNConn(conn), Username: ice.Username, Password: ice.Credential,
	})
	require.NoError(t, err)
	defer client.Close()
	require.NoError(t, client.Listen())
	relayed, err := client.Allocate()
	require.NoError(t, err)
	assert.NoError(t, relayed.Close())
}

func TestLendsAndServesTURNOverTCPAndTLS(t *testing.T) {
	paths, trust := tlsFlags{fileOf(t, ""), fileOf(t, "")}, &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AddCert(issue(t, paths))
	// Only an address that is written as --addr is shares its port.
	for tlsAddr, shared := range map[string]bool{"127.0.0.1:0": true, "localhost:0": false} {
		s := startServer(t, "--tls-cert", paths.Cert, "--tls-key", paths.Key,
			"--turn-addr", "127.0.0.1:0", "--turn-tcp-addr", "127.0.0.1:0", "--turn-tls-addr", tlsAddr)
		web, tcp, secure := s.addr(t, "listening"), s.addr(t, "serving TURN over TCP"), s.addr(t, "serving TURN over TLS")
		assert.Equal(t, shared, secure == web)

		next := enter(t, "wss://"+web, &websocket.DialOptions{HTTPClient: &http.Client{Transport: &http.Transport{TLSClientConfig: trust}}})
		next()
		ice := next().(signal.ICE)
		assert.Equal(t, []string{
			"turn:" + s.addr(t, "serving STUN and TURN") + "?transport=udp", "turn:" + tcp + "?transport=tcp", "turns:" + secure + "?transport=tcp",
		}, ice.URLs)

		conn, err := net.Dial("tcp", tcp)
		require.NoError(t, err)
		allocateOver(t, conn, ice)
		conn, err = tls.Dial("tcp", secure, trust)
		require.NoError(t, err)
		allocateOver(t, conn, ice)
	}
}

func TestTheTLSURLHasAHostOfTheCertificate(t *testing.T) {
	listener, err := listenTCP("127.0.0.1:0")
	require.NoError(t, err)
	l, f := listeners{turnTLS: listener}, turnFlags{PublicIP: netip.MustParseAddr("2001:db8::7")}
	defer l.close()
	udp := &net.UDPAddr{Port: 3478}

	urls, err := f.urls(udp, l, certificate{hosts: []string{"*.game.example", "game.example"}})
	require.NoError(t, err)
	assert.Regexp(t, `^\[turn:\[2001:db8::7\]:3478\?transport=udp turns:game\.example:\d+\?transport=tcp\]$`, urls)

	wildcard := certificate{hosts: []string{"*.game.example"}}
	_, err = f.urls(udp, l, wildcard)
	assert.ErrorContains(t, err, "needs --turn-url")
	f.URLs = []string{"turns:eu.game.example:443"}
	urls, err = f.urls(udp, l, wildcard)
	require.NoError(t, err)
	assert.Equal(t, f.URLs, urls)
}
