package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"

	"github.com/coopkit/coopkit/cmd/signald/internal/certs"
)

// defaultDirectory is a variable so that no test can reach it.
var defaultDirectory = "https://acme-v02.api.letsencrypt.org/directory"

type domainFlags struct {
	Domain    string `placeholder:"NAME" help:"Serve HTTPS and wss:// with a certificate for this name, which signald gets and renews. That accepts the CA's terms. Port 443 of the name must reach signald."`
	Directory string `name:"acme-directory" placeholder:"URL" help:"The ACME server to get it from, if not Let's Encrypt."`
}

func (f *domainFlags) check(files tlsFlags) (err error) {
	switch {
	case f.Domain == "" && f.Directory != "":
		return errors.New("--acme-directory needs --domain")
	case f.Domain == "":
		return nil
	case files != tlsFlags{}:
		return errors.New("--domain gets a certificate, and --tls-cert and --tls-key bring one: give one or the other")
	}
	if f.Domain, err = certs.ParseDomain(f.Domain); err != nil {
		return fmt.Errorf("--domain: %w", err)
	}
	f.Directory = cmp.Or(f.Directory, defaultDirectory)
	if err := certs.CheckDirectory(f.Directory); err != nil {
		return fmt.Errorf("--acme-directory: %w", err)
	}
	return nil
}

// certificate is the server's, from --domain or from files. The zero value is for plain HTTP.
type certificate struct {
	config *tls.Config
	// hosts are the names and addresses that it is good for.
	hosts   []string
	manager *certs.Manager // nil without --domain
}

// certificate contacts no CA yet. The caller owes a close.
func (c *command) certificate(logger *slog.Logger) (certificate, error) {
	if c.ACME.Domain == "" {
		return c.TLS.certificate(logger)
	}
	manager, err := certs.New(certs.Options{
		Domain: c.ACME.Domain, Directory: c.ACME.Directory, Dir: filepath.Join(c.StateDir, "acme"), Logger: logger,
	})
	if err != nil {
		return certificate{}, err
	}
	config := manager.TLSConfig()
	config.NextProtos = append(config.NextProtos, "http/1.1") // in HTTP/2 a WebSocket cannot take the socket over
	return certificate{config, []string{c.ACME.Domain}, manager}, nil
}

func (f tlsFlags) certificate(logger *slog.Logger) (certificate, error) {
	config, err := f.config(logger)
	if config == nil {
		return certificate{}, err
	}
	pair, err := config.GetCertificate(nil)
	if err != nil {
		return certificate{}, err
	}
	hosts := append([]string(nil), pair.Leaf.DNSNames...)
	for _, ip := range pair.Leaf.IPAddresses {
		hosts = append(hosts, ip.String())
	}
	return certificate{config: config, hosts: hosts}, nil
}

// keepValid gets and renews the certificate of --domain, once the server listens at served.
func (c certificate) keepValid(ctx context.Context, served net.Addr) error {
	if c.manager == nil {
		return nil
	}
	return c.manager.Start(ctx, served.(*net.TCPAddr).AddrPort())
}

func (c certificate) close() {
	if c.manager != nil {
		c.manager.Close()
	}
}
