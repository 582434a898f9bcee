// Package testfrom writes a Go test that plays a replay, for `coopkit test-from`.
package testfrom

import (
	"context"
	"errors"
	"fmt"
	"go/types"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coopkit/coopkit/cmd/coopkit/internal/vet"
)

// FindGame returns the rules of that name, or with no name the only ones. It looks in the
// current folder and below, and if that holds no game, in the whole module.
func FindGame(ctx context.Context, name string) (vet.Game, error) {
	root, err := moduleRoot(ctx)
	if err != nil {
		return vet.Game{}, err
	}
	all, err := vet.Games(ctx, "./...")
	if errors.Is(err, vet.ErrNoGame) || errors.Is(err, vet.ErrNoPackages) {
		all, err = vet.Games(ctx, filepath.Join(root, "..."))
	}
	if err != nil {
		return vet.Game{}, err
	}
	all = slices.DeleteFunc(all, func(g vet.Game) bool { return types.IsInterface(g.Rules) })
	found := slices.DeleteFunc(slices.Clone(all), func(g vet.Game) bool { return name != "" && !isCalled(g, name) })
	switch {
	case len(all) == 0:
		return vet.Game{}, vet.ErrNoGame
	case len(found) == 0:
		return vet.Game{}, fmt.Errorf("found no rules called %s, only:%s", name, list(all))
	case len(found) > 1:
		return vet.Game{}, fmt.Errorf("found several games; name one with --rules:%s", list(found))
	case found[0].Rules.TypeParams().Len() > 0:
		return vet.Game{}, fmt.Errorf("%s is generic: declare a struct that embeds it with its type arguments, and name that with --rules", fullName(found[0]))
	}
	return found[0], nil
}

func moduleRoot(ctx context.Context) (string, error) {
	out, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("cannot run the go command: %w", err)
	}
	root, file := filepath.Split(strings.TrimSpace(string(out)))
	if file != "go.mod" {
		return "", errors.New("found no go.mod here or above: run this in a game's folder")
	}
	return root, nil
}

// isCalled accepts Rules, game.Rules, and any more of the package's path.
func isCalled(g vet.Game, name string) bool {
	declared := g.Rules.Obj()
	short := declared.Pkg().Name() + "." + declared.Name()
	return name == declared.Name() || name == short || strings.HasSuffix("/"+fullName(g), "/"+name)
}

func fullName(g vet.Game) string { return g.Rules.Obj().Pkg().Path() + "." + g.Rules.Obj().Name() }

func list(games []vet.Game) string {
	var lines strings.Builder
	for _, g := range games {
		lines.WriteString("\n\t" + fullName(g))
	}
	return lines.String()
}
