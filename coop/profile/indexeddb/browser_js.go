package indexeddb

import (
	"errors"
	"fmt"
	"syscall/js"

	"github.com/coopkit/coopkit/coop/profile"
)

var (
	errClosed   = errors.New("the connection to the database is closed")
	errInactive = errors.New("the browser ended the transaction early")
)

// try turns what JavaScript throws into an error.
func try(call func()) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = explain(thrown.Value)
		default:
			panic(thrown)
		}
	}()
	call()
	return nil
}

// causes are by the name of a DOMException.
var causes = map[string]error{
	"QuotaExceededError":       ErrQuota,
	"SecurityError":            ErrRefused,
	"VersionError":             profile.ErrNewer,
	"NotReadableError":         profile.ErrDamaged,
	"InvalidStateError":        errClosed,
	"TransactionInactiveError": errInactive,
}

func explain(exception js.Value) error {
	if exception.Type() != js.TypeObject {
		return errors.New("the browser gave the transaction up")
	}
	text := js.Global().Call("String", exception).String()
	if cause, ok := causes[exception.Get("name").String()]; ok {
		return fmt.Errorf("%w: %s", cause, text)
	}
	return fmt.Errorf("the browser's storage failed: %s", text)
}

// listen calls handle for some events of a target, until it says that one was the last. It
// runs within the event, and must not wait.
func listen(target js.Value, handle func(kind string, event js.Value) (last bool), kinds ...string) {
	var callback js.Func
	callback = js.FuncOf(func(_ js.Value, args []js.Value) any {
		if handle(args[0].Get("type").String(), args[0]) {
			for _, kind := range kinds {
				target.Set("on"+kind, js.Null())
			}
			callback.Release()
		}
		return nil
	})
	for _, kind := range kinds {
		target.Set("on"+kind, callback)
	}
}

// ask makes a request of the indexedDB object. Where site data is blocked even reading that
// can throw, which only Reflect.get turns into something that Go can catch.
func ask(method string, args ...any) (request js.Value, err error) {
	err = try(func() {
		if factory := js.Global().Get("Reflect").Call("get", js.Global(), "indexedDB"); factory.Truthy() {
			request = factory.Call(method, args...)
		}
	})
	if err == nil && request.IsUndefined() {
		err = fmt.Errorf("%w: it has no IndexedDB", ErrRefused)
	}
	return request, err
}

var uint8Array, arrayBuffer = js.Global().Get("Uint8Array"), js.Global().Get("ArrayBuffer")

func toJS(data []byte) js.Value {
	array := uint8Array.New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// toGo reads a value, or a key, which comes back as a buffer.
func toGo(stored js.Value) ([]byte, error) {
	if stored.InstanceOf(arrayBuffer) {
		stored = uint8Array.New(stored)
	}
	if !stored.InstanceOf(uint8Array) || stored.Length() == 0 {
		return nil, fmt.Errorf("%w: a row is not made of bytes", profile.ErrDamaged)
	}
	data := make([]byte, stored.Length())
	js.CopyBytesToGo(data, stored)
	return data, nil
}

// ignore handles a promise whose outcome changes nothing.
var ignore = js.FuncOf(func(js.Value, []js.Value) any { return nil })

// askToPersist asks the browser not to evict the site's data. It does not wait, since Firefox
// asks the player, and the store works whatever the answer.
func askToPersist() {
	_ = try(func() {
		storage := js.Global().Get("Reflect").Call("get", js.Global().Get("navigator"), "storage")
		// A page that came by plain HTTP has no storage manager, and a worker's cannot ask.
		if storage.Truthy() && storage.Get("persist").Type() == js.TypeFunction {
			storage.Call("persist").Call("catch", ignore)
		}
	})
}
