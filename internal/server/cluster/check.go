package cluster

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"strings"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// Name returns what clients call this node in a [signal.NodeCheck].
func (n *Node) Name() string { return n.nameOf(n.config.ID) }

// nameOf signs an id, so that a client cannot have a node look for, and keep state for,
// peers that never were.
func (n *Node) nameOf(id room.NodeID) string {
	return string(id) + "." + hex.EncodeToString(digest(n.config.Hub.Secret, "the name of node "+string(id))[:16])
}

func digest(secret []byte, text string) []byte {
	mac := hmac.New(sha256.New, secret)
	_, _ = io.WriteString(mac, text) // a hash cannot fail
	return mac.Sum(nil)
}

// checkNode tells a client whether the node that has its other connection is gone.
func (n *Node) checkNode(e *entrant, name string) {
	answer := func(v verdict) {
		if v == unknown {
			n.giveUp(e)
		} else {
			n.closeWith(e, signal.NodeCheck{Name: name, Gone: v == gone})
		}
	}
	text, _, _ := strings.Cut(name, ".")
	id := room.NodeID(text)
	switch {
	case !hmac.Equal([]byte(name), []byte(n.nameOf(id))):
		n.refuse(e, &signal.Error{Cause: signal.BadMessage, Text: "no node of this cluster has had that name"})
	case id == n.config.ID:
		answer(alive)
	case n.trouble != nil:
		answer(unknown)
	default:
		n.vouch(id, answer)
	}
}
