// Package signin checks JWTs against the public keys of a game's own login, for
// [server.Options.SignIn]. docs/operating.md is the manual.
package signin

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
)

// leeway is how far the login's clock may be from the server's.
const leeway = time.Minute

// algorithms are those with a public key. With a shared one, whoever can check a token can make one.
var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// Options are those of [New]. The first three are required.
type Options struct {
	// JWKS is the URL or the file of the login's key set. A URL needs https, unless it is on the LAN.
	JWKS string
	// Issuer is what a token's "iss" must be, and Audience what its "aud" must hold. Without
	// them, a token that the same login gave another app would do.
	Issuer, Audience string
	// Client fetches the keys. Nil means [http.DefaultClient].
	Client *http.Client
	// Logger hears when the keys cannot be read. Nil means no logs.
	Logger *slog.Logger
}

// Check returns what [New] would find wrong with the options before it reads a key, or nil.
func (o Options) Check() error {
	if o.JWKS == "" || o.Issuer == "" || o.Audience == "" {
		return errors.New("sign-in needs a key set, an issuer and an audience")
	}
	_, err := newSource(o.JWKS, nil)
	return err
}

// Verifier holds a login's keys, and keeps them fresh.
type Verifier struct {
	issuer, audience string
	keys             *keySet
}

// New reads the keys. A file must hold some. A key server may be down, since that must not
// keep a signalling server from starting and taking its runs back. The caller owes a [Verifier.Close].
func New(options Options) (*Verifier, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	from, _ := newSource(options.JWKS, cmp.Or(options.Client, http.DefaultClient)) // it has been checked
	keys, err := newKeySet(from, cmp.Or(options.Logger, slog.New(slog.DiscardHandler)))
	if err != nil {
		return nil, err
	}
	return &Verifier{issuer: options.Issuer, audience: options.Audience, keys: keys}, nil
}

// Close stops the reading of keys.
func (v *Verifier) Close() { v.keys.close() }

// SignIn is a [server.SignIn].
func (v *Verifier) SignIn(ctx context.Context, credential string) (server.Account, error) {
	token, err := jwt.ParseSigned(credential, algorithms)
	if err != nil {
		return server.Account{}, invalid("is no JWT that is signed with a public key")
	}
	var claims jwt.Claims
	signedBy := func(key jose.JSONWebKey) bool {
		header := token.Headers[0]
		named := header.KeyID == "" || key.KeyID == "" || header.KeyID == key.KeyID
		suits := key.Algorithm == "" || key.Algorithm == header.Algorithm
		return named && suits && token.Claims(key) == nil
	}
	// Read first, so that a token of another login is refused by name, and costs no fetch of the keys.
	if token.UnsafeClaimsWithoutVerification(&claims) != nil {
		return server.Account{}, invalid("has claims that cannot be read")
	}
	if err := v.judge(&claims, time.Now()); err != nil {
		return server.Account{}, err
	}
	signed, err := v.keys.has(ctx, signedBy)
	if err != nil {
		return server.Account{}, err
	}
	if !signed {
		return server.Account{}, invalid("is not signed by any key of this server's login")
	}
	return server.Account{Subject: signal.Subject(claims.Subject), Expires: claims.Expiry.Time().Add(leeway)}, nil
}

func (v *Verifier) judge(claims *jwt.Claims, now time.Time) error {
	switch {
	case claims.Issuer != v.issuer:
		return invalid("is from another issuer")
	case !slices.Contains(claims.Audience, v.audience):
		return invalid("is for another audience")
	case claims.Subject == "":
		return invalid("has no subject")
	case claims.Expiry == nil:
		return invalid("has no expiry")
	case !now.Before(claims.Expiry.Time().Add(leeway)):
		return &signal.Error{Cause: signal.SignInExpired}
	case now.Add(leeway).Before(claims.NotBefore.Time()):
		return invalid("is not valid yet")
	}
	return nil
}

func invalid(why string) error {
	return &signal.Error{Cause: signal.SignInInvalid, Text: "your sign-in's token " + why}
}
