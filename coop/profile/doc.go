// Package profile keeps what a player earns between runs: a ledger of coins and items,
// sections of state, lockouts, friends, blocks and a crew.
//
// A [Profile] answers from memory, so a game may ask it in mid-frame. Writes wait in an
// outbox, which one goroutine drains into a [Store]. Never read a profile inside a game's
// Step: what a run needs of it enters as loadout bytes.
//
// A game needs [Profile], [Options], the functions that return a [Change], [Section], and
// [Import]. [Store], [Keeper], [Spool], [Lease], [Snapshot], [Write] and [Merge], with the types
// inside them, are for the author of a store.
//
// This package links no storage. Package bolt keeps a profile in a folder, and package remote
// on a signalling server. Package kv makes a store of any transactional key-value database.
// With any of them the player says what was earned; a game that minds implements [Store] on
// its own server.
package profile
