package serve

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// pageConfig is config.json.
type pageConfig struct {
	STUNPort int `json:"stunPort"`
	// Origin is for invite links, which must not name the loopback address.
	Origin string `json:"origin"`
	// Profiles says that the signalling server keeps them.
	Profiles bool `json:"profiles,omitempty"`
}

// site serves files from memory, and passes the rest to the signalling server.
type site struct {
	files map[string]file
	rooms http.Handler
}

type file struct {
	contentType string
	plain       body
	gzipped     body // only the wasm is worth it
}

type body struct {
	data []byte
	etag string
}

func newBody(data []byte) body {
	sum := sha256.Sum256(data)
	return body{data: data, etag: fmt.Sprintf(`"%x"`, sum[:12])}
}

// contentTypes outranks the system's table, which on Windows may call a script
// plain text. Under nosniff a browser would then refuse it.
var contentTypes = map[string]string{
	".css":  "text/css; charset=utf-8",
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".json": "application/json",
	".svg":  "image/svg+xml",
	".wasm": "application/wasm",
}

func newFile(name string, data []byte) file {
	ext := path.Ext(name)
	return file{
		contentType: cmp.Or(contentTypes[ext], mime.TypeByExtension(ext), "application/octet-stream"),
		plain:       newBody(data),
	}
}

func newSite(page fs.FS, game Game, config pageConfig, rooms http.Handler) (*site, error) {
	s := &site{files: map[string]file{}, rooms: rooms}
	add := func(name string, data []byte) { s.files["/"+name] = newFile(name, data) }
	files, err := filesOf(page, game)
	if err != nil {
		return nil, err
	}
	for name, data := range files {
		add(name, data)
	}

	configJSON, err := json.Marshal(config)
	if err != nil {
		return nil, err
	}
	add("config.json", configJSON)

	unzipped, err := gunzip(game.GzippedWasm)
	if err != nil {
		return nil, fmt.Errorf("reading the wasm: %w", err)
	}
	wasm := newFile("game.wasm", unzipped)
	wasm.gzipped = newBody(game.GzippedWasm)
	s.files["/game.wasm"] = wasm
	if index, ok := s.files["/index.html"]; ok {
		s.files["/"] = index
	}
	return s, nil
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") || r.URL.Path == "/healthz" || r.URL.Path == "/readyz" {
		s.rooms.ServeHTTP(w, r)
		return
	}
	w.Header().Set("Content-Security-Policy", policy(r.Host))
	f, found := s.files[r.URL.Path]
	switch {
	case !found:
		http.NotFound(w, r)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "405 method not allowed", http.StatusMethodNotAllowed)
	default:
		f.serve(w, r)
	}
}

func (f file) serve(w http.ResponseWriter, r *http.Request) {
	header, b := w.Header(), f.plain
	if f.gzipped.data != nil {
		header.Set("Vary", "Accept-Encoding")
		// A progress bar counts unzipped bytes, which Content-Length does not.
		header.Set("X-Wasm-Size", strconv.Itoa(len(f.plain.data)))
		if acceptsGzip(r) {
			b = f.gzipped
			header.Set("Content-Encoding", "gzip")
			header.Set("Content-Length", strconv.Itoa(len(b.data))) // ServeContent leaves it out for an encoded body
		}
	}
	header.Set("Content-Type", f.contentType)
	header.Set("ETag", b.etag)
	// Names stay the same from build to build, so a browser must ask each time.
	header.Set("Cache-Control", "no-cache")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(b.data))
}

func acceptsGzip(r *http.Request) bool {
	for offer := range strings.SplitSeq(strings.Join(r.Header.Values("Accept-Encoding"), ","), ",") {
		if coding, params, _ := mime.ParseMediaType(offer); coding == "gzip" {
			weight, err := strconv.ParseFloat(cmp.Or(params["q"], "1"), 64)
			return err == nil && weight > 0
		}
	}
	return false
}

// policyHost is what a policy can name, which leaves out IPv6 addresses.
var policyHost = regexp.MustCompile(`^[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*(:[0-9]+)?$`)

func policy(host string) string {
	connect := "connect-src 'self'"
	if policyHost.MatchString(host) {
		connect += " ws://" + host // not every browser counts a WebSocket as 'self'
	}
	return "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self'; " +
		connect + "; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
}
