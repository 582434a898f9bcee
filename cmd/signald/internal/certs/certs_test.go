//go:build integration

package certs

import (
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/internal/acmetest"
	"github.com/coopkit/coopkit/internal/capture"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, acmetest.IgnoreValidator,
		// certmagic keeps one of these for each CA, as long as the process lasts.
		goleak.IgnoreAnyFunction("github.com/caddyserver/certmagic.(*RingBufferRateLimiter).loop"),
		// This one ends up to 5 s after its lock is released.
		goleak.IgnoreAnyFunction("github.com/caddyserver/certmagic.keepLockfileFresh"))
}

const (
	domain = "game.example"
	// patience only turns a hang into a failure.
	patience, poll = time.Minute, 10 * time.Millisecond
	months         = 90 * 24 * time.Hour
)

// site is a port on which one manager after another shakes hands.
type site struct {
	*testing.T

	listener net.Listener
	addr     netip.AddrPort
	dir      string
	logs     capture.Text

	mu     sync.Mutex
	config *tls.Config
}

func newSite(t *testing.T) *site {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s := &site{T: t, listener: listener, addr: listener.Addr().(*net.TCPAddr).AddrPort(), dir: t.TempDir()}
	var serving sync.WaitGroup
	serving.Go(s.shakeHands)
	t.Cleanup(func() {
		_ = listener.Close()
		serving.Wait()
		if t.Failed() {
			t.Log(&s.logs)
		}
	})
	return s
}

func (s *site) shakeHands() {
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.mu.Lock()
		secure := tls.Server(conn, s.config)
		s.mu.Unlock()
		_ = secure.Handshake() // the client judges it
		_ = secure.Close()
	}
}

func (s *site) start(ca *acmetest.CA, checkEvery time.Duration) (stop func(), err error) {
	logger := slog.New(slog.NewTextHandler(&s.logs, nil))
	m, err := New(Options{Domain: domain, Directory: ca.Directory, Dir: s.dir, Logger: logger, checkEvery: checkEvery, roots: poolOf(ca.DirectoryCertificate)})
	require.NoError(s, err)
	s.mu.Lock()
	s.config = m.TLSConfig()
	s.mu.Unlock()
	stop = sync.OnceFunc(func() {
		m.Close()
		s.until(func() bool { return len(s.files("locks/*")) == 0 })
	})
	s.Cleanup(stop)
	return stop, m.Start(s.Context(), s.addr)
}

func (s *site) mustStart(ca *acmetest.CA, checkEvery time.Duration) (stop func()) {
	stop, err := s.start(ca, checkEvery)
	require.NoError(s, err)
	return stop
}

func (s *site) files(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(s.dir, pattern))
	assert.NoError(s, err)
	return paths
}

func (s *site) until(done func() bool) {
	s.Helper()
	require.Eventually(s, done, patience, poll)
}

func poolOf(cert *x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(cert)
	return pool
}

// served is nil unless a client that trusts the CA gets a valid certificate.
func (s *site) served(ca *acmetest.CA, alpn ...string) *x509.Certificate {
	conn, err := tls.Dial("tcp", s.addr.String(), &tls.Config{RootCAs: poolOf(ca.Root), ServerName: domain, NextProtos: alpn})
	if err != nil {
		return nil
	}
	defer conn.Close() //nolint:errcheck // nothing was written
	return conn.ConnectionState().PeerCertificates[0]
}

func (s *site) awaitOtherThan(ca *acmetest.CA, old *x509.Certificate) (cert *x509.Certificate) {
	s.until(func() bool {
		cert = s.served(ca)
		return cert != nil && !cert.Equal(old)
	})
	return cert
}

func TestACertificateIsIssuedOnceAndOutlivesARestart(t *testing.T) {
	s := newSite(t)
	ca := acmetest.Start(t, s.addr.Port(), months)
	stop := s.mustStart(ca, 0)
	first := s.awaitOtherThan(ca, nil)
	assert.Nil(t, s.served(ca, "acme-tls/1"), "a stranger's challenge")
	stop()

	s.mustStart(ca, poll)
	assert.True(t, first.Equal(s.served(ca)), "it is served at once")
	assert.Never(t, func() bool { return ca.Orders.Load() != 1 }, 20*poll, poll)
	assert.NotRegexp(t, "WARN|ERROR", s.logs.String())
}

func TestACertificateIsRenewedWhileItIsServed(t *testing.T) {
	s := newSite(t)
	ca := acmetest.Start(t, s.addr.Port(), 4*time.Second)
	s.mustStart(ca, 100*time.Millisecond)
	first := s.awaitOtherThan(ca, nil)
	assert.NotEqual(t, first.SerialNumber, s.awaitOtherThan(ca, first).SerialNumber)
	assert.Contains(t, s.logs.String(), `msg="got a certificate" domain=game.example renewal=true`)
}

func TestACertificateThatIsDueIsRenewedAtTheStart(t *testing.T) {
	s := newSite(t)
	ca := acmetest.Start(t, s.addr.Port(), time.Hour) // over before the first regular check
	stop := s.mustStart(ca, months)
	first := s.awaitOtherThan(ca, nil)
	stop()
	s.mustStart(ca, months)
	s.awaitOtherThan(ca, first)
	assert.EqualValues(t, 2, ca.Orders.Load())
}

func TestAFailedChallengeIsLoggedWithItsCause(t *testing.T) {
	s, closed := newSite(t), newSite(t)
	ca := acmetest.Start(t, closed.addr.Port(), months)
	require.NoError(t, closed.listener.Close())
	s.mustStart(ca, 0)
	s.until(func() bool { return strings.Contains(s.logs.String(), "retrying_in=1m0s") })
	assert.Regexp(t, `ERROR msg="could not get a certificate" domain=game.example error=.*Failed to connect to 127.0.0.1.*port 443`, s.logs.String())
	assert.Nil(t, s.served(ca))
	assert.EqualValues(t, 1, ca.Orders.Load())
}

func TestADamagedStoreIsNamed(t *testing.T) {
	s := newSite(t)
	ca := acmetest.Start(t, s.addr.Port(), months)
	stop := s.mustStart(ca, 0)
	s.awaitOtherThan(ca, nil)
	stop()
	require.NoError(t, os.WriteFile(s.files("certificates/*/*/*.crt")[0], []byte("damaged"), 0o600))
	_, err := s.start(ca, 0)
	assert.ErrorContains(t, err, s.dir)
}

func TestDomainsAndDirectories(t *testing.T) {
	for text, want := range map[string]string{"Game.Example.": domain, "spiël.example": "xn--spil-npa.example"} {
		got, err := ParseDomain(text)
		assert.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"", "localhost", "192.0.2.1", "::1", "*.game.example", "https://game.example", "game.example:443", "a.example,b.example", "a..example", "a.example.."} {
		_, err := ParseDomain(text)
		assert.Error(t, err, text)
	}
	assert.NoError(t, CheckDirectory("https://ca.example/directory"))
	for _, text := range []string{"", "ca.example", "http://ca.example/directory", "https:///directory"} {
		_, err := New(Options{Domain: domain, Directory: text})
		assert.Error(t, err, text)
	}
}
