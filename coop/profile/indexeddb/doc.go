// Package indexeddb keeps profiles in a browser's IndexedDB. It builds for js/wasm alone, and
// needs no set-up: the database and the player's key are made on first use.
//
// All that waits for the store waits for the browser, so it must run on a goroutine of its
// own, and never in a js.Func: opening, and a profile's Flush, Warm and Close.
package indexeddb
