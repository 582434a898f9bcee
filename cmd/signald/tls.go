package main

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"
)

type tlsFlags struct {
	Cert string `name:"tls-cert" placeholder:"FILE" help:"Serve HTTPS and wss:// with this PEM certificate chain. It is read again when it changes."`
	Key  string `name:"tls-key" placeholder:"FILE" help:"That certificate's PEM key."`
}

func (f tlsFlags) check() error {
	if (f.Cert == "") != (f.Key == "") {
		return errors.New("--tls-cert and --tls-key go together")
	}
	return nil
}

// config is nil without TLS.
func (f tlsFlags) config(logger *slog.Logger) (*tls.Config, error) {
	if f.Cert == "" {
		return nil, nil
	}
	files := &certificateFiles{paths: f, logger: logger, checked: time.Now()}
	if _, err := files.load(); err != nil {
		return nil, fmt.Errorf("reading the TLS certificate: %w", err)
	}
	// No HTTP/2, in which a WebSocket cannot take the socket over.
	return &tls.Config{GetCertificate: files.get, NextProtos: []string{"http/1.1"}}, nil
}

// recheckEvery is the least time between two looks at the files.
const recheckEvery = 10 * time.Second

// certificateFiles follows a renewed certificate. It compares the files' bytes,
// since tools that swap a link or keep a date would fool anything less.
type certificateFiles struct {
	paths  tlsFlags
	logger *slog.Logger

	mu        sync.Mutex
	checked   time.Time
	cert, key []byte
	current   *tls.Certificate
}

func (f *certificateFiles) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.checked) >= recheckEvery {
		f.checked = time.Now()
		if changed, err := f.load(); err != nil {
			// The two files are not replaced at the same instant.
			f.logger.Warn("keeping the old TLS certificate", "error", err)
		} else if changed {
			f.logger.Info("loaded a new TLS certificate", "expires", f.current.Leaf.NotAfter)
		}
	}
	return f.current, nil
}

func (f *certificateFiles) load() (changed bool, err error) {
	cert, certErr := os.ReadFile(f.paths.Cert)
	key, keyErr := os.ReadFile(f.paths.Key)
	same := f.current != nil && bytes.Equal(cert, f.cert) && bytes.Equal(key, f.key)
	if err := errors.Join(certErr, keyErr); err != nil || same {
		return false, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return false, err
	}
	f.cert, f.key = cert, key
	f.current = &pair
	return true, nil
}
