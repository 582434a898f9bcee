package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/signal/server/admin"
)

// adminFlags are the same for the server and for the commands that call it, so one set of variables serves both.
type adminFlags struct {
	Addr      string `name:"admin-addr" placeholder:"HOST:PORT" help:"The address of the operator's API, such as 127.0.0.1:9090. It is plain HTTP."`
	Token     string `name:"admin-token" placeholder:"TEXT" help:"The token that its callers need. At least 16 random bytes."`
	TokenFile string `name:"admin-token-file" placeholder:"FILE" help:"Read the token from this file, which keeps it out of the process list."`
}

// readToken is called once, since the file may be a pipe.
func (f *adminFlags) readToken() error {
	token, err := readSecret("--admin-token", f.Token, f.TokenFile)
	f.Token = string(token)
	switch {
	case err != nil:
		return err
	case token == nil:
		return errors.New("--admin-addr needs --admin-token or --admin-token-file: make one with `openssl rand -hex 32`")
	case strings.ContainsFunc(f.Token, func(r rune) bool { return r < ' ' || r >= unicode.MaxASCII }):
		return errors.New("--admin-token must be one line of ASCII, since it goes in a header: make one with `openssl rand -hex 32`")
	}
	return nil
}

// checkAdmin comes after the state folder has its default.
func (c *command) checkAdmin() error {
	switch f := &c.Admin; {
	case *f == adminFlags{}:
		return nil
	case f.Addr == "":
		return errors.New("--admin-token and --admin-token-file need --admin-addr")
	case c.StateDir == "" && c.NATS.URL == "":
		return errors.Join(f.readToken(), errors.New("--admin-addr needs --state-dir or --nats, to keep bans through a restart"))
	default:
		return errors.Join(f.readToken(), checkAddr("--admin-addr", f.Addr))
	}
}

// operate puts the stored orders in force, also with no --admin-addr, since that must lift no
// ban. It serves the API if that is asked for. The caller owes a stop.
func (c *command) operate(rooms *server.Server, with server.Options, api admin.HandlerOptions, failed chan<- error) (stop func(), err error) {
	options := admin.Options{Cluster: with.Cluster, Logger: with.Logger}
	if c.StateDir != "" {
		options.File = filepath.Join(c.StateDir, "orders.json")
	} else if with.Cluster == nil {
		return func() {}, nil
	}
	operator, err := admin.New(rooms, options)
	if err != nil {
		return nil, err
	}
	if c.Admin.Addr == "" {
		return operator.Close, nil
	}
	api.Token = c.Admin.Token
	handler, err := operator.Handler(api)
	web, addr := newHTTPServer(handler, with.Logger), ""
	if err == nil {
		addr, err = serve(web, c.Admin.Addr, failed)
	}
	if err != nil {
		operator.Close()
		return nil, fmt.Errorf("--admin-addr: %w", err)
	}
	with.Logger.Info("serving the operator's API", "addr", addr)
	return func() {
		_ = web.Close() // nothing is left to do about it
		operator.Close()
	}, nil
}
