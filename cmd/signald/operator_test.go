package main

import (
	"crypto/ed25519"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/coder/websocket"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/signal"
)

const adminToken = "the operator's own token"

var loginKey = jose.JSONWebKey{Key: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))}

// publicFlags turn sign-in and the operator's API on.
func publicFlags(t *testing.T, more ...string) []string {
	set, err := json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{loginKey.Public()}})
	require.NoError(t, err)
	jwks := filepath.Join(t.TempDir(), "jwks.json")
	require.NoError(t, os.WriteFile(jwks, set, 0o600))
	return append(more, "--auth-jwks", jwks, "--auth-issuer", "login", "--auth-audience", "game", "--admin-addr", "127.0.0.1:0", "--admin-token", adminToken)
}

// signedIn is a player's connection.
type signedIn struct {
	t  *testing.T
	ws *websocket.Conn
}

func (s *running) signIn(t *testing.T, subject string, first signal.Message) signedIn {
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: loginKey}, nil)
	require.NoError(t, err)
	token, err := jwt.Signed(signer).Claims(jwt.Claims{Issuer: "login", Audience: jwt.Audience{"game"}, Subject: subject, Expiry: jwt.NewNumericDate(time.Now().Add(time.Hour))}).Serialize()
	require.NoError(t, err)
	ws, _, err := websocket.Dial(t.Context(), "ws://"+s.addr(t, "listening"), nil) //nolint:bodyclose // Dial owns the body
	require.NoError(t, err)
	t.Cleanup(func() { _ = ws.CloseNow() })
	for _, m := range []signal.Message{signal.SignIn{Credential: token}, first} {
		require.NoError(t, ws.Write(t.Context(), websocket.MessageBinary, signal.Encode(m)))
	}
	return signedIn{t, ws}
}

// heard skips to the next message of type M.
func heard[M signal.Message](p signedIn) M {
	for {
		_, frame, err := p.ws.Read(p.t.Context())
		require.NoError(p.t, err)
		m, _ := signal.Decode(frame)
		if found, ok := m.(M); ok {
			return found
		}
	}
}

// operate runs one of the operator's commands, and returns all that it wrote.
func (s *running) operate(t *testing.T, status int, args ...string) string {
	var out strings.Builder
	args = append([]string{"--admin-addr", s.addr(t, "serving the operator's API"), "--admin-token", adminToken}, args...)
	require.Equal(t, status, runIn(t.Context(), cli.Env{Stdout: &out, Stderr: &out}, args), "%v: %s", args, &out)
	return out.String()
}

func TestTheOperatorsCommands(t *testing.T) {
	flags := publicFlags(t, "--state-dir", t.TempDir())
	s := startServer(t, flags...)
	assert.Equal(t, signal.SignInRequired, enter(t, "ws://"+s.addr(t, "listening"), nil)().(signal.Error).Cause)
	create := signal.Create{Version: signal.Version, Game: "\x1b[2Jgame", Name: "Ann", Listing: signal.Listing{Public: true, Info: []byte("\a")}}
	host := s.signIn(t, "ann", create)
	code := string(heard[signal.Welcome](host).Code)
	guest := s.signIn(t, "bob", signal.Join{Version: signal.Version, Game: create.Game, Code: signal.Code(code)})
	heard[signal.Welcome](guest)
	world := signal.Create{Version: signal.Version, Secret: "a dedicated host's secret"}
	heard[signal.Welcome](s.signIn(t, "world", world))

	rooms := s.operate(t, 0, "rooms")
	assert.Regexp(t, code+`  game .*listed.*\n  host +127.0.0.1/32 +"Ann" +ann\n  guest +127.0.0.1/32 +"Guest 2" +bob\n`, rooms)
	assert.NotRegexp(t, "[\x1b\a]", rooms)
	assert.Contains(t, s.operate(t, 0, "reserve", "caves2", regexp.MustCompile(`host key (\w+)`).FindStringSubmatch(rooms)[1]), "CAVES2")

	assert.Equal(t, "members told: 2\n", s.operate(t, 0, "notice", "back in five", "--code", strings.ToLower(code)))
	assert.Equal(t, "back in five", heard[signal.Notice](guest).Text)
	s.operate(t, 0, "unlist", code)
	assert.NotContains(t, s.operate(t, 0, "rooms", code), "listed")
	s.operate(t, 0, "ban", "--subject", "bob", "--for", "7d", "--reason", "cheating")
	assert.Contains(t, heard[signal.Error](guest).Text, "cheating")
	s.operate(t, 0, "close", code)
	assert.Equal(t, signal.Closed, heard[signal.Error](host).Cause)
	assert.Contains(t, s.operate(t, 1, "lift", "--code", code), "several orders")
	assert.Contains(t, s.operate(t, 0, "lift", "--code", code, "--kind", "unlist"), "lifted")
	assert.Contains(t, s.operate(t, 0, "drain"), "draining")
	assert.Equal(t, signal.ShuttingDown, heard[signal.Error](s.signIn(t, "ann", create)).Cause)
	assert.Contains(t, strings.Join(s.logged(), ""), `"action":"drain"`)

	for _, wrong := range [][]string{
		{"ban", "--subject", "bob"}, {"ban", "--for", "1h"}, {"ban", "--subject", "bob", "--for", "0s"}, {"ban", "--subject", "bob", "--for", "999999d"},
		{"ban", "--subject", "bob", "--address", "10.0.0.1", "--for", "1h"}, {"close", "WORLD1"}, {"lift"},
	} {
		s.operate(t, 2, wrong...)
	}
	assert.Contains(t, s.operate(t, 1, "close", "ABC234"), "no room has the code")
	assert.Contains(t, s.operate(t, 1, "orders", "--admin-token", "not the operator's token"), "token is missing or wrong")

	s.stop()
	<-s.ended
	s = startServer(t, flags...)
	assert.Regexp(t, `^reserve +CAVES2 +for ever +\w+\nban +bob +until .* cheating\nclose +`+code, s.operate(t, 0, "orders"))
	assert.Equal(t, signal.Banned, heard[signal.Error](s.signIn(t, "bob", create)).Cause)
	assert.EqualValues(t, "CAVES2", heard[signal.Welcome](s.signIn(t, "world", world)).Code)
}

func TestEachOfTheOperatorsCommandsIsFoundAndInTheManual(t *testing.T) {
	parser, err := kong.New(&operatorCommands{})
	require.NoError(t, err)
	var names []string
	for _, command := range parser.Model.Children {
		names = append(names, command.Name)
		assert.Contains(t, docsPage(t, "reference/signald.md"), "`signald "+command.Name)
	}
	assert.Equal(t, operatorCommandNames, names)

	_, grammar := grammarFor([]string{"--state-dir", "rooms"})
	assert.IsType(t, &command{}, grammar)
}
