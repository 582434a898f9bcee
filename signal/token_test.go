package signal

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATokenIs128BitsOfURLSafeText(t *testing.T) {
	random := bytes.NewReader(bytes.Repeat([]byte{0xff}, 31))
	token, err := NewToken(random)
	require.NoError(t, err)
	assert.Equal(t, Token(strings.Repeat("_", 21)+"w"), token)
	assert.True(t, token.Equal(token[:1]+token[1:]))
	assert.False(t, token.Equal(token[1:]))

	_, err = NewToken(random)
	assert.Error(t, err, "15 bytes are too few")
}
