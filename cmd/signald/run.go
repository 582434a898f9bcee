package main

import (
	"context"
	"errors"
	"log"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/signal/server/metrics"
)

const httpTimeout = 10 * time.Second

// Run serves until ctx ends, and then drains.
func (c *command) Run(ctx context.Context, env cli.Env) error {
	logger := c.logger(env.Stderr)
	if err := c.openState(logger); err != nil {
		return err
	}
	cert, err := c.certificate(logger)
	if err != nil {
		return err
	}
	defer cert.close()
	ports, err := c.listen()
	if err != nil {
		return err
	}
	defer ports.close()
	options := c.Guards.options()
	options.RoomSize, options.DrainTimeout = c.RoomSize, c.DrainTimeout
	options.Secret, options.Logger = c.secret, logger
	var stopTURN func()
	if options.TURN, stopTURN, err = c.TURN.start(ports, cert, logger); err != nil {
		return err
	}
	defer stopTURN()
	var stopAuth func()
	if options.SignIn, stopAuth, err = c.Auth.start(logger); err != nil {
		return err
	}
	defer stopAuth()
	if options.Cluster, err = c.NATS.connect(ctx, logger); err != nil {
		return err
	}
	defer options.Cluster.Close()
	kept, err := c.Profiles.open(ctx, &options, c.NATS, cert)
	if err != nil {
		return err
	}
	defer kept.close()
	rooms, err := server.New(options)
	if err != nil {
		return err
	}
	kept.rooms = rooms
	defer rooms.Shutdown(context.WithoutCancel(ctx)) //nolint:errcheck // for the early returns

	failed := make(chan error, 3) // one for each HTTP server
	stopOperator, err := c.operate(rooms, options, kept.api(), failed)
	if err != nil {
		return err
	}
	defer stopOperator()
	if c.MetricsAddr != "" {
		scraped := newHTTPServer(metricsHandler(rooms), logger)
		addr, err := serve(scraped, c.MetricsAddr, failed)
		if err != nil {
			return err
		}
		defer scraped.Close() //nolint:errcheck // nothing is left to do about it
		logger.Info("serving metrics", "addr", addr)
	}
	web := newHTTPServer(rooms, logger)
	web.ConnState = rooms.ConnState
	listener := ports.serveTURN(options.TURN, cert.config, logger)
	if err := cert.keepValid(ctx, listener.Addr()); err != nil {
		return err
	}
	go func() { failed <- web.Serve(listener) }()
	logger.Info("listening", "addr", listener.Addr().String())

	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	rooms.Drain()
	logger.Info("draining", "connections", rooms.Stats().Connections, "delay", c.DrainDelay.String())
	time.Sleep(c.DrainDelay) // a second signal kills the process
	// The rooms go first, so that /readyz can say so meanwhile. What is then
	// left to the HTTP server is not worth waiting for.
	return errors.Join(err, rooms.Shutdown(context.WithoutCancel(ctx)), web.Close())
}

func metricsHandler(rooms *server.Server) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(metrics.NewCollector(rooms), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8}))
	return routes
}

func newHTTPServer(handler http.Handler, logger *slog.Logger) *http.Server {
	return &http.Server{
		Handler:        handler,
		ReadTimeout:    httpTimeout,
		WriteTimeout:   httpTimeout,
		MaxHeaderBytes: 16 << 10,
		ErrorLog:       log.New(httpLog{logger}, "", 0),
	}
}

// serve listens, and sends failed the error with which web then stops.
func serve(web *http.Server, addr string, failed chan<- error) (bound string, err error) {
	listener, err := listenTCP(addr)
	if err != nil {
		return "", err
	}
	go func() { failed <- web.Serve(listener) }()
	return listener.Addr().String(), nil
}

// httpLog keeps failed TLS handshakes, which any scanner causes, at debug level.
type httpLog struct{ logger *slog.Logger }

func (l httpLog) Write(line []byte) (int, error) {
	level, text := slog.LevelWarn, strings.TrimSpace(string(line))
	if strings.HasPrefix(text, "http: TLS handshake error") {
		level = slog.LevelDebug
	}
	l.logger.Log(context.Background(), level, "HTTP error", "error", text)
	return len(line), nil
}
