//go:build integration && unix

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestProcessesPlayThroughTURNAlone(t *testing.T) {
	t.Parallel()
	// With no --turn-allow, the one path left is from relay to relay.
	s := startSignald(t, "--turn-addr", "127.0.0.1:0", "--no-relay")
	host, code := s.host("--players", "3", "--steps", "130", "--relayed-only")
	guests := []*process{s.join(code, "--relayed-only"), s.join(code)}
	agree(130, host, guests[0], guests[1])
	for _, guest := range guests {
		assert.Equal(t, "turn", guest.awaitLine("ended")["stats"].(map[string]any)["path"])
	}
}

func TestProcessesPlayThroughTheRelayAlone(t *testing.T) {
	t.Parallel()
	// With no TURN server, a player who hides its address has no other path.
	s := startSignald(t)
	host, code := s.host("--classic", "--players", "3", "--steps", "130", "--relayed-only")
	guests := []*process{s.join(code, "--classic", "--relayed-only"), s.join(code, "--classic")}
	agree(130, host, guests[0], guests[1])
	for _, guest := range guests {
		assert.Equal(t, "relay", guest.awaitLine("ended")["stats"].(map[string]any)["path"])
	}
}

func TestAGuardsRefusalReachesThePlayer(t *testing.T) {
	t.Parallel()
	s := startSignald(t, "--max-connections-per-address", "1")
	_, code := s.host()
	failed := s.join(code).fails("room")
	assert.Equal(t, "addressFull", failed["cause"])
	assert.Contains(t, failed["message"], "too many players")
}
