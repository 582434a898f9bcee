package coop

import (
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
)

const (
	// MaxLoadout is the size in bytes of a player's largest loadout: 768.
	MaxLoadout = lobby.MaxLoadout
	// MaxSettings is the size in bytes of the host's largest settings: 1,024.
	MaxSettings = lobby.MaxSettings
	// MaxCommand is the size in bytes of the largest command that a codec may allow: 256 KiB.
	MaxCommand = lockstep.MaxCommand
	// MaxBacklog is the most commands of one player that wait for a step: 1,024.
	MaxBacklog = lockstep.MaxBacklog
	// MaxBacklogSize is the most bytes that those have together: 4 MiB.
	MaxBacklogSize = lockstep.MaxBacklogSize
	// MaxSnapshot is the size in bytes of the largest run that can be sent to another
	// player, before or after compression: 64 MiB.
	MaxSnapshot = peerlink.MaxTransfer
)

// ErrBacklog says that a command would pass [MaxBacklog] or [MaxBacklogSize].
var ErrBacklog = lockstep.ErrBacklog
