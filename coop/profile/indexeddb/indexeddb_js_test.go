package indexeddb

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"runtime"
	"strings"
	"syscall/js"
	"testing"
	"time"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/internal/wire"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/testing/profiletest"
)

func is(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got the error %v, want %v", got, want)
	}
}

// run runs the body of an async function of the page, in which name is a profile's database.
func run(t *testing.T, name, script string) string {
	t.Helper()
	answer := make(chan js.Value, 1)
	settled := js.FuncOf(func(_ js.Value, args []js.Value) any { answer <- args[0]; return nil })
	defer settled.Release()
	js.Global().Call("eval", "(async name => {"+script+"})").Invoke(namePrefix+name).Call("then", settled, settled)
	result := <-answer
	if result.InstanceOf(js.Global().Get("Error")) {
		t.Fatal(script, explain(result))
	}
	return result.String()
}

// stub runs a script, and undoes what it replaces once the test is over.
func stub(t *testing.T, script string) {
	run(t, "", script)
	t.Cleanup(func() { run(t, "", "restore()") })
}

func newDB(t *testing.T, name string) *db {
	d, err := openDB(t.Context(), namePrefix+name)
	is(t, err, nil)
	t.Cleanup(func() { is(t, d.Close(), nil) })
	return d
}

// newProfile returns the name of one that has a coin.
func newProfile(t *testing.T) string {
	name := rand.Text()
	p, err := Open(t.Context(), name, profile.Options{})
	is(t, err, nil)
	_, err = p.Post("first", profile.Earn("coins", 1))
	is(t, errors.Join(err, p.Close()), nil)
	return name
}

func TestTheStoreKeepsTheContract(t *testing.T) {
	for way, script := range map[string]string{"with Web Locks": "", "without": `replace(Navigator.prototype, "locks", {value: undefined})`} {
		t.Run(way, func(t *testing.T) {
			stub(t, script)
			profiletest.CheckDB(t, newDB(t, rand.Text()))

			var name string
			open := func(t *testing.T) profile.Store {
				store, err := OpenStore(t.Context(), name)
				is(t, err, nil)
				t.Cleanup(func() { is(t, store.Close(), nil) })
				return store
			}
			profiletest.CheckStore(t, profiletest.Subject{
				New: func(t *testing.T) profile.Store {
					name = rand.Text()
					return open(t)
				},
				Restart: func(t *testing.T, store profile.Store) profile.Store {
					is(t, store.(io.Closer).Close(), nil)
					return open(t)
				},
			})
		})
	}
}

// A page may close at any time, and cannot flush then.
func TestASavedChangeIsWrittenSoonWithoutAFlush(t *testing.T) {
	p, err := Open(t.Context(), rand.Text(), profile.Options{})
	is(t, err, nil)
	defer func() { is(t, p.Close(), nil) }()
	is(t, p.Save(profile.Count("steps", 1)), nil)
	for began := time.Now(); p.Stats().Settled == 0; time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > 10*time.Second {
			t.Fatal("the change is not written")
		}
	}
}

func TestEveryWriteIsStrict(t *testing.T) {
	stub(t, `const begin = IDBDatabase.prototype.transaction;
		window.seen = new Set();
		replace(IDBDatabase.prototype, "transaction", {value(...args) {
			const tx = begin.apply(this, args);
			if (tx.mode === "readwrite") seen.add(tx.durability);
			return tx;
		}})`)
	newProfile(t)
	if seen := run(t, "", "return [...seen].join()"); seen != "strict" {
		t.Fatal(seen)
	}
}

func TestADamagedOrNewerDatabaseIsLeftAsItIs(t *testing.T) {
	const secret = `bytes("secret")`
	for what, c := range map[string]struct {
		script string
		want   error
	}{
		"a newer layout":   {`(await wait(indexedDB.open(name, 2))).close()`, profile.ErrNewer},
		"a newer format":   {`await change(name, rows => rows.put(new Uint8Array(NEWER), bytes("format")))`, profile.ErrNewer},
		"no object store":  {`await wait(indexedDB.deleteDatabase(name)); (await wait(indexedDB.open(name))).close()`, profile.ErrDamaged},
		"another's rows":   {`await change(name, rows => { rows.clear(); rows.put({}, "theirs") })`, profile.ErrDamaged},
		"a bent row":       {`await change(name, rows => rows.put(bytes("not a secret"), ` + secret + `))`, profile.ErrDamaged},
		"a row of text":    {`await change(name, rows => rows.put("text", ` + secret + `))`, profile.ErrDamaged},
		"a row of nothing": {`await change(name, rows => rows.put(undefined, ` + secret + `))`, profile.ErrDamaged},
		"a lost secret":    {`await change(name, rows => rows.delete(` + secret + `))`, profile.ErrDamaged},
	} {
		t.Run(what, func(t *testing.T) {
			name := newProfile(t)
			format := []byte{wire.Format + 1}
			format = binary.BigEndian.AppendUint32(format, crc32.ChecksumIEEE(append([]byte("format"), format...)))
			run(t, name, strings.Replace(c.script, "NEWER", strings.ReplaceAll(fmt.Sprint(format), " ", ","), 1))
			before := run(t, name, "return dump(name)")
			_, err := Open(t.Context(), name, profile.Options{})
			is(t, err, c.want)
			if after := run(t, name, "return dump(name)"); after != before {
				t.Fatalf("it was %s, and is %s", before, after)
			}
		})
	}
}

