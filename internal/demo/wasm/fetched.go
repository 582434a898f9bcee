//go:build js && wasm

package main

import (
	"syscall/js"
	"time"

	"github.com/coopkit/coopkit/content"
)

// fetchedFiles is the page's cache of what hosts have sent: see js/fetched.js.
type fetchedFiles struct{ page js.Value }

func (f fetchedFiles) Put(key content.Hash, entry []byte) {
	f.page.Call("keepFile", key.String(), toBytes(entry))
}

// Get runs on a goroutine of its own, so it may wait for the browser.
func (f fetchedFiles) Get(key content.Hash) []byte {
	found := make(chan []byte, 1)
	var answer js.Func
	answer = command(func(args []js.Value) {
		defer answer.Release()
		found <- fromBytes(args[0])
	})
	f.page.Call("recallFile", key.String()).Call("then", answer)
	select {
	case entry := <-found:
		return entry
	case <-time.After(storeTimeout):
		return nil
	}
}
