// Package dev is the server of "coopkit dev": the workbench's page, a build on each save, and the game's own page.
package dev

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/web/serve"
)

// PageFolder is where a game has its web page.
const PageFolder = "page"

//go:embed bench
var benchPage embed.FS

// Page returns the web page of the game in a folder.
func Page(dir string) (fs.FS, error) {
	folder := filepath.Join(dir, PageFolder)
	if _, err := os.Stat(filepath.Join(folder, "index.html")); err != nil {
		return nil, fmt.Errorf(`this is not a game's folder, which has %s/index.html: make one with "coopkit new"`, PageFolder)
	}
	return os.DirFS(folder), nil
}

// Options are those of [Serve].
type Options struct {
	// Players is how many begin.
	Players int
	// Say hears how each build went.
	Say func(message string)
}

// Serve serves the game in the current folder until ctx ends. It closes the listener.
func Serve(ctx context.Context, listener net.Listener, options Options) error {
	rooms, err := server.New(server.Options{})
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	s := &site{players: options.Players, builds: &builder{say: options.Say}, rooms: rooms}
	ctx, cancel := context.WithCancel(ctx)
	web := &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	var workers sync.WaitGroup
	workers.Go(func() { s.builds.run(ctx) })
	workers.Go(func() {
		defer cancel()
		err = web.Serve(listener)
	})
	<-ctx.Done()
	stopped := errors.Join(rooms.Shutdown(context.WithoutCancel(ctx)), web.Close())
	workers.Wait()
	if errors.Is(err, http.ErrServerClosed) {
		return stopped
	}
	return err
}

type site struct {
	players int
	builds  *builder
	rooms   http.Handler

	// played is the game's own site, as its page was last loaded.
	mu     sync.Mutex
	played serve.Files
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Another site can point its own name at this machine, and would then read the game's code.
	if !isLoopback(r.Host) {
		http.Error(w, "the workbench answers only to localhost", http.StatusForbidden)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	name, ofGame := strings.CutPrefix(r.URL.Path, "/play/")
	switch {
	case ofGame && name == "signal":
		s.rooms.ServeHTTP(w, r)
	case ofGame:
		s.servePlayed(w, r, name)
	case name == "/status.json":
		status := s.builds.current().status
		status.Players = s.players
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(status) // the page has gone
	default:
		s.serveBench(w, r, name[1:])
	}
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	ip, _ := netip.ParseAddr(name)
	return name == "localhost" || ip.IsLoopback()
}

func (s *site) serveBench(w http.ResponseWriter, r *http.Request, name string) {
	// These two give the page a clock that is fine enough to time a step.
	w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
	w.Header().Set("Cross-Origin-Embedder-Policy", "require-corp")
	data, err := benchPage.ReadFile("bench/" + orIndex(name))
	if err == nil {
		serveFile(w, r, serve.Files{orIndex(name): data}, orIndex(name))
	} else {
		serveFile(w, r, s.builds.current().files, name)
	}
}

// servePlayed builds the game as it ships, each time that its page is loaded.
func (s *site) servePlayed(w http.ResponseWriter, r *http.Request, name string) {
	s.mu.Lock()
	var err error
	if orIndex(name) == "index.html" {
		s.played, err = buildSite(r.Context(), os.DirFS(PageFolder), nil)
	}
	files := s.played
	s.mu.Unlock()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	serveFile(w, r, files, orIndex(name))
}

func orIndex(name string) string {
	if name == "" {
		return "index.html"
	}
	return name
}

func serveFile(w http.ResponseWriter, r *http.Request, files serve.Files, name string) {
	data, found := files[name]
	if !found {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", serve.ContentType(name))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}
