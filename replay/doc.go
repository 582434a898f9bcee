// Package replay stores runs, and plays them again.
//
// A replay is a stream: a header, the setup or the snapshot that the recording
// began on, the confirmed steps with their hashes, snapshots to seek by, and any
// desync reports. A client writes one when its options ask. [Read] needs none of
// the game's code, and a [Player] simulates the run and checks every hash.
//
// A save is a replay of one snapshot, and any step of a replay is a save.
//
// docs/reference/formats.md has the format.
//
// # Recording
//
// The client writes the file in the background, a second at a time, so a crash costs up to two
// seconds. It gives up with RecordingFailed if the file fails or falls 128 MiB behind. That event
// outlasts its seat: once Leave is done, one more Update gives any error of the last write or of
// Close, and so does Debug().Err. A rematch calls Options.Record again, as does a program that
// rejoins after a crash.
//
// Each change of a player's held input costs its size and two bytes, so round an analog stick to as
// few values as the game needs. An hour of four of the demo's bots takes 1.25 MB:
//
//	go test -tags integration ./e2e -run '^$' -bench AnHour
//
// A late joiner's replay begins where it joined, and a resumed run's on its save; [Replay.First]
// says where. Where the recorder took a snapshot in place of steps, after a long absence or a
// resync, the replay jumps as the recorder did.
//
// # Playing
//
// A game that loads its matches gets the content by loading [Header.Settings]. A header may have
// the hash of the content's ".json" documents alone, and the replay then plays whatever other files
// lie beside them. A replay plays on a build with any size of int, and its hashes show whether that
// matters.
//
//   - [io.EOF] means that the replay has played to its end.
//   - [ErrCutOff] means that it has played as far as it goes, and was never closed.
//   - A [*MismatchError] means that the game's code has changed, or is not deterministic.
//   - [ErrNotReplay] and [ErrDamaged] mean that the file is something else, or has been changed.
//     The message gives the byte.
//   - [ErrFormat] means that a later release wrote it.
//   - [ErrGame], [ErrVersion] and [ErrContent] mean that Spec.Name, Spec.Version or the content's
//     hash differs. The message gives both values.
//
// # Untrusted files and memory
//
// Files may come from anyone. Their texts lose their control characters, and a [Player] returns a
// panic of the game's Load or Step as an error.
//
// [Read] refuses a file over [MaxSize]: unread if the reader can seek, and otherwise once it has
// read that much. It allocates 1.0 times the size of a file of steps, in chunks of any size, and
// 1.6 times that of a file of nothing but empty snapshots. From a reader that cannot seek those are
// 2.1 and 2.7. This measures them on files of 1 MiB:
//
//	go test ./replay -run ThreeTimes -v
//
// Desync reports can bring that to three times the file and 16 MiB, and a file whose reports need
// more is refused. A Player adds one unpacked snapshot, of at most 65 MiB.
package replay
