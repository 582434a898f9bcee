//go:build js && wasm

package main

import (
	"context"
	"sync"
	"syscall/js"

	"github.com/coopkit/coopkit/coop/saves"
	"github.com/coopkit/coopkit/internal/demo/player"
)

const keptSaves = 3

// saveStore keeps each save in two places. The shelf is for the menu. The tab's own copy is
// for a reload, since a page that goes has no time left to wait for its database.
type saveStore struct {
	page  js.Value
	shelf func() (*saves.Shelf, error)
}

func newSaveStore(page js.Value) saveStore {
	return saveStore{page, sync.OnceValues(func() (*saves.Shelf, error) {
		ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
		defer cancel()
		return saves.Browser(ctx, databaseName, keptSaves)
	})}
}

func (s saveStore) Put(save []byte) error {
	s.page.Call("onSave", toBytes(save))
	shelf, err := s.shelf()
	if err != nil {
		return err
	}
	return shelf.Put(save)
}

// recall gives the player the newest save. Without one that can be read, the menu has no Continue.
func (s saveStore) recall(p *player.Player) {
	if shelf, err := s.shelf(); err == nil {
		newest, _ := shelf.Newest()
		p.Remember(newest)
	}
}
