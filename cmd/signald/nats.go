package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/nats-io/nats.go"

	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/signal/server/natsbus"
)

type natsFlags struct {
	URL         string `name:"nats" placeholder:"URL" help:"Join a cluster through this NATS server, or several joined with commas. A user and password, or a token, may stand in the URL. All nodes need the same secret."`
	Prefix      string `name:"nats-prefix" default:"signald" placeholder:"NAME" help:"Starts every subject and bucket, so that clusters can share NATS (default ${default})."`
	Replicas    int    `name:"nats-replicas" default:"1" placeholder:"N" help:"NATS servers that keep the buckets (default ${default})."`
	Credentials string `name:"nats-creds" placeholder:"FILE" help:"A NATS credentials file, with a JWT and its key."`
	NKey        string `name:"nats-nkey" placeholder:"FILE" help:"The seed of an NKey to sign in with."`
	CA          string `name:"nats-tls-ca" placeholder:"FILE" help:"Use TLS, and trust these PEM certificates in place of the system's."`
	Cert        string `name:"nats-tls-cert" placeholder:"FILE" help:"Use TLS, and show NATS this PEM chain."`
	Key         string `name:"nats-tls-key" placeholder:"FILE" help:"The key of that chain."`
}

func (f natsFlags) check(secret []byte) error {
	switch {
	case f.URL == "" && f != natsFlags{Prefix: "signald", Replicas: 1}:
		return errors.New("the flags for NATS need --nats URL")
	case f.URL == "":
		return nil
	case secret == nil:
		return errors.New("--nats needs --secret or --secret-file, the same on every node")
	case (f.Cert == "") != (f.Key == ""):
		return errors.New("give both --nats-tls-cert and --nats-tls-key")
	case f.Credentials != "" && f.NKey != "":
		return errors.New("give --nats-creds or --nats-nkey, not both")
	case f.Prefix == "": // a variable that is not set must not join another cluster
		return errors.New("--nats-prefix must not be empty")
	case f.Replicas < 1:
		return fmt.Errorf("--nats-replicas must be from 1 to 5, not %d", f.Replicas)
	}
	return natsbus.Options{URL: f.URL, Prefix: f.Prefix, Replicas: f.Replicas}.Check()
}

// connect returns no bus for a node that is alone.
func (f natsFlags) connect(ctx context.Context, logger *slog.Logger) (*server.Bus, error) {
	if f.URL == "" {
		return nil, nil
	}
	options, err := f.options(logger)
	if err != nil {
		return nil, err
	}
	return natsbus.Connect(ctx, options)
}

func (f natsFlags) options(logger *slog.Logger) (natsbus.Options, error) {
	options := natsbus.Options{URL: f.URL, Prefix: f.Prefix, Replicas: f.Replicas, Logger: logger}
	if f.Credentials != "" {
		options.NATS = append(options.NATS, nats.UserCredentials(f.Credentials))
	}
	if f.NKey != "" {
		signIn, err := nats.NkeyOptionFromSeed(f.NKey)
		if err != nil {
			return options, fmt.Errorf("--nats-nkey: %w", err)
		}
		options.NATS = append(options.NATS, signIn)
	}
	if f.CA != "" {
		options.NATS = append(options.NATS, nats.RootCAs(f.CA))
	}
	if f.Cert != "" {
		options.NATS = append(options.NATS, nats.ClientCert(f.Cert, f.Key))
	}
	return options, nil
}
