//go:build !coopkit_dev

package page

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

// world describes the last save of a run.
type world struct {
	Run     coop.RunID `cbor:"1,keyasint"`
	Step    rules.Step `cbor:"2,keyasint"`
	Version string     `cbor:"3,keyasint"`
	Names   []string   `cbor:"4,keyasint"`
	// SavedAt is in Unix milliseconds.
	SavedAt int64 `cbor:"5,keyasint"`
}

// A world has two rows, so that a listing reads none of the large ones.
const worldRow, saveRow = "world/", "save/"

func row(kind string, run coop.RunID) []byte { return []byte(kind + run.String()) }

// label has the names that others have typed, so show it as text.
func (w world) label(formatTime func(unixMilli int64) string) string {
	names := slices.DeleteFunc(slices.Clone(w.Names), func(name string) bool { return name == "" })
	return formatTime(w.SavedAt) + ": " + strings.Join(names, ", ")
}

// worlds keeps a save of each unfinished game that the player has been in, as host or as guest.
// So a visit to a friend's world replaces none of its own. All methods but listed wait for the browser.
type worlds struct {
	// db is asked at each use, and opens the database at the first.
	db  func() (kv.DB, error)
	now func() time.Time

	mu   sync.Mutex
	list []world
}

// listed returns the worlds as of the last use, the newest first.
func (w *worlds) listed() []world {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.list
}

// change gives edit all the worlds, which other tabs may have changed, and lists those that it returns.
func (w *worlds) change(edit func(kv.Tx, []world) ([]world, error)) error {
	db, err := w.db()
	if err != nil {
		return err
	}
	var list []world
	err = db.Transact(context.Background(), true, func(tx kv.Tx) (err error) {
		list, err = readWorlds(tx)
		if err == nil {
			list, err = edit(tx, list)
		}
		return err
	})
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.list = list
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
			err = errors.Join(err, tx.Delete(row(worldRow, old.Run)), tx.Delete(row(saveRow, old.Run)))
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
	h := save.Header
	latest := world{Run: h.Run, Step: save.Last, Version: h.Version, Names: h.Names, SavedAt: w.now().UnixMilli()}
	summary, err := cbor.Marshal(latest)
	if err != nil {
		return err
	}
	// A friend may have resumed an earlier save than ours, and a new version may have upgraded it badly.
	replaced := func(old world) bool {
		continued := old.Run == h.Resumed.Run && old.Step <= h.Resumed.Step && old.Version == h.Version
		return continued || old.Run == h.Run
	}
	return w.change(func(tx kv.Tx, list []world) ([]world, error) {
		list, err := removeWorlds(tx, list, replaced)
		if err != nil || save.Ended {
			return list, err
		}
		return append([]world{latest}, list...), errors.Join(tx.Put(row(worldRow, h.Run), summary), tx.Put(row(saveRow, h.Run), data))
	})
}

func (w *worlds) refresh() error {
	return w.change(func(_ kv.Tx, list []world) ([]world, error) { return list, nil })
}

func (w *worlds) forget(run coop.RunID) error {
	return w.change(func(tx kv.Tx, list []world) ([]world, error) {
		return removeWorlds(tx, list, func(old world) bool { return old.Run == run })
	})
}

// choice is the world that the player's next room opens on. The zero value is the newest.
type choice struct {
	made bool
	// run is zero for a new game.
	run coop.RunID
}

// among takes a list with the newest first.
func (c choice) among(list []world) coop.RunID {
	if c.made || len(list) == 0 {
		return c.run
	}
	return list[0].Run
}

// read returns nil for a new game, and where nothing can be stored: each save then says why.
func (w *worlds) read(c choice) (*replay.Replay, error) {
	if _, err := w.db(); err != nil {
		return nil, nil //nolint:nilerr // the game can still be played
	}
	var data []byte
	err := w.change(func(tx kv.Tx, list []world) (_ []world, err error) {
		data, err = tx.Get(row(saveRow, c.among(list)))
		data = bytes.Clone(data)
		return list, err
	})
	switch {
	case c.made && c.run == 0:
		return nil, nil // whatever is wrong with the old worlds
	case err != nil || data == nil:
		return nil, err
	}
	return replay.Read(bytes.NewReader(data))
}
