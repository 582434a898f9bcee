package coop

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall/js"
	"time"
)

// workerTicker ticks on the messages of a Web Worker, whose timers a hidden tab
// does not slow. Until the worker speaks, or if it cannot, the page's own timer
// ticks instead.
type workerTicker struct {
	systemClock
	options WorkerOptions
	// told says that a seat has had no worker. Each asks anew, since the script's server may be back.
	told atomic.Bool
}

func newSystemTicker(options WorkerOptions) Ticker {
	return &workerTicker{systemClock: systemClock{time.Now()}, options: options}
}

// workerSilence is how long the ticker trusts a worker that has stopped posting.
const workerSilence = 100 * time.Millisecond

func (t *workerTicker) Start(tick func()) (stop func()) {
	stopped := make(chan struct{})
	go t.run(tick, stopped)
	return sync.OnceFunc(func() { close(stopped) })
}

func (t *workerTicker) run(tick func(), stopped <-chan struct{}) {
	w := &worker{posted: make(chan struct{}, 1), failed: make(chan error, 1)}
	defer w.stop()
	w.start(t.options.URL)
	timer := newPageTimer()
	defer timer.stop()
	timer.reset(tickInterval)
	for {
		select {
		case <-w.posted:
			tick()
			w.answer()
			timer.reset(workerSilence)
		case <-timer.fired:
			tick()
			timer.reset(tickInterval)
		case err := <-w.failed:
			w.stop()
			t.fallBack(err)
		case <-stopped:
			return
		}
	}
}

func (t *workerTicker) fallBack(cause error) {
	if t.told.Swap(true) {
		return
	}
	err := fmt.Errorf("coop: ticking without a Web Worker, so this tab holds up the run while hidden: %w", cause)
	if t.options.OnFallback == nil {
		js.Global().Get("console").Call("warn", err.Error())
		return
	}
	t.options.OnFallback(err)
}

// pageTimer fires in a task of the page's event loop, so a tick waits its turn behind the
// messages that came before it. A [time.Timer] fires within any callback into Go. On a busy
// page it would tick after every message, and the rest would wait longer and longer.
type pageTimer struct {
	fired    chan struct{}
	callback js.Func
	id       js.Value
}

func newPageTimer() *pageTimer {
	t := &pageTimer{fired: make(chan struct{}, 1)}
	t.callback = js.FuncOf(func(js.Value, []js.Value) any {
		notify(t.fired)
		return nil
	})
	return t
}

func (t *pageTimer) reset(d time.Duration) {
	js.Global().Call("clearTimeout", t.id)
	t.id = js.Global().Call("setTimeout", t.callback, d.Milliseconds())
}

func (t *pageTimer) stop() {
	js.Global().Call("clearTimeout", t.id)
	t.callback.Release()
}

func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// worker runs [WorkerScript].
type worker struct {
	posted chan struct{}
	failed chan error
	handle js.Value
	undo   []func()
}

var errWorker = errors.New("the page's policy forbids it, or its script did not load")

func (w *worker) start(url string) {
	defer func() {
		if thrown := recover(); thrown != nil {
			w.fail(fmt.Errorf("%v", thrown))
		}
	}()
	global := js.Global()
	if url == "" {
		blob := global.Get("Blob").New([]any{workerScript}, map[string]any{"type": "text/javascript"})
		url = global.Get("URL").Call("createObjectURL", blob).String()
		w.undo = append(w.undo, func() { global.Get("URL").Call("revokeObjectURL", url) })
	}
	w.handle = global.Get("Worker").New(url)
	w.undo = append(w.undo,
		func() { w.handle.Call("terminate") },
		// A worker that is forbidden does not throw: it fires this.
		listen(w.handle, "error", func() { w.fail(errWorker) }),
		listen(w.handle, "message", func() { notify(w.posted) }),
	)
}

func (w *worker) fail(err error) {
	select {
	case w.failed <- err:
	default:
	}
}

func (w *worker) answer() { w.handle.Call("postMessage", 0) }

func (w *worker) stop() {
	for _, undo := range w.undo {
		undo()
	}
	w.undo = nil
}

// onPageExit calls leave as the page closes or navigates away. It runs within
// the event, since a page gets no later turn to say goodbye in.
func onPageExit(leave func()) (stop func()) {
	if !js.Global().Get("addEventListener").Truthy() {
		return func() {}
	}
	return listen(js.Global(), "pagehide", leave)
}

func listen(target js.Value, event string, handle func()) (stop func()) {
	callback := js.FuncOf(func(js.Value, []js.Value) any {
		handle()
		return nil
	})
	target.Call("addEventListener", event, callback)
	return func() {
		target.Call("removeEventListener", event, callback)
		callback.Release()
	}
}
