package dedicated_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/dedicated"
)

func TestASecretIsMadeOnceAndOutlastsAnEditor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world", "secret")
	made, err := dedicated.SecretIn(path)
	require.NoError(t, err)
	assert.GreaterOrEqual(t, len(made), 16)
	for _, text := range []string{made, "\ufeff" + made + "\r\n\r\n"} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		read, err := dedicated.SecretIn(path)
		require.NoError(t, err)
		assert.Equal(t, made, read)
	}
	for _, text := range []string{"", "\xff\xfeA\x00B\x00", made + "\n" + made} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := dedicated.SecretIn(path)
		assert.ErrorContains(t, err, "does not hold a secret")
	}
}
