//go:build integration && !js

// Package acmetest runs Pebble, the ACME server for tests, on loopback.
package acmetest

import (
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"
	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

// IgnoreValidator excuses the one goroutine of Pebble's that has no way to stop.
var IgnoreValidator = goleak.IgnoreTopFunction("github.com/letsencrypt/pebble/v2/va.VAImpl.processTasks")

// CA is a certificate authority that lasts until its test ends.
type CA struct {
	Directory string
	// DirectoryCertificate is the one that the directory's HTTPS shows. It signs itself.
	DirectoryCertificate *x509.Certificate
	// Root signs Intermediate, which signs what is issued.
	Root, Intermediate *x509.Certificate
	// Orders counts the requests for a certificate.
	Orders atomic.Int32
}

// Start runs a CA that checks every domain's challenge at that port of 127.0.0.1.
// Its certificates last for life.
func Start(t *testing.T, port uint16, life time.Duration) *CA {
	t.Setenv("PEBBLE_VA_NOSLEEP", "1")
	t.Setenv("PEBBLE_WFE_NONCEREJECT", "0")
	t.Setenv("PEBBLE_AUTHZREUSE", "0")
	logger, store := log.New(io.Discard, "", 0), db.NewMemoryStore()
	signer := ca.New(logger, store, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {ValidityPeriod: uint64(life.Seconds())}})
	validator := va.New(logger, int(port), int(port), false, serveDNS(t), store)
	front := wfe.New(logger, store, validator, signer, []string{"ca.example"}, false, false, 0, 0)

	authority, routes := &CA{Root: signer.GetRootCert(0).Cert, Intermediate: signer.GetIntermediateCert(0).Cert}, front.Handler()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/order-plz" {
			authority.Orders.Add(1)
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	authority.Directory = server.URL + wfe.DirectoryPath
	authority.DirectoryCertificate = server.Certificate()
	return authority
}

// serveDNS answers 127.0.0.1 for every name, over TCP, as Pebble asks.
func serveDNS(t *testing.T) (addr string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	started := make(chan struct{})
	server := &dns.Server{Listener: listener, Handler: dns.HandlerFunc(answerLoopback), NotifyStartedFunc: func() { close(started) }}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.ActivateAndServe() }) // a failure shows in the challenge
	<-started
	t.Cleanup(func() {
		require.NoError(t, server.Shutdown())
		serving.Wait()
	})
	return listener.Addr().String()
}

func answerLoopback(w dns.ResponseWriter, query *dns.Msg) {
	answer, question := new(dns.Msg).SetReply(query), query.Question[0]
	if question.Qtype == dns.TypeA {
		header := dns.RR_Header{Name: question.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}
		answer.Answer = []dns.RR{&dns.A{Hdr: header, A: net.IPv4(127, 0, 0, 1)}}
	}
	_ = w.WriteMsg(answer)
}
