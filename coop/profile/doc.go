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
//
// # Trust
//
// A player can edit a profile on their own machine, and can turn its clock back or forth. The
// checksums find damage, and do not stop cheating. A loadout is its player's own claim. A key costs
// nothing to make, so a block stops a key and not a person.
//
// The secret key is stored in the clear. Packages fmt and slog show neither a [Secret] nor the one
// in a [Profile]. But fmt calls no method of an unexported field, so keep a Secret of your own in
// an exported one.
//
// # Writes
//
// A write leaves the outbox only when the store has judged it. A call of the store that fails is
// made again, after 50 ms at first and 2 s at most.
//
// A checkpoint writes the changes of [Profile.Save]. Flush, Export and Close each take one. One
// that fails stays overdue, and is tried again without waiting for another interval. A crash costs
// only the outbox and the changes since the last checkpoint. A section that a game does not use
// stores nothing.
//
// A write that gets an error has changed nothing:
//
//   - [ErrDuplicate]: the key was posted before.
//   - [ErrInsufficient]: a balance would go below zero.
//   - [ErrFull]: the entries or the ties are at their limit, or the outbox is full. The outbox
//     drops nothing, and takes writes again as it drains.
//   - [ErrCold], [ErrSuperseded]: the balances are not known, so nothing can be spent.
//   - [ErrInvalid], [ErrClosed]: the write breaks a limit, or came after Close.
//
// # When the store refuses a write
//
// A store refuses a write that the profile allowed if another writer has spent the same coins, or
// if a game's server disagrees. No part of the write takes effect, the profile is reloaded, and the
// game gets [Refused]. The whole write, earnings included, goes to [Profile.SetAside], where it
// outlives a restart and is exported with the rest.
//
// [Profile.Retry] posts it again, and an [Earn] among the further changes waives a cost. A Post
// with the same key takes its place. To make a refused tie again, call [Profile.SetTie].
//
// # Warm and cold
//
// [Open] returns a warm profile, even if the store had nothing. With [Options.Background] it
// returns a cold one as soon as it has the secret. A cold profile reads as empty, counts each read
// and raises [ColdRead]. It admits nobody, and takes only changes that add or raise, which it shows
// once it is warm. It sums saved counters as they come, so they leave the outbox free for rewards.
//
// # One writer
//
// A lease guards each profile, and every write carries the lease's fence. A second Open gets
// [ErrInUse] at once and changes nothing. A dead process's lease is free at once.
//
// [Options.TakeOver] supersedes a living writer on a store that both can reach, which a folder that
// another process has open never is. The old writer learns of it at its next call of the store. It
// keeps its writes, and asks for the lease until that is free. Meanwhile it spends nothing, and
// Admit goes by the blocks that it knew. Then it reloads the profile, and sends its writes under
// the new fence.
//
// The earnings, counts and ties of both writers are kept, and a key that both posted pays once. If
// both replace one entry, the later write wins.
//
// # Old and new builds
//
// Builds can take turns with one profile. Sections and entries that a build does not know stay byte
// for byte. So do the fields that a newer build added to a built-in entry, or to a struct of the
// [CBOR] codec.
//
// # A store of your own
//
// Implement the four methods of [Store] in the client as calls of your server, and open the profile
// with [Options.Secret], which the store never sees. Carry ErrInUse and ErrSuperseded back as such.
// On the server:
//
//  1. Have the caller prove the player's key, and allow only calls for that player.
//  2. Refuse what a client may not decide, such as earnings that no run backs, or a write with
//     Wipe. A [Verdict] may be any text. Accept edits of the section "coop.set-aside", in which a
//     client keeps what you refused. They earn nothing, and you judge a retry anew.
//  3. Pass the rest to kv.New over your database, or to bolt.OpenStore. Call Disconnect when a
//     player's connection is gone, which frees the lease.
//
// A store that does not use package kv judges a write with [Write.Check], [Move.Apply],
// [Edit.Apply] and [Crew.Apply]. Package profiletest has the contract, as CheckStore and CheckDB,
// and a store in memory whose calls can stall or fail before or after they take effect.
//
// # Limits
//
//   - A key, an item or any other name has up to 128 bytes of UTF-8, without control characters.
//   - A row has up to 64 items, and a balance is from 0 to 2⁶³ − 1.
//   - A profile has up to 100,000 entries of up to 256 KiB. A call that lists a section's names
//     looks at all of them.
//   - The outbox holds [Options.Outbox] writes. A checkpoint needs no room in it.
//   - A player has up to 1,000 ties and 32 invitations, and a crew's roster up to 100 players.
//   - An export has up to 64 MiB and 2,000,000 rows.
//   - The journal is never shortened. An open profile holds 22 to 43 bytes of memory for each row,
//     and at least 128 KiB.
//
// docs/reference/performance.md has the cost of a call and of opening.
package profile
