package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"net"
	"net/http"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

// issue writes a new self-signed certificate for loopback, and its key.
func issue(t *testing.T, paths tlsFlags) *x509.Certificate {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(paths.Cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	require.NoError(t, os.WriteFile(paths.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	parsed, err := x509.ParseCertificate(cert)
	require.NoError(t, err)
	return parsed
}

func TestServesTLS(t *testing.T) {
	paths, roots := tlsFlags{fileOf(t, ""), fileOf(t, "")}, x509.NewCertPool()
	roots.AddCert(issue(t, paths))
	s := startServer(t, "--tls-cert", paths.Cert, "--tls-key", paths.Key)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	next := enter(t, "wss://"+s.addr(t, "listening"), &websocket.DialOptions{HTTPClient: client})
	assert.IsType(t, signal.Welcome{}, next())
}

func TestARenewedCertificateIsServedAndABrokenOneIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		paths := tlsFlags{fileOf(t, ""), fileOf(t, "")}
		_, err := paths.config(nil)
		require.Error(t, err)

		first := issue(t, paths)
		config, err := paths.config(slog.New(slog.DiscardHandler))
		require.NoError(t, err)
		served := func() *x509.Certificate {
			time.Sleep(recheckEvery)
			cert, err := config.GetCertificate(nil)
			require.NoError(t, err)
			return cert.Leaf
		}
		issue(t, tlsFlags{paths.Cert, fileOf(t, "")}) // its key is still to come
		assert.Equal(t, first, served())
		assert.Equal(t, issue(t, paths), served())
	})
}
