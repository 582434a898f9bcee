// Package vet finds code that can make a game's peers disagree.
//
// An inspection marks the hazards in each package. Which of them matter is a
// question about the whole program, so a call graph then keeps those that a
// game reaches. Writes to shared memory and the ranges of floats are followed across
// that graph, in SSA form.
package vet

import (
	"cmp"
	"context"
	"errors"
	"go/token"
	"slices"
)

// Finding is a hazard that a game reaches.
type Finding struct {
	Position token.Position
	// Message says what is wrong, and what to do instead.
	Message string
	// Path is a shortest chain of functions and package variables from a game's
	// method to the hazard. It is empty for a faulty waiver.
	Path []string
}

// ErrNoGame says that the packages compile, and hold no rules.
var ErrNoGame = errors.New("found no game: no type in these packages implements rules.CoopRules")

// Check returns, in order of position, the findings for the games in the
// packages that the patterns name. It runs the go command in the current folder.
func Check(ctx context.Context, patterns ...string) ([]Finding, error) {
	p, err := load(ctx, patterns)
	if err != nil {
		return nil, err
	}
	games := findGames(p.named)
	if len(games) == 0 {
		return nil, ErrNoGame
	}
	waived, findings := readWaivers(p)
	reached := reach(p, games, waived)
	for _, hazard := range slices.Concat(findHazards(p), reached.hazards, sharedWrites(reached), overflowingConversions(reached)) {
		if path := reached.pathTo(hazard.pos); path != nil && !waived.cover(hazard.pos) {
			findings = append(findings, Finding{p.fset.Position(hazard.pos), hazard.message, path})
		}
	}
	slices.SortFunc(findings, compareFindings)
	return slices.CompactFunc(findings, func(a, b Finding) bool { return compareFindings(a, b) == 0 }), nil
}

func compareFindings(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(a.Position.Filename, b.Position.Filename),
		cmp.Compare(a.Position.Offset, b.Position.Offset),
		cmp.Compare(a.Message, b.Message),
	)
}
