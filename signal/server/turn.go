package server

import (
	"net/netip"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// TURN is a TURN server that members may use. Package turn has one to embed, and
// one that stands for a server elsewhere. Its methods must not block.
type TURN interface {
	// Credentials returns fresh ones for a member at that address, or within that
	// IPv6 prefix. They must be good for well over an hour. Without URLs they are not lent.
	Credentials(address netip.Prefix) signal.ICE
	// Stats returns the server's figures, as far as they are known.
	Stats() TURNStats
}

// TURNStats are a TURN server's figures. The unsigned ones only ever rise.
type TURNStats struct {
	// Allocations counts the relay ports in use.
	Allocations int
	// Bytes counts the payload that relay ports sent and received.
	Bytes uint64
	// Refusals counts requests and packets by why they were refused. The reasons are the
	// TURN server's own: package turn lists those of its Server.Stats.
	Refusals map[string]uint64
}

// renewEvery is short beside the life of credentials, so that a link made at any
// moment has nearly all of it.
const renewEvery = time.Hour

// turnIsDue is for a caller that holds mu.
func (c *conn) turnIsDue() bool { return c.renewAt != 0 && c.server.now() >= c.renewAt }

// lendTURN queues fresh credentials for a member, or leaves them due until it has signed in.
// The caller holds mu, and wakes the writer.
func (c *conn) lendTURN() {
	options, now := &c.server.options, c.server.now()
	if options.TURN == nil {
		return
	}
	if options.SignIn != nil && !c.account.current() {
		c.renewAt = -1 // due whatever the time
		return
	}
	c.renewAt = now + renewEvery
	if ice := credentialsFor(options.TURN, Caller{c.address, c.account.Subject}); len(ice.URLs) > 0 { // a client could not read it otherwise
		c.queue.push(item{frame: signal.Encode(ice)})
	}
}

// credentialsFor tells the subject to a TURN server that counts by it.
func credentialsFor(turn TURN, caller Caller) signal.ICE {
	if counts, ok := turn.(interface{ CredentialsFor(Caller) signal.ICE }); ok {
		return counts.CredentialsFor(caller)
	}
	return turn.Credentials(caller.Address)
}
