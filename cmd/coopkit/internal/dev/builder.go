package dev

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/coopkit/coopkit/cmd/coopkit/internal/vet"
	"github.com/coopkit/coopkit/internal/workbench"
	"github.com/coopkit/coopkit/web/serve"
)

// status is what the workbench's page asks for, a few times a second.
type status struct {
	Version int `json:"version"`
	Players int `json:"players"`
	// Build names the last one that worked, or is empty.
	Build    string `json:"build"`
	Building bool   `json:"building"`
	// Error is the compiler's, and Findings are those of coopkit vet.
	Error    string   `json:"error"`
	Findings []string `json:"findings"`
}

// build is a status, and the files of the last build that worked.
type build struct {
	status status
	files  serve.Files
}

// builder builds the workbench's wasm again whenever a source changes.
type builder struct {
	say func(message string)

	mu   sync.Mutex
	last build
}

func (b *builder) current() build {
	b.mu.Lock()
	defer b.mu.Unlock()
	last := b.last
	last.status.Version = workbench.Version
	return last
}

func (b *builder) change(change func(*build)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.last)
}

// run gives up a build as soon as another save makes it stale.
func (b *builder) run(ctx context.Context) {
	b.say("building; the first time can take a minute or two")
	for ctx.Err() == nil {
		sources := fingerprint(os.DirFS("."))
		attempt, cancel := context.WithCancel(ctx)
		var building sync.WaitGroup
		building.Go(func() { b.build(attempt) })
		awaitChange(ctx, os.DirFS("."), sources)
		cancel()
		building.Wait()
	}
}

func (b *builder) build(ctx context.Context) {
	began := time.Now()
	b.change(func(last *build) { last.status.Building = true })
	files, err := buildSite(ctx, os.DirFS(PageFolder), []string{"coopkit_dev"})
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		b.say(err.Error())
		b.change(func(last *build) { last.status = status{Build: last.status.Build, Error: err.Error()} })
		return
	}
	b.say(fmt.Sprintf("built in %.1f s", time.Since(began).Seconds()))
	b.change(func(last *build) { *last = build{status{Build: began.Format(time.RFC3339Nano)}, files} })

	// This comes second, so that the game does not wait for it.
	findings := vetFindings(ctx)
	if ctx.Err() == nil {
		b.change(func(last *build) { last.status.Findings = findings })
	}
}

func buildSite(ctx context.Context, page fs.FS, tags []string) (serve.Files, error) {
	game, err := serve.Builder{Dir: ".", Package: ".", Tags: tags, Quick: true}.Build(ctx)
	if err != nil {
		return nil, err
	}
	return serve.Static(page, game, "signal")
}

func vetFindings(ctx context.Context) (texts []string) {
	findings, err := vet.Check(ctx, "./...")
	if err != nil {
		return []string{"coopkit vet: " + err.Error()}
	}
	here, _ := os.Getwd() // without it the paths stay long
	for _, f := range findings {
		position := strings.TrimPrefix(f.Position.String(), here+string(filepath.Separator))
		texts = append(texts, position+": "+f.Message)
	}
	return texts
}
