package server

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
)

// allowsOrigin lets in a request with no origin, which is no web page's.
func (o *Options) allowsOrigin(r *http.Request) bool {
	origin := strings.ToLower(r.Header.Get("Origin"))
	return origin == "" || len(o.Origins) == 0 || slices.ContainsFunc(o.Origins, func(pattern string) bool {
		matches, _ := path.Match(strings.ToLower(pattern), origin) // checkOrigin has seen the pattern
		return matches || strings.EqualFold(pattern, origin)       // an IPv6 host's brackets are no pattern
	})
}

func checkOrigin(pattern string) error {
	scheme, host, _ := strings.Cut(pattern, "://")
	isOrigin := scheme != "" && host != "" && !strings.Contains(host, "/")
	if _, err := path.Match(pattern, ""); err != nil || !isOrigin {
		return fmt.Errorf("an origin is such as https://game.example or https://*.example.com:8443, not %q", pattern)
	}
	return nil
}
