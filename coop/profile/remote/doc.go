// Package remote keeps a player's profile on a signalling server, natively and in a browser.
// [Open] is all that a game needs. docs/profiles.md is the guide.
//
// The connection proves the player's key, and reaches only that player's profile. The server keeps
// the ledger's rules and a crew's ranks, and believes the rest. [NewStore] is the bare store, for
// [profile.Import] or a program with no disk.
//
// # What Open may find
//
//   - If the server is away, slow or full, the profile is cold and StoreFailing carries [ErrAway].
//     It warms when the server is back.
//   - If another process, tab or device has the profile open, the error is [profile.ErrInUse]. That
//     writer's lease is free once its connection closes, or has been silent for 40 s.
//   - A server without --profiles gives [ErrNoProfiles].
//   - A server that refuses the origin, the sign-in or the key's proof gives a *signal.Error.
//
// # Offline
//
// A write goes to the local store before it is sent, and a change of Save does within a second.
// Unsent writes outlive Close and a crash, and land once in a later opening. Close then returns
// nil, and Stats.Spooled counts them. The outbox's limit holds across openings.
//
// Do not copy a folder with unsent writes: a row still counts once, but a saved counter may count
// twice. A folder does not remember its server, and sends its writes to the next one that it
// reaches.
//
// # The quota
//
// The default of 4 MiB a player is some 40,000 rows. A write that would pass the quota is set aside
// as [profile.OverLimit], in a further quarter of that size. Past that quarter it is kept only
// until Close.
//
// While the whole server is full, or the caller has added its share for the day, writes wait with
// kv.ErrNoRoom. A key that is new to the server then stays cold. It has no blocks, so unlike other
// cold profiles it admits guests.
//
// # Moving a local profile to the server
//
// The first Open that reaches the server moves the profile there, and removes the local copy. Until
// then Open returns the local profile, with Stats.HasSpool false. A profile that would not fit, or
// would set aside more than that quarter holds, gets [profile.ErrFull] and stays as it is. A local
// crew does not move. To go back, or to another server, export and import.
//
// If the server already has a profile of that key, the two are merged. The local one is new play if
// it was made without the server since the last move. Otherwise it is taken for a copy, as after an
// import.
//
//   - Each key of the ledger counts once. A row that would overdraw is set aside.
//   - Experience, runs and a quest's progress are added for new play. For a copy the higher stands,
//     so if two copies both played on, only the ledger has everything.
//   - Of a counter the higher stands. For new play the rest of the sum is set aside as
//     [profile.Conflicting].
//   - Of other built-in numbers, such as unlocks and lockouts, the higher stands.
//   - Friends and blocks are joined, and a block wins.
//   - Of any other entry that differs the server's stands. The local one is set aside as
//     Conflicting, for Retry or Discard.
//
// If the server already has all the rows of new play, it may come from a copy of a folder that was
// merged before. Its experience, runs and quests are then treated as a counter is.
package remote
