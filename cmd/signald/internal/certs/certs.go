// Package certs gets a domain's certificate from an ACME server, and renews it.
//
// It stands on certmagic. autocert keeps no cause of a failed challenge, says nothing of a
// failed renewal, and cannot be stopped.
package certs

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/caddyserver/certmagic"
	"golang.org/x/net/idna"
)

// Options set up a [Manager].
type Options struct {
	// Domain has passed [ParseDomain].
	Domain string
	// Directory is the ACME server's URL. It has no default, so that no test reaches a public one.
	Directory string
	// Dir keeps the account, the certificate and their keys.
	Dir    string
	Logger *slog.Logger

	// Tests set these.
	checkEvery time.Duration  // whether to renew; zero is certmagic's 10 minutes
	roots      *x509.CertPool // of the directory; nil is the system's
}

// ParseDomain returns a name as a certificate has it.
func ParseDomain(text string) (string, error) {
	name, err := idna.New(idna.MapForLookup(), idna.VerifyDNSLength(true)).ToASCII(strings.TrimSuffix(text, "."))
	isIP := net.ParseIP(name) != nil
	if err != nil || isIP || !strings.Contains(name, ".") || strings.HasSuffix(name, ".") {
		return "", fmt.Errorf("a domain is one name such as game.example, with no scheme, port or wildcard, not %q", text)
	}
	return name, nil
}

// CheckDirectory demands HTTPS, as RFC 8555 does.
func CheckDirectory(text string) error {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" || u.Hostname() == "" {
		return fmt.Errorf("an ACME directory is such as https://ca.example/directory, not %q", text)
	}
	return nil
}

// Manager keeps one domain's certificate valid. It proves the domain by the TLS-ALPN-01
// challenge, so port 443 of the domain must reach a listener that has [Manager.TLSConfig].
type Manager struct {
	options Options
	cache   *certmagic.Cache
	config  *certmagic.Config
	issuer  *certmagic.ACMEIssuer

	cancel     context.CancelFunc
	firstCheck sync.WaitGroup
}

// New contacts nobody until [Manager.Start]. The caller owes a [Manager.Close].
func New(options Options) (*Manager, error) {
	if err := CheckDirectory(options.Directory); err != nil {
		return nil, err
	}
	m, logger := &Manager{options: options, cancel: func() {}}, newLibraryLogger(options.Logger)
	m.cache = certmagic.NewCache(certmagic.CacheOptions{
		GetConfigForCert:   func(certmagic.Certificate) (*certmagic.Config, error) { return m.config, nil },
		RenewCheckInterval: options.checkEvery,
		Logger:             logger,
	})
	m.config = certmagic.New(m.cache, certmagic.Config{
		Storage:           &certmagic.FileStorage{Path: options.Dir},
		DefaultServerName: options.Domain,                              // some TURN clients name no server
		OCSP:              certmagic.OCSPConfig{DisableStapling: true}, // so it talks to the directory's server alone
		OnEvent:           m.logEvent,
		Logger:            logger,
	})
	m.issuer = certmagic.NewACMEIssuer(m.config, certmagic.ACMEIssuer{
		CA: options.Directory, TrustedRoots: options.roots, Agreed: true,
		DisableHTTPChallenge: true, DisableDistributedSolvers: true, Logger: logger,
	})
	m.config.Issuers = []certmagic.Issuer{m.issuer}
	return m, nil
}

// TLSConfig serves the certificate and answers challenges. Until there is a certificate,
// other handshakes fail.
func (m *Manager) TLSConfig() *tls.Config { return m.config.TLSConfig() }

// Start loads a stored certificate, and gets or renews one in the background until ctx ends.
// After a failure it waits longer each time, where an exit and a restart would soon use up
// the CA's rate limit. The caller already listens at served, with [Manager.TLSConfig].
func (m *Manager) Start(ctx context.Context, served netip.AddrPort) error {
	// certmagic would open port 443 itself, unless it finds this address taken.
	m.issuer.ListenHost, m.issuer.AltTLSALPNPort = served.Addr().String(), int(served.Port())
	ctx, m.cancel = context.WithCancel(ctx)

	// ManageAsync could load it too, but at a damaged store it would only log, and give up.
	_, err := m.config.CacheManagedCertificate(ctx, m.options.Domain)
	if errors.Is(err, fs.ErrNotExist) {
		return m.config.ManageAsync(ctx, []string{m.options.Domain})
	}
	if err != nil {
		return fmt.Errorf("loading the certificate from %s: %w", m.options.Dir, err)
	}
	// It may have expired while the server was down. The check logs its own errors.
	m.firstCheck.Go(func() { _ = m.cache.RenewManagedCertificates(ctx) })
	return nil
}

// Close abandons any order, and stops the renewals.
func (m *Manager) Close() {
	m.cancel()
	m.firstCheck.Wait()
	m.cache.Stop()
}

func (m *Manager) logEvent(ctx context.Context, event string, data map[string]any) error {
	logger := m.options.Logger.With("domain", m.options.Domain)
	switch event {
	case "cert_obtaining":
		logger.Info("asking for a certificate", "directory", m.options.Directory)
	case "cert_obtained":
		logger.Info("got a certificate", "renewal", data["renewal"])
	case "cached_managed_cert":
		logger.Info("serving a certificate")
	case "cert_failed":
		if ctx.Err() == nil {
			logger.Error("could not get a certificate", "error", data["error"],
				"check", "that the domain's A and AAAA records name this machine, and that its TCP port 443 reaches signald")
		}
	}
	return nil
}
