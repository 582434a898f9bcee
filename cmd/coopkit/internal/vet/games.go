package vet

import (
	"go/types"

	"golang.org/x/tools/go/packages"
)

// findGames returns a pointer type for each type that implements rules.CoopRules.
func findGames(pkgs []*packages.Package) (games []types.Type) {
	for _, pkg := range pkgs {
		scope := pkg.Types.Scope()
		for _, name := range scope.Names() {
			declared, ok := scope.Lookup(name).(*types.TypeName)
			if !ok {
				continue
			}
			if named, ok := types.Unalias(declared.Type()).(*types.Named); ok {
				if t := types.NewPointer(withOwnParameters(named)); isGame(t) {
					games = append(games, t)
				}
			}
		}
	}
	return games
}

// withOwnParameters makes a generic type fit to compare with an interface.
func withOwnParameters(t *types.Named) types.Type {
	var own []types.Type
	for parameter := range t.TypeParams().TypeParams() {
		own = append(own, parameter)
	}
	if len(own) == t.TypeArgs().Len() {
		return t
	}
	return instantiate(t, own...)
}

// isGame learns G from Step, and the rules package from Step's inputs.
func isGame(t types.Type) bool {
	step := methodOf(t, "Step")
	if step == nil || step.Signature().Params().Len() != 3 {
		return false
	}
	state, isPointer := types.Unalias(step.Signature().Params().At(0).Type()).(*types.Pointer)
	inputs := step.Signature().Params().At(1).Type()
	if !isPointer || typeName(inputs) != rulesPath+".PlayerInputs" {
		return false
	}
	rules := declarationOf(inputs).Pkg().Scope().Lookup("CoopRules")
	return rules != nil && types.AssignableTo(t, instantiate(rules.Type(), state.Elem()))
}

func instantiate(generic types.Type, arguments ...types.Type) types.Type {
	t, _ := types.Instantiate(nil, generic, arguments, false) // fails only when it validates
	return t
}

func methodOf(t types.Type, name string) *types.Func {
	member, _, _ := types.LookupFieldOrMethod(t, false, nil, name)
	method, _ := member.(*types.Func)
	return method
}
