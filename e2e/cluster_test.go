//go:build integration && unix

package e2e

import (
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/natstest"
)

// startNodes starts a signald process for each list of flags, all in one cluster.
func startNodes(t *testing.T, flags ...[]string) (nodes []signald) {
	nats := natstest.Start(t)
	for _, args := range flags {
		nodes = append(nodes, startNode(t, nats.URL, args...))
	}
	return nodes
}

func startNode(t *testing.T, natsURL string, args ...string) signald {
	s := startSignald(t, slices.Concat(args, withSecret, []string{"--nats", natsURL, "--log-level", "debug"})...)
	s.await("its lease", func() bool { return strings.Contains(s.stderr.String(), "in the cluster") })
	return s
}

// balance returns an address that leads to the first of the nodes that is there.
func balance(t *testing.T, nodes ...signald) signald {
	return balanceBy(t, nodes, func() []signald { return nodes })
}

// balanceInTurn leads each connection to the next node, also to one that is paused.
func balanceInTurn(t *testing.T, nodes ...signald) signald {
	next := -1
	return balanceBy(t, nodes, func() []signald {
		next = (next + 1) % len(nodes)
		return nodes[next:]
	})
}

func balanceBy(t *testing.T, nodes []signald, choices func() []signald) signald {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var pumps sync.WaitGroup
	pump := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_, _ = to.Close(), from.Close()
	}
	pumps.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			for _, s := range choices() {
				if isClosed(s.exited) {
					continue // its port may be another test's by now
				}
				if node, err := net.Dial("tcp", s.addr); err == nil {
					pumps.Go(func() { pump(node, client) })
					pumps.Go(func() { pump(client, node) })
					break
				}
			}
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		for _, s := range nodes {
			_ = s.cmd.Process.Kill()
		}
		pumps.Wait()
	})
	return signald{nodes[0].process, listener.Addr().String()}
}

func TestARunOutlivesItsRoomsNode(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		end  syscall.Signal
		args []string
		path string
	}{
		"killed, classic on direct links": {syscall.SIGKILL, []string{"--classic", "--steps", "480"}, "direct"},
		// It goes on with the first guest that is back, so it must outlast the other's return.
		"killed, resilient on the relay": {syscall.SIGKILL, []string{"--relayed-only", "--steps", "480"}, "relay"},
		"drained, classic on the relay":  {syscall.SIGTERM, []string{"--classic", "--relayed-only", "--steps", "240"}, "relay"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			nodes := startNodes(t, nil, nil, nil)
			host, code := balance(t, nodes[0], nodes[1]).host(append(c.args, "--players", "3")...)
			guestArgs := c.args[:len(c.args)-2]
			bots := []*process{host, nodes[1].join(code, guestArgs...), nodes[2].join(code, guestArgs...)}
			host.awaitLine("hash", func(l line) bool { return l["step"] == 60.0 })
			nodes[0].signal(c.end)
			endAlike(host.awaitLine("ended")["step"].(float64), bots...)
			for _, p := range bots {
				assert.Empty(t, p.lines("left"))
				assert.Empty(t, p.migrations())
			}
			assert.Equal(t, c.path, bots[2].awaitLine("ended")["stats"].(map[string]any)["path"])
		})
	}
}

func TestBotsQueuedOnTwoNodesPlayEachOther(t *testing.T) {
	t.Parallel()
	nodes := startNodes(t, nil, nil)
	agree(60, nodes[0].queue("--steps", "60"), nodes[1].queue("--steps", "60"))
}

func TestPlayersLinkThroughTheTURNServersOfTwoNodes(t *testing.T) {
	t.Parallel()
	flags := func(ip string) []string {
		return []string{"--no-relay", "--turn-allow", "127.0.0.0/8", "--turn-addr", ip + ":0"}
	}
	second, err := net.ListenPacket("udp", "127.0.0.2:0")
	if err != nil {
		t.Skip("this system has one loopback address")
	}
	require.NoError(t, second.Close())
	nodes := startNodes(t, flags("127.0.0.1"), flags("127.0.0.2"))
	host, code := nodes[0].host("--steps", "60", "--relayed-only")
	guest := nodes[1].join(code, "--relayed-only")
	agree(60, host, guest)
	assert.Equal(t, "turn", guest.awaitLine("ended")["stats"].(map[string]any)["path"])
}
