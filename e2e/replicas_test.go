//go:build integration && unix

package e2e

import (
	"io"
	"net/http"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/internal/natstest"
)

var servingMetrics = regexp.MustCompile(`"serving metrics" addr=(\S+)\n`)

// sumOf adds up a metric of some nodes.
func sumOf(t *testing.T, metric string, nodes ...signald) (sum int) {
	client := http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}
	for _, s := range nodes {
		response, err := client.Get("http://" + servingMetrics.FindStringSubmatch(s.stderr.String())[1] + "/metrics")
		require.NoError(t, err)
		page, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		value, err := strconv.Atoi(string(regexp.MustCompile(`(?m)^` + metric + ` (\d+)$`).FindSubmatch(page)[1]))
		require.NoError(t, err)
		sum += value
	}
	return sum
}

func awaitSum(t *testing.T, metric string, want int, nodes ...signald) {
	t.Helper()
	until(t, metric+" is "+strconv.Itoa(want), func() bool {
		time.Sleep(100 * time.Millisecond)
		return sumOf(t, metric, nodes...) == want
	})
}

func TestOnThreeReplicasAPausedNodesRoomGetsOneOwnerAndItsClientsFollow(t *testing.T) {
	t.Parallel()
	nats := natstest.StartCluster(t)
	var nodes []signald
	for _, s := range nats {
		nodes = append(nodes, startNode(t, s.URL, "--nats-replicas", "3", "--metrics-addr", "127.0.0.1:0"))
		awaitSum(t, "signald_ready", len(nodes), nodes...)
	}
	nats.AwaitLeader("KV_signald_leases")
	nats.AwaitDirectReads("KV_signald_claims")

	// Silence alone never moves these clients.
	rooms, err := rtc.New(rtc.Options{Server: balanceInTurn(t, nodes...).addr, LoopbackOnly: true, SilenceTimeout: time.Hour})
	require.NoError(t, err)
	w := &world{T: t, sleep: time.Sleep, newRooms: func() coop.Rooms { return rooms }}
	t.Cleanup(func() { w.leave(w.players...) })
	players := w.gather(3)
	owner, others := nodes[0], nodes[1:]
	require.Equal(t, 3, sumOf(t, "signald_members", owner))

	owner.signal(syscall.SIGSTOP)
	awaitSum(t, "signald_members", 3, others...)
	owner.signal(syscall.SIGCONT)
	awaitSum(t, "signald_cluster_rooms_surrendered_total", 1, owner)
	assert.Equal(t, 1, sumOf(t, "signald_cluster_rooms_taken_total", nodes...))
	assert.Equal(t, 1, sumOf(t, "signald_rooms", nodes...))

	players = append(players, w.join(players[0].code(), coop.JoinOptions{}))
	w.awaitLinked(players...)
}
