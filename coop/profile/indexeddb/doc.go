// Package indexeddb keeps profiles in a browser's IndexedDB. It builds for js/wasm alone, and
// needs no set-up: the database and the player's key are made on first use.
//
// All that waits for the store waits for the browser, so it must run on a goroutine of its
// own, and never in a js.Func: opening, and a profile's Flush, Warm and Close.
//
// # Durability
//
// A profile belongs to the page's origin, port included, and every script there can read its
// secret. Each write is a transaction of strict durability. A page cannot flush as it closes, so a
// reload costs the changes since the last checkpoint.
//
// Opening a store calls navigator.storage.persist(), which asks the browser never to evict the
// site's data, and does not wait for the answer. Firefox asks the player, and other browsers decide
// for themselves. A page that came by plain HTTP from another machine cannot ask. Without the
// grant, Safari erases the data of a site that the player has not used for seven days. Clearing the
// site's data deletes the profile in any case.
//
// A database that is deleted under an open profile is not made again, and the profile's writes
// wait.
//
// # Errors
//
//   - profile.ErrInUse: another tab has the profile open. Options.TakeOver works across tabs.
//   - profile.ErrNewer, profile.ErrDamaged: as in package bolt, but a row is checked only when it
//     is read. Nothing is written. Chromium throws a corrupt database away by itself, which one
//     opening reports.
//   - ErrRefused: the browser has no IndexedDB, or blocks the site's data.
//   - ErrQuota: the site's share of the disk is full. An open profile's writes wait, and
//     StoreFailing carries this error.
//
// # The lease
//
// The lease is a Web Lock. A page that came by plain HTTP from another machine has none, and holds
// a connection to an empty database in its place. The browser frees either as the tab closes or
// reloads, and neither needs a busy or hidden tab to answer. Over plain HTTP a third tab may wait 3
// s for its ErrInUse.
package indexeddb
