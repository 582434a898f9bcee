package scene

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/signal"
)

// constants reads the values of a string type from a package's source, so that
// a new one cannot be missed.
func constants(t *testing.T, dir, typeName string) (values []string) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	require.NoError(t, err)
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.ValueSpec)
			if !ok || len(spec.Values) != 1 {
				continue
			}
			kind, typed := spec.Type.(*ast.Ident)
			if literal, ok := spec.Values[0].(*ast.BasicLit); ok && typed && kind.Name == typeName {
				values = append(values, strings.Trim(literal.Value, `"`))
			}
		}
	}
	require.NotEmpty(t, values)
	return values
}

func TestEveryReasonAndCauseHasItsOwnWords(t *testing.T) {
	for _, reason := range constants(t, "../../../coop", "Reason") {
		assert.Contains(t, reasonWords, coop.Reason(reason))
	}
	for _, cause := range constants(t, "../../../signal", "Cause") {
		assert.Contains(t, causeWords, signal.Cause(cause))
	}
}

func TestExplain(t *testing.T) {
	for title, failed := range map[string]coop.Failed{
		"That room is full":              {Reason: coop.ReasonRoom, Cause: signal.Full, Message: "details"},
		"The room did not work out":      {Reason: coop.ReasonRoom, Cause: "fromALaterServer", Message: "details"},
		"You are playing somewhere else": {Reason: coop.ReasonRemoved, Cause: signal.Replaced, Message: "details"},
		"Your games drifted apart":       {Reason: coop.ReasonDesync, Message: "details"},
		"The game has stopped":           {Reason: "fromALaterKit", Message: "details"},
	} {
		failure := Explain(failed)
		assert.Equal(t, title, failure.Title)
		assert.NotEmpty(t, failure.Advice)
		assert.Equal(t, "details", failure.Detail)
	}
}
