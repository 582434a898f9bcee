package vet

import (
	"fmt"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"
)

const (
	overflowMessage = "this float may not fit %s, and then each CPU gives another integer; clamp it first, as in min(max(x, low), high), or use package fixed"
	nanMessage      = "this float may be NaN, which min and max pass on and each CPU converts to another %s; test math.IsNaN first, or use package fixed"
)

// overflowingConversions finds the floats that are converted to an integer which is not
// known to hold them.
func overflowingConversions(s *search) (hazards []hazard) {
	functions := slices.Collect(maps.Keys(s.functions))
	for pkg := range s.read {
		functions = append(functions, s.Package(pkg).Func("init")) // it has the variables' initializers
	}
	for _, fn := range functions {
		for instruction := range instructionsOf(fn) {
			conversion, ok := instruction.(*ssa.Convert)
			if !ok || !isBasic(conversion.X.Type(), types.IsFloat) || !isBasic(conversion.Type(), types.IsInteger) {
				continue
			}
			var message string
			switch x := newBounds(s).at(conversion.X, conversion.Block()); {
			case !x.fits(conversion.Type()):
				message = overflowMessage
			case x.nan:
				message = nanMessage
			default:
				continue
			}
			name := types.TypeString(conversion.Type(), (*types.Package).Name)
			hazards = append(hazards, hazard{positionOf(conversion), fmt.Sprintf(message, name)})
		}
	}
	return hazards
}
