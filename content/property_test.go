package content_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/content"
	_ "github.com/coopkit/coopkit/internal/seeded"
)

func oneOf[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

// anyValue draws what encoding/json decodes into an interface.
func anyValue(depth int) *rapid.Generator[any] {
	const exact = 1 << 53
	text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune(`/*"\,]}`))))
	kinds := []*rapid.Generator[any]{
		rapid.SampledFrom([]any{nil, true, false}),
		rapid.Map(rapid.Int64Range(-exact, exact), func(n int64) any { return float64(n) }),
		rapid.Float64Range(-exact, exact).AsAny(),
		text.AsAny(),
	}
	if depth > 0 {
		inner := anyValue(depth - 1)
		kinds = append([]*rapid.Generator[any]{
			rapid.MapOfN(text, inner, 0, 5).AsAny(),
			rapid.SliceOfN(inner, 0, 5).AsAny(),
		}, kinds...)
	}
	return rapid.OneOf(kinds...)
}

// typed writes a value in any of the ways that a person might.
func typed(t *rapid.T, value any) string {
	gap := func() string {
		return oneOf(t, "gap", "", " ", "\t", "\n", "\r\n", "\r", "/**/", "/* \"é,\n// */", "// ] /* \"\n", "//\r")
	}
	list := func(items []string) string {
		if len(items) == 0 {
			return gap()
		}
		return strings.Join(items, ",") + oneOf(t, "trailing comma", "", ",") + gap()
	}
	var text string
	var items []string
	switch value := value.(type) {
	case map[string]any:
		for _, key := range rapid.Permutation(slices.Sorted(maps.Keys(value))).Draw(t, "keys") {
			items = append(items, typed(t, key)+":"+typed(t, value[key]))
		}
		text = "{" + list(items) + "}"
	case []any:
		for _, item := range value {
			items = append(items, typed(t, item))
		}
		text = "[" + list(items) + "]"
	case string:
		text = `"` + escaped(t, value) + `"`
	case float64:
		text = strconv.FormatFloat(value, oneOf[byte](t, "format", 'f', 'e', 'E', 'g'), -1, 64)
		if !strings.ContainsAny(text, ".eE") {
			text += oneOf(t, "padding", "", ".0", "e0", ".000E+00")
		}
	case bool:
		text = strconv.FormatBool(value)
	default:
		text = "null"
	}
	return gap() + text + gap()
}

func escaped(t *rapid.T, text string) string {
	var out strings.Builder
	for _, r := range text {
		switch escape := rapid.Bool().Draw(t, "escape"); {
		case escape || r < ' ':
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04X`, unit)
			}
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func saved(t *rapid.T, text string) []byte {
	marked := "\uFEFF" + text
	return []byte(oneOf(t, "encoding", text, marked, le(marked), be(marked)))
}

func TestAnyWayOfWritingAValueHashesTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := anyValue(3).Draw(t, "value")
		want, err := content.FromValues(map[string]any{"a": value})
		require.NoError(t, err)
		got, err := content.FromBytes(map[string][]byte{"a.json": saved(t, typed(t, value))})
		require.NoError(t, err)
		require.Equal(t, want.Hash(), got.Hash())
	})
}

func TestCanonicalFormKeepsTheValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := anyValue(3).Draw(t, "value")
		canonical, err := content.Canonical("a", saved(t, typed(t, value)))
		require.NoError(t, err)
		want, err := json.Marshal(value)
		require.NoError(t, err)
		require.JSONEq(t, string(want), string(canonical))
	})
}

func TestAFaultIsPlacedWhateverPrecedesIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := "[" + typed(t, anyValue(2).Draw(t, "value")) + ","
		_, err := content.Canonical("a", saved(t, before+oneOf(t, "fault", "?]", "1e999]", "/* ]")))

		lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(before), "\n")
		require.ErrorContains(t, err, fmt.Sprintf("a:%d:%d: ", len(lines), len([]rune(lines[len(lines)-1]))+1))
	})
}

func TestDamagedTextIsRefusedOrSound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := saved(t, typed(t, anyValue(2).Draw(t, "value")))
		at := rapid.IntRange(0, len(data)-1).Draw(t, "at")
		requireRefusedOrSound(t, data[:at])
		data[at] = rapid.Byte().Draw(t, "byte")
		requireRefusedOrSound(t, data)
	})
}
