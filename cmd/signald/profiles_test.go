package main

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/internal/servername"
)

func TestWrongUsageOfProfiles(t *testing.T) {
	for want, args := range map[string][]string{
		"needs --nats URL":      {"--profiles", "nats"},
		"give --profiles nats":  {"--profiles", t.TempDir(), "--nats", "nats://127.0.0.1:1", "--secret", clusterSecret},
		"must be at most 65536": {"--profiles", t.TempDir(), "--max-profile-kib", "65537"},
	} {
		var stderr strings.Builder
		assert.Equal(t, 2, run(t.Context(), &stderr, args...), want)
		assert.Contains(t, stderr.String(), want)
	}
}

func TestACertificateNamesTheServerForProofs(t *testing.T) {
	names, err := servername.ParseAll(namesOf(certificate{hosts: []string{"game.example", "*.example.com", "2001:db8::7"}}))
	assert.NoError(t, err)
	for name, own := range map[servername.Name]bool{"game.example:443": true, "[2001:db8::7]:443": true, "other.example:443": false} {
		assert.Equal(t, own, name.IsOwn(names, netip.MustParseAddr("203.0.113.1")), name)
	}
}

func TestTwoServersCannotShareAFolder(t *testing.T) {
	dir := t.TempDir()
	startServer(t, "--profiles", dir)
	var stderr strings.Builder
	assert.Equal(t, 1, run(t.Context(), &stderr, "--profiles", dir, "--addr", "127.0.0.1:0"))
	assert.Contains(t, stderr.String(), "in use by another process")
}
