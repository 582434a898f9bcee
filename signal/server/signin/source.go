package signin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/coopkit/coopkit/internal/servername"
)

const (
	maxSetBytes = 1 << 20
	// maxKeys bounds the signatures that one token can make the server check.
	maxKeys = 100
)

var errPlainHTTP = errors.New("keys that cross the internet need https, or anyone on the way could sign in")

// source is a file or a URL.
type source struct {
	file, url string
	client    *http.Client
}

func newSource(jwks string, client *http.Client) (source, error) {
	if !strings.Contains(jwks, "://") {
		return source{file: jwks}, nil
	}
	u, err := url.Parse(jwks)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return source{}, errors.New("a key set is a file, or a URL such as https://login.example/jwks.json")
	}
	return source{url: jwks, client: client}, checkSecure(u)
}

func checkSecure(u *url.URL) error {
	if u.Scheme != "https" && !servername.New(u.Hostname(), "").IsLocal() {
		return errPlainHTTP
	}
	return nil
}

func (s source) read(ctx context.Context) ([]jose.JSONWebKey, error) {
	body, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	defer body.Close() //nolint:errcheck // it was only read
	return decodeKeys(body)
}

func (s source) open(ctx context.Context) (io.ReadCloser, error) {
	if s.file != "" {
		return os.Open(s.file)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url, nil)
	if err != nil {
		return nil, err
	}
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	err = checkSecure(response.Request.URL) // where any redirects have led
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the key server answers with status %d", response.StatusCode)
	}
	if err != nil {
		return nil, errors.Join(err, response.Body.Close())
	}
	return response.Body, nil
}

// decodeKeys returns a set's public keys for signatures. As RFC 7517 asks, it skips those that it cannot read.
func decodeKeys(r io.Reader) (keys []jose.JSONWebKey, err error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxSetBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxSetBytes {
		return nil, errors.New("the key set is over 1 MiB")
	}
	var set struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if err := json.Unmarshal(data, &set); err != nil {
		return nil, fmt.Errorf("the key set is not JSON like {\"keys\": [...]}: %w", err)
	}
	if len(set.Keys) > maxKeys {
		return nil, fmt.Errorf("the key set has %d keys, and the most is %d", len(set.Keys), maxKeys)
	}
	for _, text := range set.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(text) != nil || key.Use == "enc" {
			continue
		}
		if public := key.Public(); public.Valid() {
			keys = append(keys, public)
		}
	}
	if len(keys) == 0 {
		return nil, errors.New(`the key set has no RSA, EC or Ed25519 key for signatures under "keys"`)
	}
	return keys, nil
}
