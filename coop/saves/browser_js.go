package saves

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/coopkit/coopkit/coop/profile/indexeddb"
	"github.com/coopkit/coopkit/coop/profile/kv"
)

// Browser returns a shelf that keeps so many saves in the page's IndexedDB, under a name such as
// the game's. It and the shelf's methods wait for the browser, so never call them in a js.Func.
//
// A page that is closing has no time to write, so give the client a short AutosaveInterval.
func Browser(ctx context.Context, name string, keep int) (*Shelf, error) {
	db, err := indexeddb.OpenDB(ctx, "coopkit-saves/"+name)
	if err != nil {
		return nil, fmt.Errorf("opening the saves %q: %w", name, err)
	}
	return newShelf(database{db}, keep), nil
}

// A save has two rows, so that a listing reads none of the large ones.
const nameRow, dataRow = "name/", "data/"

type database struct{ db kv.DB }

func (d database) list() (names []string, err error) {
	err = d.db.Transact(context.Background(), false, func(tx kv.Tx) error {
		names = nil
		return tx.Scan([]byte(nameRow), func(_, name []byte) error {
			names = append(names, string(name))
			return nil
		})
	})
	return names, err
}

func (d database) open(name string) (io.ReadCloser, error) {
	var data []byte
	err := d.db.Transact(context.Background(), false, func(tx kv.Tx) (err error) {
		data, err = tx.Get([]byte(dataRow + name))
		return err
	})
	if err == nil && data == nil {
		err = fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return io.NopCloser(bytes.NewReader(data)), err
}

func (d database) write(name string, data []byte) error {
	return d.db.Transact(context.Background(), true, func(tx kv.Tx) error {
		return errors.Join(tx.Put([]byte(nameRow+name), []byte(name)), tx.Put([]byte(dataRow+name), data))
	})
}

func (d database) remove(name string) error {
	return d.db.Transact(context.Background(), true, func(tx kv.Tx) error {
		return errors.Join(tx.Delete([]byte(nameRow+name)), tx.Delete([]byte(dataRow+name)))
	})
}
