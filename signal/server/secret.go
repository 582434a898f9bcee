package server

import (
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/internal/server/record"
)

func (o Options) secret() ([]byte, error) {
	switch {
	case len(o.Secret) == 0 && o.Cluster != nil:
		return nil, errors.New("the servers of a cluster need a secret, the same for all")
	case len(o.Secret) == 0:
		o.Logger.Warn("no secret was given, so rooms and seat tokens will not outlive this process")
		return []byte(rand.Text()), nil
	case len(o.Secret) < record.MinSecret:
		return nil, fmt.Errorf("the secret has %d bytes and needs at least %d: make one with `openssl rand -hex 32`", len(o.Secret), record.MinSecret)
	}
	return o.Secret, nil
}
