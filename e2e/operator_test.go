//go:build integration && unix

package e2e

import (
	"crypto/ed25519"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/natstest"
	"github.com/coopkit/coopkit/signal"
)

const adminToken = "the operator's own token"

var (
	loginKey  = jose.JSONWebKey{Key: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))}
	adminAddr = regexp.MustCompile(`serving the operator's API" addr=(\S+)\n`)
)

func loginToken(t *testing.T, subject, audience string, life time.Duration) string {
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: loginKey}, nil)
	require.NoError(t, err)
	claims := jwt.Claims{Issuer: "login", Audience: jwt.Audience{audience}, Subject: subject, Expiry: jwt.NewNumericDate(time.Now().Add(life))}
	token, err := jwt.Signed(signer).Claims(claims).Serialize()
	require.NoError(t, err)
	return token
}

// signingIn returns coopdemo's flag for a token.
func signingIn(t *testing.T, token string) string {
	path := filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(path, []byte(token+"\r\n"), 0o600))
	return "--sign-in=" + path
}

// call starts one of the operator's commands.
func (s signald) call(args ...string) *process {
	addr := adminAddr.FindStringSubmatch(s.stderr.String())[1]
	return start(s.t, "signald", append(args, "--admin-addr", addr, "--admin-token", adminToken)...)
}

func (s signald) operate(args ...string) string { return s.call(args...).exits(0).stdout.String() }

func TestARunOutlastsTheLoginAndNotTheOperator(t *testing.T) {
	t.Parallel()
	keys := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{loginKey.Public()}})
	}))
	defer keys.Close()
	flags := []string{
		"--auth-jwks", keys.URL, "--auth-issuer", "login", "--auth-audience", "game",
		"--state-dir", t.TempDir(), "--admin-addr", "127.0.0.1:0", "--admin-token", adminToken,
	}
	s := startSignald(t, flags...)
	as := func(subject string) string { return signingIn(t, loginToken(t, subject, "game", time.Hour)) }
	host, code := s.host("--players", "3", as("ann"))
	assert.Equal(t, "signInRequired", s.join(code).fails("room")["cause"])
	assert.Equal(t, "signInExpired", s.join(code, signingIn(t, loginToken(t, "bob", "game", -time.Hour))).fails("room")["cause"])
	assert.Contains(t, s.join(code, signingIn(t, loginToken(t, "bob", "shop", time.Hour))).fails("room")["message"], "another audience")
	bob, cy := s.join(code, as("bob")), s.join(code, as("cy"))
	cy.awaitLine("started")

	keys.Close()
	s.signal(syscall.SIGTERM)
	s.exits(0)
	s = signald{start(t, "signald", append(flags, "--addr", s.addr)...), s.addr}
	s.await("its address", func() bool { return listening.MatchString(s.stderr.String()) })
	until(t, "all are back", func() bool { return s.operate("notice", "hello") == "members told: 3\n" })
	assert.Equal(t, "hello", cy.awaitLine("notice")["text"])
	assert.Equal(t, "signInUnavailable", s.join(code, as("di")).fails("room")["cause"])

	s.operate("ban", "--subject", "bob", "--for", "1h")
	assert.Equal(t, "banned", bob.fails("room")["cause"])
	hashes := len(cy.lines("hash"))
	cy.await("more hashes", func() bool { return len(cy.lines("hash")) > hashes+1 })

	s.operate("close", code, "--reason", "enough")
	for _, p := range []*process{host, cy} {
		failed := p.fails("room")
		assert.Equal(t, "closed", failed["cause"])
		assert.Contains(t, failed["message"], "enough")
	}
}

func TestAWorldMovesToItsReservedCode(t *testing.T) {
	t.Parallel()
	s := startSignald(t, "--state-dir", t.TempDir(), "--admin-addr", "127.0.0.1:0", "--admin-token", adminToken)
	w := worldAt(t, s.addr)
	server := w.serveFolder(t.TempDir())
	ann, bob := w.visit(server, "ann"), w.visit(server, "bob")
	w.play(10, ann, bob)

	s.operate("reserve", "CAVES2", regexp.MustCompile(`host key (\w+)`).FindStringSubmatch(s.operate("rooms"))[1])
	w.until("the world has moved", func() bool { return *server.code.Load() == "CAVES2" && last[coop.Failed](ann).Cause == signal.Closed })
	assert.Contains(t, last[coop.Failed](ann).Message, "CAVES2")
	back := w.visit(server, "ann")
	w.until("the run goes on", func() bool { return len(all[coop.Started](back)) > 0 })
	assert.GreaterOrEqual(t, int(last[coop.Started](back).Step), 10, "it is the same world")
}

func TestABackupOfAFolderRestoresToACluster(t *testing.T) {
	t.Parallel()
	root, api := t.TempDir(), []string{"--admin-addr", "127.0.0.1:0", "--admin-token", adminToken}
	ada, backup := filepath.Join(root, "ada"), filepath.Join(root, "backup")
	alone := startSignald(t, append(api, "--state-dir", root, "--profiles", filepath.Join(root, "profiles"))...)
	alone.playAlone(ada, "--profile-server")
	want := totals(alone.profile(t, ada))
	alone.operate("backup", backup)
	assert.Contains(t, alone.call("backup", backup).exits(1).stderr.String(), "exists already")

	node := startNode(t, natstest.Start(t).URL, append(api, "--profiles", "nats")...)
	assert.NotEqual(t, want, totals(node.profile(t, ada)))
	assert.Contains(t, node.call("restore", backup).exits(1).stderr.String(), "replaces every profile")
	assert.Contains(t, node.call("restore", filepath.Join(root, "secret"), "--replace").exits(1).stderr.String(), "backup")
	node.operate("restore", backup, "--replace")
	assert.Equal(t, want, totals(node.profile(t, ada)))
}
