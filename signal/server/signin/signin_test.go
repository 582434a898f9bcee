package signin

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/coopkit/coopkit/signal"
)

func newKey(id string) jose.JSONWebKey {
	seed := bytes.Repeat([]byte(id[:1]), ed25519.SeedSize)
	return jose.JSONWebKey{Key: ed25519.NewKeyFromSeed(seed), KeyID: id, Algorithm: string(jose.EdDSA)}
}

func setOf(t testing.TB, keys ...jose.JSONWebKey) []byte {
	var set jose.JSONWebKeySet
	for _, key := range keys {
		set.Keys = append(set.Keys, key.Public())
	}
	data, err := json.MarshalIndent(set, "", " ")
	require.NoError(t, err)
	return data
}

func tokenOf(t testing.TB, key jose.JSONWebKey, changes ...func(*jwt.Claims)) string {
	claims := jwt.Claims{Issuer: "login", Audience: jwt.Audience{"shop", "game"}, Subject: "ann", Expiry: jwt.NewNumericDate(time.Now().Add(time.Hour))}
	for _, change := range changes {
		change(&claims)
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.SignatureAlgorithm(key.Algorithm), Key: key}, nil)
	require.NoError(t, err)
	token, err := jwt.Signed(signer).Claims(claims).Serialize()
	require.NoError(t, err)
	return token
}

// keyServer answers in memory. It is down while it has no set.
type keyServer struct {
	mu      sync.Mutex
	set     []byte
	fetches int
}

func (k *keyServer) RoundTrip(r *http.Request) (*http.Response, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.fetches++
	if k.set == nil {
		return nil, errors.New("down")
	}
	response := (&httptest.ResponseRecorder{Body: bytes.NewBuffer(k.set)}).Result()
	response.Request = r
	return response, nil
}

func (k *keyServer) serve(set []byte) (fetches int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.set = set
	return k.fetches
}

func verifier(t testing.TB, jwks string, keys *keyServer) *Verifier {
	v, err := New(Options{JWKS: jwks, Issuer: "login", Audience: "game", Client: &http.Client{Transport: keys}})
	require.NoError(t, err)
	t.Cleanup(v.Close)
	return v
}

// verdict is the subject, the refusal's text, or "unavailable".
func verdict(t *testing.T, v *Verifier, token string) string {
	account, err := v.SignIn(t.Context(), token)
	if refusal, ok := errors.AsType[*signal.Error](err); ok {
		return string(refusal.Cause) + ": " + strings.TrimPrefix(refusal.Error(), "your sign-in's token ")
	}
	if err != nil {
		return "unavailable"
	}
	return string(account.Subject)
}

const (
	someURL  = "https://login.example/jwks"
	unsigned = "signInInvalid: is not signed by any key of this server's login"
)

func TestATokenIsTakenOrRefusedByName(t *testing.T) {
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	ecKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	key, rs, es := newKey("a"), jose.JSONWebKey{Key: rsaKey, KeyID: "r", Algorithm: "RS256"}, jose.JSONWebKey{Key: ecKey, Algorithm: "ES256"}
	synctest.Test(t, func(t *testing.T) {
		v := verifier(t, someURL, &keyServer{set: setOf(t, key, rs, es)})
		in := func(d time.Duration) *jwt.NumericDate { return jwt.NewNumericDate(time.Now().Add(d)) }
		parts, bobs := strings.Split(tokenOf(t, key), "."), strings.Split(tokenOf(t, key, func(c *jwt.Claims) { c.Subject = "bob" }), ".")
		const noJWT = "signInInvalid: is no JWT that is signed with a public key"
		for _, c := range []struct{ token, want string }{
			{tokenOf(t, key), "ann"},
			{tokenOf(t, rs), "ann"},
			{tokenOf(t, es), "ann"},
			{tokenOf(t, key, func(c *jwt.Claims) { c.Expiry, c.NotBefore = in(-30*time.Second), in(30*time.Second) }), "ann"},
			{tokenOf(t, key, func(c *jwt.Claims) { c.Expiry = in(-leeway) }), "signInExpired: your sign-in has expired"},
			{tokenOf(t, key, func(c *jwt.Claims) { c.Expiry = nil }), "signInInvalid: has no expiry"},
			{tokenOf(t, key, func(c *jwt.Claims) { c.NotBefore = in(time.Hour) }), "signInInvalid: is not valid yet"},
			{tokenOf(t, key, func(c *jwt.Claims) { c.Issuer = "other" }), "signInInvalid: is from another issuer"},
			{tokenOf(t, key, func(c *jwt.Claims) { c.Audience = jwt.Audience{"shop"} }), "signInInvalid: is for another audience"},
			{tokenOf(t, key, func(c *jwt.Claims) { c.Subject = "" }), "signInInvalid: has no subject"},
			{tokenOf(t, newKey("b")), unsigned},
			{tokenOf(t, jose.JSONWebKey{Key: rsaKey, KeyID: "r", Algorithm: "PS256"}), unsigned},
			{parts[0] + "." + bobs[1] + "." + parts[2], unsigned},
			{base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + parts[1] + ".", noJWT},
			{tokenOf(t, jose.JSONWebKey{Key: []byte(key.Public().Key.(ed25519.PublicKey)), KeyID: "a", Algorithm: "HS256"}), noJWT},
			{"junk", noJWT},
		} {
			assert.Equal(t, c.want, verdict(t, v, c.token), c.token)
		}
	})
}

func TestKeysComeAndGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old, fresh := newKey("old"), newKey("fresh")
		keys := &keyServer{}
		v := verifier(t, someURL, keys)
		assert.Equal(t, "unavailable", verdict(t, v, tokenOf(t, old)), "it starts while the key server is down")

		keys.serve(setOf(t, old))
		assert.Equal(t, "ann", verdict(t, v, tokenOf(t, old)))

		keys.serve(nil)
		time.Sleep(24 * time.Hour)
		assert.Equal(t, "ann", verdict(t, v, tokenOf(t, old)), "the last keys outlast an outage")
		assert.Equal(t, "unavailable", verdict(t, v, tokenOf(t, fresh)))

		keys.serve(setOf(t, old, fresh))
		assert.Equal(t, "ann", verdict(t, v, tokenOf(t, fresh)), "a new key counts at once")

		keys.serve(setOf(t, fresh))
		time.Sleep(refreshEvery + 2*restFor + time.Second)
		assert.Equal(t, unsigned, verdict(t, v, tokenOf(t, old)))
	})
}

func TestForgedTokensCannotFloodTheKeyServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		keys := &keyServer{set: setOf(t, newKey("a"))}
		v, forged := verifier(t, someURL, keys), tokenOf(t, newKey("b"))
		var clients sync.WaitGroup
		for range 500 {
			clients.Go(func() { assert.Equal(t, unsigned, verdict(t, v, forged)) })
			time.Sleep(20 * time.Millisecond)
		}
		clients.Wait()
		assert.LessOrEqual(t, keys.serve(nil), 7)
	})
}

func TestAKeyFileAsItIsSaved(t *testing.T) {
	key := newKey("a")
	set := setOf(t, key)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(set)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "jwks.json")
	for _, data := range [][]byte{
		set, wide, append([]byte("\ufeff"), set...), bytes.ReplaceAll(set, []byte("\n"), []byte("\r\n")),
		bytes.Replace(set, []byte("["), []byte(`[{"kty": "of a later standard"},`), 1),
	} {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		assert.Equal(t, "ann", verdict(t, verifier(t, path, nil), tokenOf(t, key)))
	}
	for data, want := range map[string]string{
		"-----BEGIN PUBLIC KEY-----":                  "not JSON",
		`{"issuer": "login"}`:                         "has no RSA",
		`{"keys": [{"kty": "oct", "k": "c2VjcmV0"}]}`: "has no RSA",
		strings.Repeat(" ", maxSetBytes+1):            "over 1 MiB",
	} {
		require.NoError(t, os.WriteFile(path, []byte(data), 0o600))
		_, err := New(Options{JWKS: path, Issuer: "login", Audience: "game"})
		assert.ErrorContains(t, err, want)
	}
}

func TestOptionsThatWouldLetStrangersIn(t *testing.T) {
	assert.ErrorIs(t, Options{JWKS: "http://login.example/jwks", Issuer: "i", Audience: "a"}.Check(), errPlainHTTP)
	assert.ErrorContains(t, Options{JWKS: someURL, Issuer: "i"}.Check(), "an audience")
	assert.NoError(t, Options{JWKS: "http://127.0.0.1:9/jwks", Issuer: "i", Audience: "a"}.Check())
}

func FuzzDecodeKeys(f *testing.F) {
	f.Add(setOf(f, newKey("a")))
	f.Fuzz(func(t *testing.T, data []byte) {
		keys, err := decodeKeys(bytes.NewReader(data))
		require.Equal(t, err == nil, len(keys) > 0)
		for _, key := range keys {
			require.True(t, key.IsPublic())
		}
	})
}
