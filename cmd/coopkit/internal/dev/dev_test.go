package dev

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

func TestOnlyLocalhostIsAnswered(t *testing.T) {
	s := &site{builds: &builder{}}
	for host, want := range map[string]int{"localhost:8080": http.StatusOK, "[::1]:8080": http.StatusOK, "rebound.example:8080": http.StatusForbidden} {
		answer := httptest.NewRecorder()
		s.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "http://"+host+"/status.json", nil))
		assert.Equal(t, want, answer.Code, host)
	}
}

func TestWhichSavesCauseABuild(t *testing.T) {
	for name, builds := range map[string]bool{
		"rules.go": true, "go.mod": true, "content/maps/a.json": true, "world/page/x.go": true,
		"rules_test.go": false, ".rules.go.swp": false, "rules.go~": false, ".git/index": false, "page/style.css": false, "dist/index.html": false,
	} {
		before := fingerprint(fstest.MapFS{"main.go": {}})
		assert.Equal(t, builds, before != fingerprint(fstest.MapFS{"main.go": {}, name: {}}), name)
	}
}
