package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// Options set up a [Server]. The zero value is the default.
type Options struct {
	// RoomSize is the most members in a room, whatever the game's own limit.
	// The default and the most is [signal.MaxMembers].
	RoomSize int
	// Logger hears of connections, at debug level. Nil means no logs.
	Logger *slog.Logger
	// HelloTimeout is how long a new connection has to create or join a room.
	// The default is 10 s.
	HelloTimeout time.Duration
	// PingInterval is the time between pings. The default is 10 s. Keep it well
	// under the silence that clients bear, which by default is 35 s.
	PingInterval time.Duration
	// SilenceTimeout is how long a member may send nothing, or read nothing,
	// before it is dropped. It must exceed PingInterval, and by default is
	// three times that.
	SilenceTimeout time.Duration
}

func (o Options) withDefaults() (Options, error) {
	o.RoomSize = cmp.Or(o.RoomSize, signal.MaxMembers)
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	o.HelloTimeout = cmp.Or(o.HelloTimeout, 10*time.Second)
	o.PingInterval = cmp.Or(o.PingInterval, 10*time.Second)
	o.SilenceTimeout = cmp.Or(o.SilenceTimeout, 3*o.PingInterval)
	switch {
	case o.RoomSize < 1 || o.RoomSize > signal.MaxMembers:
		return o, fmt.Errorf("a room holds 1 to %d members, not %d", signal.MaxMembers, o.RoomSize)
	case o.HelloTimeout < 0 || o.PingInterval < 0:
		return o, errors.New("HelloTimeout and PingInterval cannot be negative")
	case o.SilenceTimeout <= o.PingInterval:
		return o, fmt.Errorf("SilenceTimeout (%v) must exceed PingInterval (%v)", o.SilenceTimeout, o.PingInterval)
	}
	return o, nil
}
