package vet

import (
	"context"
	"go/types"
	"path/filepath"
	"slices"
)

// Game is a type that implements rules.CoopRules.
type Game struct {
	// Rules is the type, and State its G.
	Rules *types.Named
	State types.Type
	// ByPointer says that only a pointer to the type has all the methods.
	ByPointer bool
	// Folder is that of its package.
	Folder string
}

// Games returns those that the packages declare, which must compile. It runs the go
// command in the current folder.
func Games(ctx context.Context, patterns ...string) ([]Game, error) {
	p, err := load(ctx, patterns)
	if err != nil {
		return nil, err
	}
	var games []Game
	for i, pkg := range p.named {
		for _, pointer := range findGames(p.named[i : i+1]) {
			named := pointer.(*types.Pointer).Elem().(*types.Named)
			// An alias repeats a type, of this package or of another.
			repeated := slices.ContainsFunc(games, func(g Game) bool { return g.Rules.Obj() == named.Obj() })
			if repeated || named.Obj().Pkg() != pkg.Types {
				continue
			}
			state := methodOf(pointer, "Step").Signature().Params().At(0).Type()
			games = append(games, Game{
				Rules:     named,
				State:     types.Unalias(state).(*types.Pointer).Elem(),
				ByPointer: !isGame(named),
				Folder:    filepath.Dir(pkg.GoFiles[0]),
			})
		}
	}
	if len(games) == 0 {
		return nil, ErrNoGame
	}
	return games, nil
}