func TestADatabaseThatTheBrowserThrewAwayIsToldOnce(t *testing.T) {
	name := rand.Text()
	stub(t, `replace(IDBVersionChangeEvent.prototype, "dataLoss", {value: "total"})`)
	_, err := OpenStore(t.Context(), name)
	is(t, err, profile.ErrDamaged)
	newDB(t, name)
}

func TestARefusalIsTold(t *testing.T) {
	for what, property := range map[string]string{
		"there is none":   `{value: undefined}`,
		"it is forbidden": `{get() { throw new DOMException("no", "SecurityError") }}`,
		"it does not open": `{value: {open() {
			const request = {error: new DOMException("The user denied permission.", "UnknownError")};
			setTimeout(() => request.onerror(new Event("error")));
			return request;
		}}}`,
	} {
		t.Run(what, func(t *testing.T) {
			stub(t, `replace(window, "indexedDB", `+property+`)`)
			_, err := Open(t.Context(), "refused", profile.Options{})
			is(t, err, ErrRefused)
		})
	}
}

func TestAnOpeningThatIsHeldUpEndsWithItsContext(t *testing.T) {
	name := newProfile(t)
	run(t, name, `window.holder = await wait(indexedDB.open(name)); indexedDB.deleteDatabase(name)`)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := Open(ctx, name, profile.Options{})
	is(t, err, context.DeadlineExceeded)
	// The deletion would wait for ever on a connection that came too late and stayed.
	run(t, name, `holder.close(); await wait(indexedDB.deleteDatabase(name))`)
}

func put(keys ...string) func(kv.Tx) error {
	return func(tx kv.Tx) (err error) {
		for _, key := range keys {
			err = errors.Join(err, tx.Put([]byte(key), []byte{1}))
		}
		return err
	}
}

func count(t *testing.T, d *db, prefix string) (rows int) {
	t.Helper()
	is(t, d.Transact(t.Context(), false, func(tx kv.Tx) error {
		return tx.Scan([]byte(prefix), func(_, _ []byte) error { rows++; return nil })
	}), nil)
	return rows
}

func TestWritesAreAllOrNone(t *testing.T) {
	d := newDB(t, rand.Text())
	stub(t, `const put = IDBObjectStore.prototype.put;
		let left = 2;
		replace(IDBObjectStore.prototype, "put", {value(...args) {
			if (left-- === 0) throw new DOMException("full", "QuotaExceededError");
			return put.apply(this, args);
		}})`)
	is(t, d.Transact(t.Context(), true, put("a", "b", "c")), ErrQuota)
	if rows := count(t, d, ""); rows != 0 {
		t.Fatal(rows, "rows")
	}
}

func TestAWriteThatFailsAfterItWasTakenUndoesTheRest(t *testing.T) {
	d := newDB(t, rand.Text())
	stub(t, `replace(IDBObjectStore.prototype, "put", {value: IDBObjectStore.prototype.add})`)
	err := d.Transact(t.Context(), true, put("a", "b", "a"))
	if rows := count(t, d, ""); rows != 0 || !strings.Contains(fmt.Sprint(err), "ConstraintError") {
		t.Fatal(rows, "rows after", err)
	}
}

func TestATransactionThatTheBrowserEndsIsRunAgain(t *testing.T) {
	d, runs := newDB(t, rand.Text()), 0
	is(t, d.Transact(t.Context(), true, func(tx kv.Tx) error {
		if runs++; runs == 1 {
			time.Sleep(20 * time.Millisecond)
		}
		return put("a", "b")(tx)
	}), nil)
	if rows := count(t, d, ""); rows != 2 || runs != 2 {
		t.Fatal(rows, "rows after", runs, "runs")
	}
}

func TestAScanCrossesPages(t *testing.T) {
	d, keys := newDB(t, rand.Text()), []string{"j", "l"}
	for i := range 2 * page {
		keys = append(keys, fmt.Sprint("k", i))
	}
	is(t, d.Transact(t.Context(), true, put(keys...)), nil)
	if some, all := count(t, d, "k"), count(t, d, ""); some != 2*page || all != len(keys) {
		t.Fatal(some, "of", all)
	}
}

func TestALostConnectionIsMadeAgainOnlyToTheSameDatabase(t *testing.T) {
	name := rand.Text()
	d := newDB(t, name)
	d.conn.Call("close")
	is(t, d.Transact(t.Context(), true, put("a")), nil)

	run(t, name, `await wait(indexedDB.deleteDatabase(name))`)
	is(t, d.Transact(t.Context(), true, put("b")), errDeleted)
	run(t, name, `(await wait(indexedDB.open(name, 2))).close()`)
	is(t, d.Transact(t.Context(), true, put("c")), profile.ErrNewer)
	is(t, d.Close(), nil)
	is(t, d.Transact(t.Context(), true, put("d")), errClosed)
}

func TestAClosedProfileLeavesNothingInGo(t *testing.T) {
	live := func() string {
		time.Sleep(20 * time.Millisecond) // for the last events of transactions that only read
		runtime.GC()
		runtime.GC()
		time.Sleep(time.Millisecond)
		return run(t, "", `return String(go._values.filter(v => typeof v === "function" && v.length === 0 && /_pendingEvent/.test(v)).length)`)
	}
	before := live()
	for range 3 {
		newProfile(t)
	}
	if after := live(); after != before {
		t.Fatal(before, "callbacks became", after)
	}
	if newDB(t, rand.Text()); live() == before {
		t.Fatal("the count misses the callback of an open database")
	}
}
