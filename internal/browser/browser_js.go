package browser

import (
	"errors"
	"syscall/js"
)

// Listeners are event handlers that go together. A handler that waits freezes
// the page.
type Listeners []func()

// Add handles an event of a target until Release.
func (l *Listeners) Add(target js.Value, name string, handle func(event js.Value)) {
	callback := js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	target.Call("addEventListener", name, callback)
	*l = append(*l, func() {
		target.Call("removeEventListener", name, callback)
		callback.Release()
	})
}

// Release removes every handler.
func (l *Listeners) Release() {
	for _, remove := range *l {
		remove()
	}
	*l = nil
}

// Try turns what JavaScript throws into an error.
func Try(call func() js.Value) (result js.Value, err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = exception(thrown.Value)
		default:
			panic(thrown)
		}
	}()
	return call(), nil
}

func exception(thrown js.Value) error {
	return errors.New(js.Global().Call("String", thrown).String())
}

// Await waits for a promise, so no handler may call it.
func Await(promise js.Value) (result js.Value, err error) {
	settled := make(chan struct{})
	fulfilled := js.FuncOf(func(_ js.Value, args []js.Value) any {
		result = args[0]
		close(settled)
		return nil
	})
	defer fulfilled.Release()
	rejected := js.FuncOf(func(_ js.Value, args []js.Value) any {
		err = exception(args[0])
		close(settled)
		return nil
	})
	defer rejected.Release()
	promise.Call("then", fulfilled, rejected)
	<-settled
	return result, err
}

var uint8Array = js.Global().Get("Uint8Array")

// NewUint8Array copies data.
func NewUint8Array(data []byte) js.Value {
	array := uint8Array.New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// MessageBytes reads a message event of a socket or channel whose binaryType is
// "arraybuffer".
func MessageBytes(event js.Value) []byte {
	data := event.Get("data")
	if data.Type() == js.TypeString {
		return []byte(data.String())
	}
	array := uint8Array.New(data)
	message := make([]byte, array.Length())
	js.CopyBytesToGo(message, array)
	return message
}
