package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/coop/profile/natsdb"
	"github.com/coopkit/coopkit/coop/profile/service"
	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/signal/server/admin"
	"github.com/coopkit/coopkit/signal/server/natsbus"
)

// inNATS is the value of --profiles that names no folder.
const inNATS = "nats"

type profileFlags struct {
	Place    string   `name:"profiles" placeholder:"DIR" help:"Keep players' profiles and crews there. With --nats, --profiles nats keeps them in the cluster."`
	EachKiB  positive `name:"max-profile-kib" default:"4096" placeholder:"N" help:"What one player may store (default ${default})."`
	TotalMiB positive `name:"max-profiles-mib" default:"256" placeholder:"N" help:"What all players may store (default ${default})."`
	DailyMiB positive `name:"max-profiles-daily-mib" default:"8" placeholder:"N" help:"What one address, and one signed-in subject, may add in a day (default ${default})."`
}

func (f profileFlags) check(cluster natsFlags) error {
	switch {
	case f.Place == inNATS && cluster.URL == "":
		return errors.New("--profiles nats needs --nats URL; for a folder of that name write ./nats")
	case f.Place != inNATS && f.Place != "" && cluster.URL != "":
		return errors.New("with --nats give --profiles nats: a folder would show a player another profile on each node")
	case f.EachKiB > profile.MaxExport>>10:
		return fmt.Errorf("--max-profile-kib must be at most %d, not %d", profile.MaxExport>>10, f.EachKiB)
	}
	return nil
}

// profiles is the service with all that it stands on. The zero value keeps none.
type profiles struct {
	service *service.Service
	// rooms screens the callers. It is set before the first can come.
	rooms     *server.Server
	closeNATS func()
}

// open starts the service, if it is asked for, and adds it to the server's options.
func (f profileFlags) open(ctx context.Context, options *server.Options, cluster natsFlags, cert certificate) (*profiles, error) {
	p := &profiles{}
	if f.Place == "" {
		return p, nil
	}
	db, err := p.openDB(f.Place, cluster, options.Logger)
	if err != nil {
		p.close()
		return nil, fmt.Errorf("--profiles: %w", err)
	}
	p.service, err = service.New(db, service.Options{
		Screen:  func(r *http.Request, credential string) (server.Caller, error) { return p.rooms.Screen(r, credential) },
		Address: func(r *http.Request) netip.Prefix { return p.rooms.Address(r) },
		Names:   slices.Concat(options.Names, namesOf(cert)), Logger: options.Logger,
		Limits: service.Limits{
			ProfileBytes: int64(f.EachKiB) << 10, TotalBytes: int64(f.TotalMiB) << 20, DailyBytes: int64(f.DailyMiB) << 20,
			Connections: options.Limits.Connections, ConnectionsPerAddress: options.Limits.ConnectionsPerAddress,
		},
	})
	switch {
	case err != nil:
		err = errors.Join(err, db.Close())
	case f.Place != inNATS: // NATS may be away
		_, err = p.service.Usage(ctx)
	}
	if err != nil {
		p.close()
		return nil, fmt.Errorf("--profiles %s: %w", f.Place, err)
	}
	options.Profiles = p.service
	return p, nil
}

// namesOf returns a certificate's hosts as a URL has them.
func namesOf(cert certificate) (names []string) {
	for _, host := range cert.hosts {
		if strings.Contains(host, ":") {
			host = "[" + host + "]"
		}
		names = append(names, host)
	}
	return names
}

func (p *profiles) openDB(place string, cluster natsFlags, logger *slog.Logger) (kv.DB, error) {
	if place != inNATS {
		return openFolder(place)
	}
	options, err := cluster.options(nil) // the bus logs the same outages
	if err != nil {
		return nil, err
	}
	// A connection of its own keeps a large profile from delaying the rooms' messages.
	conn, err := natsbus.Dial(options)
	if err != nil {
		return nil, err
	}
	p.closeNATS = conn.Close
	return natsdb.Open(conn, natsdb.Options{Prefix: cluster.Prefix, Replicas: cluster.Replicas, Logger: logger})
}

// api is what the operator can do with them.
func (p *profiles) api() admin.HandlerOptions {
	if p.service == nil {
		return admin.HandlerOptions{}
	}
	return admin.HandlerOptions{Backup: p.service.Backup, Restore: func(ctx context.Context, backup io.Reader, replace bool) error {
		return p.service.Restore(ctx, backup, service.RestoreOptions{Replace: replace})
	}}
}

func (p *profiles) close() {
	if p.service != nil {
		_ = p.service.Close() // every write that was acknowledged is durable already
	}
	if p.closeNATS != nil {
		p.closeNATS()
	}
}
