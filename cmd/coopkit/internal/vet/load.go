package vet

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

const (
	kitPath   = "github.com/coopkit/coopkit/"
	rulesPath = kitPath + "rules"
	fixedPath = rulesPath + "/fixed"
)

// The kit answers for these folders of its own, for all that they import, and
// for the encoders that it saves and reads content with.
var (
	trustedFolders = []string{"content", "coop", "lobby", "lockstep", "rules", "signal"}
	trustedModules = []string{"github.com/fxamacker/cbor/v2", "github.com/go-json-experiment/json"}
)

// ErrNoPackages says that the patterns name no Go code.
var ErrNoPackages = errors.New("no packages match")

// program is the code under test.
type program struct {
	fset *token.FileSet
	// read holds the packages whose source counts: those that were named, and
	// what they import, short of the kit and the standard library.
	read, named []*packages.Package
}

// load lists the packages first, so that only those worth reading are parsed.
func load(ctx context.Context, patterns []string) (*program, error) {
	config := &packages.Config{Context: ctx, Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedModule}
	listed, err := loadSound(config, patterns)
	if err != nil {
		return nil, err
	}
	if len(listed) == 0 {
		return nil, fmt.Errorf("%w %s", ErrNoPackages, strings.Join(patterns, " "))
	}
	named, worthReading := map[string]bool{}, map[string]bool{}
	for _, pkg := range listed {
		if pkg.PkgPath == "command-line-arguments" {
			return nil, fmt.Errorf("%s is a file: name its package, as in ./... or ./game", patterns[0])
		}
		named[pkg.PkgPath] = true
	}
	packages.Visit(listed, func(pkg *packages.Package) bool {
		if !isTrusted(pkg) {
			worthReading[pkg.PkgPath] = true
		}
		return worthReading[pkg.PkgPath]
	}, nil)
	if len(worthReading) == 0 {
		return nil, ErrNoGame
	}

	p := &program{fset: token.NewFileSet()}
	config.Mode, config.Fset = packages.LoadSyntax, p.fset
	if p.read, err = loadSound(config, slices.Sorted(maps.Keys(worthReading))); err != nil {
		return nil, err
	}
	for _, pkg := range p.read {
		if named[pkg.PkgPath] {
			p.named = append(p.named, pkg)
		}
	}
	return p, nil
}

func isTrusted(pkg *packages.Package) bool {
	path, inKit := strings.CutPrefix(pkg.PkgPath, kitPath)
	folder, _, _ := strings.Cut(path, "/")
	inTrustedFolder := inKit && slices.Contains(trustedFolders, folder)
	return pkg.Module == nil || slices.Contains(trustedModules, pkg.Module.Path) || inTrustedFolder
}

// loadSound refuses packages with errors, whose missing parts would hide findings.
func loadSound(config *packages.Config, patterns []string) ([]*packages.Package, error) {
	pkgs, err := packages.Load(config, patterns...)
	if err := config.Context.Err(); err != nil {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list the packages: %w", err)
	}
	var faults []string
	for pkg := range packages.Postorder(pkgs) {
		if js := pkg.Imports["syscall/js"]; js != nil && len(js.Errors) > 0 {
			return nil, fmt.Errorf("%s imports syscall/js: begin those files with //go:build js, or set GOOS=js GOARCH=wasm", pkg.PkgPath)
		}
		faults = append(faults, faultsOf(pkg)...)
	}
	if len(faults) > 0 {
		const shown = 10
		return nil, fmt.Errorf("the packages do not compile:\n%s", strings.Join(faults[:min(len(faults), shown)], "\n"))
	}
	return pkgs, nil
}

func faultsOf(pkg *packages.Package) (faults []string) {
	// The go command repeats what the parser and the type checker say.
	checked := slices.ContainsFunc(pkg.Errors, func(e packages.Error) bool { return e.Kind != packages.ListError })
	for _, e := range pkg.Errors {
		if !checked || e.Kind != packages.ListError {
			faults = append(faults, strings.TrimPrefix(e.Error(), "-: "))
		}
	}
	return faults
}
