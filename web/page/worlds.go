//go:build !coopkit_dev

package page

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/replay"
)

// A world has two rows, so that a listing reads none of the large ones.
const worldRow, saveRow = "world/", "save/"

func row(kind string, id worldID) []byte { return []byte(kind + id.String()) }

var (
	errNoStorage = errors.New("the browser's storage cannot be opened")
	errGone      = errors.New("another tab has played it on, or deleted it")
)

// worlds keeps a save of each unfinished game that the player has been in, as host or as guest.
// So a visit to a friend's world replaces none of its own. All methods but listed wait for the browser.
type worlds struct {
	open   func() (kv.DB, error)
	now    func() time.Time
	random func() uint64
	list   atomic.Pointer[[]world]
	// own is the last that this tab has stored. Only Put has it.
	own world

	mu sync.Mutex
	db kv.DB
}

// listed returns the worlds as of the last use, the newest first.
func (w *worlds) listed() []world {
	if list := w.list.Load(); list != nil {
		return *list
	}
	return nil
}

// change gives edit all the worlds, which other tabs may have changed, and lists those that it returns.
func (w *worlds) change(edit func(kv.Tx, []world) ([]world, error)) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.db == nil {
		if w.db, err = w.open(); err != nil {
			return fmt.Errorf("%w: %w", errNoStorage, err)
		}
	}
	var list []world
	err = w.db.Transact(context.Background(), true, func(tx kv.Tx) (err error) {
		list, err = readWorlds(tx)
		if err == nil {
			list, err = edit(tx, list)
		}
		return err
	})
	if err != nil {
		// After the site's data has been cleared, only a new connection works.
		err, w.db = errors.Join(err, w.db.Close()), nil
		return err
	}
	w.list.Store(&list)
	return nil
}

func readWorlds(tx kv.Tx) (list []world, err error) {
	err = tx.Scan([]byte(worldRow), func(key, value []byte) error {
		var found world
		if err := cbor.Unmarshal(value, &found); err != nil {
			return fmt.Errorf("the row %q is damaged: %w", key, err)
		}
		list = append(list, found)
		return nil
	})
	sort.SliceStable(list, func(i, j int) bool { return list[i].SavedAt > list[j].SavedAt })
	return list, err
}

func removeWorlds(tx kv.Tx, list []world, goes func(world) bool) (_ []world, err error) {
	for _, old := range list {
		if goes(old) {
			err = errors.Join(err, tx.Delete(row(worldRow, old.ID)), tx.Delete(row(saveRow, old.ID)))
		}
	}
	return slices.DeleteFunc(list, goes), err
}

// Put replaces the save that this one goes on from. A run that has ended leaves none.
func (w *worlds) Put(data []byte) error {
	save, err := replay.Read(bytes.NewReader(data))
	if err != nil {
		return err
	}
	latest := describe(save)
	latest.ID, latest.SavedAt = w.own.ID, w.now().UnixMilli()
	replaced := func(old world) bool { return old.ID == latest.ID }
	if latest.Run != w.own.Run {
		latest.ID = worldID(max(1, w.random()))
		replaced = func(old world) bool { return old.isContinuedBy(save) }
	}
	summary, err := cbor.Marshal(latest)
	if err != nil {
		return err
	}
	err = w.change(func(tx kv.Tx, list []world) ([]world, error) {
		list, err := removeWorlds(tx, list, replaced)
		if err != nil || save.Ended {
			return list, err
		}
		err = errors.Join(tx.Put(row(worldRow, latest.ID), summary), tx.Put(row(saveRow, latest.ID), data))
		return append([]world{latest}, list...), err
	})
	if err == nil {
		w.own = latest
	}
	return err
}

func (w *worlds) refresh() error {
	return w.change(func(_ kv.Tx, list []world) ([]world, error) { return list, nil })
}

func (w *worlds) forget(id worldID) error {
	return w.change(func(tx kv.Tx, list []world) ([]world, error) {
		return removeWorlds(tx, list, func(old world) bool { return old.ID == id })
	})
}

// read returns no save for a new game, and where nothing can be stored: each autosave then says why.
func (w *worlds) read(c choice) (id worldID, _ *replay.Replay, _ error) {
	var data []byte
	err := w.change(func(tx kv.Tx, list []world) (_ []world, err error) {
		id = c.among(list)
		data, err = tx.Get(row(saveRow, id))
		data = bytes.Clone(data)
		return list, err
	})
	switch {
	case c == choice{made: true} || errors.Is(err, errNoStorage):
		return 0, nil, nil
	case err != nil || id == 0:
		return 0, nil, err
	case data == nil:
		return 0, nil, errGone
	}
	save, err := replay.Read(bytes.NewReader(data))
	return id, save, err
}
