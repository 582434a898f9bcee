package content_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
)

// bestiary is a document of about the given size, as a person types one: indented, with
// comments, trailing commas and keys out of order.
func bestiary(size int) []byte {
	const enemy = `  {
    "name": "Cave bat %d", // found on every floor
    "speed": %d.50,
    "health": %d,
    "drops": ["gem", "wing",],
    "attack": {"range": 1e1, "damage": 3},
  },
`
	text := []byte("[\n")
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, enemy, i, i%9, i%500)
	}
	return append(text, ']')
}

func BenchmarkHash(b *testing.B) {
	for _, mebibytes := range []int{1, 10} {
		b.Run(fmt.Sprintf("%dMiB", mebibytes), func(b *testing.B) {
			text := bestiary(mebibytes << 20)
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				_, err := content.FromBytes(map[string][]byte{"enemies": text})
				require.NoError(b, err)
			}
		})
	}
}
