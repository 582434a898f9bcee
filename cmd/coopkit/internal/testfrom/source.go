package testfrom

import (
	"bytes"
	"fmt"
	"go/format"
	"go/types"
	"path"
	"slices"
	"strconv"
	"text/template"

	"github.com/coopkit/coopkit/cmd/coopkit/internal/vet"
	"github.com/coopkit/coopkit/content"
)

const cooptestPath = "github.com/coopkit/coopkit/testing/cooptest"

var testTemplate = template.Must(template.New("test").Parse(`package {{.Package}}

import (
	"testing"
{{range .Imports}}
	{{.}}
{{- end}}
)

{{if .Desyncs -}}
// The players' states differed at step {{index .Desyncs 0}}. This fails until the game is deterministic.
{{- else -}}
// This plays steps {{.First}} to {{.Last}} of a recorded run, and fails on a panic or a hash that differs.
// Once Spec.Version changes, or with InputsOnly, it plays the inputs and checks no hash.
{{- end}}
func {{.Function}}(t *testing.T) {
{{- if .NeedsFields}}
	// Give the rules the fields that the game gives them.
{{- end}}
	last := cooptest.Replay(t, {{.Rules}}, {{printf "%q" .DataFile}}, cooptest.ReplayOptions[{{.State}}]{
{{- if .NeedsContent}}
		Content: nil, // Load the run's content here, as in coop.Options, or set Match.
	{{end -}}
	})

	// Check here what should hold at the end. The option OnStep sees each step.
	_ = last
}
`))

// source fills in the template. It takes numbers from the replay and none of its
// texts, which are a stranger's.
type source struct {
	Package, Function, DataFile string
	Imports                     []string
	// Rules is an expression, and State a type.
	Rules, State              string
	First, Last               uint32
	Desyncs                   []uint32
	NeedsFields, NeedsContent bool
}

func newSource(game vet.Game, r Recording, n name) source {
	own := game.Rules.Obj().Pkg()
	s := source{
		Package: own.Name(), Function: n.function(), DataFile: n.dataFile(),
		Imports: []string{strconv.Quote(cooptestPath)},
		Rules:   zeroRules(game),
		First:   uint32(r.First), Last: uint32(r.Last),

		NeedsFields:  hasFields(game.Rules),
		NeedsContent: r.Header.Content != content.Hash{},
	}
	for _, report := range r.Reports {
		s.Desyncs = append(s.Desyncs, uint32(report.Step))
	}
	s.State = types.TypeString(game.State, func(pkg *types.Package) string {
		if pkg == own {
			return ""
		}
		s.addImport(pkg)
		return pkg.Name()
	})
	return s
}

func (s *source) addImport(pkg *types.Package) {
	line := strconv.Quote(pkg.Path())
	if path.Base(pkg.Path()) != pkg.Name() {
		line = pkg.Name() + " " + line
	}
	if !slices.Contains(s.Imports, line) {
		s.Imports = append(s.Imports, line)
	}
}

func (s source) format() ([]byte, error) {
	var text bytes.Buffer
	if err := testTemplate.Execute(&text, s); err != nil {
		return nil, err
	}
	return format.Source(text.Bytes())
}

// zeroRules returns an expression for the zero value of the rules.
func zeroRules(game vet.Game) string {
	declared := game.Rules.Obj().Name()
	_, isStruct := game.Rules.Underlying().(*types.Struct)
	switch {
	case !isStruct:
		return fmt.Sprintf("new(%s)", declared)
	case game.ByPointer:
		return "&" + declared + "{}"
	}
	return declared + "{}"
}

// hasFields reports whether a type has other values than its zero. An embedded rules.Defaults has none.
func hasFields(t types.Type) bool {
	fields, isStruct := t.Underlying().(*types.Struct)
	if !isStruct {
		return true
	}
	for field := range fields.Fields() {
		if hasFields(field.Type()) {
			return true
		}
	}
	return false
}

// notes say what the developer has to fill in, and what the test cannot show.
func (s source) notes(r Recording) (notes []string) {
	if s.NeedsFields {
		notes = append(notes, "The test leaves the fields of the rules at zero: set those that the game sets.")
	}
	if s.NeedsContent {
		notes = append(notes, "The run was played with content: the test fails until its Content option loads that.")
	}
	if r.CutOff {
		notes = append(notes, fmt.Sprintf("The file is cut off after step %d, and may lack the run's last two seconds.", r.Last))
	}
	if len(s.Desyncs) > 0 {
		notes = append(notes, "The test should fail now. If it passes, one machine cannot show the cause: try coopkit vet ./...")
	}
	return notes
}
