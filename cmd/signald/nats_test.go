//go:build integration

package main

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/natstest"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server/admin"
)

func startNode(t *testing.T, nats *natstest.Server, args ...string) (url string) {
	s := startServer(t, append(args, "--nats", nats.URL, "--secret", clusterSecret)...)
	return "http://" + s.addr(t, "listening")
}

func awaitReadiness(t *testing.T, url string, want int) (body string) {
	require.Eventually(t, func() (done bool) {
		var status int
		status, body = get(t, url+"/readyz")
		return status == want
	}, patience, poll)
	return body
}

// awaitWelcome tries again as a player would, since a node that is slow lets its lease lapse.
func awaitWelcome(t *testing.T, url string, first signal.Message) signal.Welcome {
	for began := time.Now(); ; time.Sleep(poll) {
		m := connect(t, url, nil, first)()
		if welcome, in := m.(signal.Welcome); in {
			return welcome
		}
		require.Contains(t, []signal.Cause{signal.Unavailable, signal.Restoring}, m.(signal.Error).Cause)
		require.Less(t, time.Since(began), patience)
	}
}

// refusal returns what a node says as it fails to start. One that takes a slow NATS for one that
// is away starts after all, and is started again.
func TestANodeSaysThatNATSIsAwayAndHeals(t *testing.T) {
	t.Parallel()
	nats := natstest.Start(t)
	one, two := startNode(t, nats), startNode(t, nats)
	awaitReadiness(t, one, http.StatusOK)
	lasting := signal.Create{Version: signal.Version, GraceSeconds: signal.MaxGraceSeconds} // its host answers no ping
	join := signal.Join{Version: signal.Version, Code: awaitWelcome(t, one, lasting).Code}

	nats.Stop()
	assert.Equal(t, "cut off from the cluster\n", awaitReadiness(t, one, http.StatusServiceUnavailable))
	awaitReadiness(t, two, http.StatusServiceUnavailable)
	assert.IsType(t, signal.Welcome{}, connect(t, one, nil, join)())
	assert.Equal(t, signal.Unavailable, connect(t, two, nil, join)().(signal.Error).Cause)
	assert.Equal(t, signal.Unavailable, enter(t, one, nil)().(signal.Error).Cause)

	nats.Resume()
	awaitReadiness(t, one, http.StatusOK)
	awaitReadiness(t, two, http.StatusOK)
	assert.Equal(t, join.Code, awaitWelcome(t, two, join).Code)
}

func TestSignsInToNATSWithTLSAndAKey(t *testing.T) {
	t.Parallel()
	pair := tlsFlags{Cert: filepath.Join(t.TempDir(), "cert"), Key: filepath.Join(t.TempDir(), "key")}
	issue(t, pair)
	user, err := nkeys.CreateUser()
	require.NoError(t, err)
	public, err := user.PublicKey()
	require.NoError(t, err)
	seed, err := user.Seed()
	require.NoError(t, err)
	secure, err := natsd.GenTLSConfig(&natsd.TLSConfigOpts{CertFile: pair.Cert, KeyFile: pair.Key, CaFile: pair.Cert, Verify: true})
	require.NoError(t, err)
	// These are the permissions that the manual gives.
	may := &natsd.Permissions{
		Publish:   &natsd.SubjectPermission{Allow: []string{"signald.>", "$KV.signald_leases.>", "$KV.signald_claims.>", "$JS.API.>"}},
		Subscribe: &natsd.SubjectPermission{Allow: []string{"signald.>"}},
	}
	nats := natstest.Start(t, func(o *natsd.Options) {
		o.TLSConfig, o.TLSVerify, o.Nkeys = secure, true, []*natsd.NkeyUser{{Nkey: public, Permissions: may}}
	})

	flags := [][]string{{"--nats-tls-ca", pair.Cert}, {"--nats-tls-cert", pair.Cert, "--nats-tls-key", pair.Key}, {"--nats-nkey", fileOf(t, string(seed))}}
	var given []string
	for _, next := range flags {
		assert.Contains(t, refusal(t, append([]string{"--nats", nats.URL, "--secret", clusterSecret}, given...)...), "connecting to NATS", "without %s", next[0])
		given = append(given, next...)
	}
	url := startNode(t, nats, given...)
	awaitReadiness(t, url, http.StatusOK)
	assert.NotEmpty(t, awaitWelcome(t, url, signal.Create{Version: signal.Version}).Code)
}

func TestWrongUsageOfNATS(t *testing.T) {
	for want, args := range map[string][]string{
		"need --nats URL":     {"--nats-creds", "file"},
		"NATS need --nats":    {"--nats-prefix", "mine"},
		"for NATS need":       {"--nats-replicas", "3"},
		"must not be empty":   {"--nats", "nats://127.0.0.1:1", "--secret", clusterSecret, "--nats-prefix", ""},
		"needs --secret":      {"--nats", "nats://127.0.0.1:1"},
		"both --nats-tls":     {"--nats", "nats://127.0.0.1:1", "--secret", clusterSecret, "--nats-tls-key", "file"},
		"must be from 1 to 5": {"--nats", "nats://127.0.0.1:1", "--secret", clusterSecret, "--nats-replicas", "0"},
		"a NATS prefix":       {"--nats", "nats://127.0.0.1:1", "--secret", clusterSecret, "--nats-prefix", "a>"},
	} {
		var stderr strings.Builder
		assert.Equal(t, 2, run(t.Context(), &stderr, args...), want)
		assert.Contains(t, stderr.String(), want)
	}
}

func TestAnOrderReachesANodeWithNoAPIOfItsOwn(t *testing.T) {
	cluster := []string{"--nats", natstest.Start(t).URL, "--secret", clusterSecret}
	flags := publicFlags(t, cluster...)
	called, other := startServer(t, flags...), startServer(t, flags[:len(flags)-4]...)
	other.addr(t, "in the cluster")
	host := other.signIn(t, "ann", signal.Create{Version: signal.Version})
	heard[signal.Welcome](host)

	var report admin.Report
	require.Eventually(t, func() bool {
		return json.Unmarshal([]byte(called.operate(t, 0, "rooms", "--json")), &report) == nil && len(report.Nodes) == 2
	}, patience, poll)
	require.Len(t, report.Rooms, 1)
	called.operate(t, 0, "ban", "--address", "127.0.0.1", "--for", "ever")
	assert.Equal(t, signal.Banned, heard[signal.Error](host).Cause)
	assert.Equal(t, signal.Banned, heard[signal.Error](startServer(t, flags...).signIn(t, "bob", signal.List{Version: signal.Version})).Cause)
}
