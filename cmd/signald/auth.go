package main

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/signal/server/signin"
)

type authFlags struct {
	JWKS     string `name:"auth-jwks" placeholder:"URL|FILE" help:"Admit only players with a JWT from the game's own login, which has this key set."`
	Issuer   string `name:"auth-issuer" placeholder:"TEXT" help:"What a token's iss must be."`
	Audience string `name:"auth-audience" placeholder:"TEXT" help:"What its aud must hold."`
}

func (f authFlags) options(logger *slog.Logger) signin.Options {
	return signin.Options{JWKS: f.JWKS, Issuer: f.Issuer, Audience: f.Audience, Logger: logger}
}

func (f authFlags) check() error {
	switch {
	case f == authFlags{}:
		return nil
	case f.JWKS == "" || f.Issuer == "" || f.Audience == "":
		return errors.New("sign-in needs all of --auth-jwks, --auth-issuer and --auth-audience")
	}
	if err := f.options(nil).Check(); err != nil {
		return fmt.Errorf("--auth-jwks: %w", err)
	}
	return nil
}

// start returns nil without the flags. The caller owes a stop.
func (f authFlags) start(logger *slog.Logger) (check server.SignIn, stop func(), err error) {
	if f.JWKS == "" {
		return nil, func() {}, nil
	}
	verifier, err := signin.New(f.options(logger))
	if err != nil {
		return nil, nil, fmt.Errorf("--auth-jwks %s: %w", f.JWKS, err)
	}
	return verifier.SignIn, verifier.Close, nil
}
