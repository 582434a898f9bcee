package cooptest

import (
	"time"

	"github.com/coopkit/coopkit/internal/server/room"
)

// epoch is the wall time at which every network's clock reads zero.
var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// SetServerDown kills the server, or starts it again with the same secret. It
// has then forgotten its rooms, until their members bring them back. Links go on
// without it.
func (n *Network) SetServerDown(down bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if down || n.serverDown {
		n.killServer() // its uptime counts from when it is back
	}
	n.serverDown = down
}

// RestartServer kills the server and starts it again at once.
func (n *Network) RestartServer() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.serverDown = false
	n.killServer()
}

func (n *Network) killServer() {
	for _, c := range n.conns {
		c.sendDown(c.arrivalFromServer(0), packetClose, nil)
	}
	n.conns = nil
	// Two servers must differ in their epochs, even if no time passes between.
	n.startedAt = max(n.clock.Now(), n.startedAt) + time.Microsecond
	n.startServer()
}

func (n *Network) startServer() {
	n.rooms.Epoch = epoch.Add(n.startedAt)
	n.hub = room.NewHub(n.rooms)
}

// uptime returns the server's own time.
func (n *Network) uptime(now time.Duration) time.Duration { return max(0, now-n.startedAt) }
