package demo_test

import (
	"testing"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/testing/cooptest"
)

func TestTheDemoStaysInSync(t *testing.T) {
	cooptest.SyncTest(t, demo.Rules{}, cooptest.SyncOptions{Content: coop.ContentFS(demo.Files()), Players: 3, Seeds: 1})
}
