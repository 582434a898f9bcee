// Package content reads a game's data (heroes, enemies, levels) and hashes it, so that
// peers can tell before a run whether they hold the same.
//
// A [Set] is a collection of named documents, read by [FromFS], [FromBytes] or [FromValues].
// Each document is reduced to its canonical form (RFC 8785) and hashed with SHA-256. The game
// sees only that form, so equal hashes mean equal data, and how a file was typed or saved makes
// no difference: key order, white space, line ends, number spelling, a byte-order mark, UTF-16
// with one, comments and trailing commas. What has no single meaning, such as a duplicate key, is
// refused with an [*Error] that gives the file, the line and the cause.
//
// A document's name is its slash-separated path in Unicode NFC, without ".json". Methods that
// take a name also accept it with the suffix, or in another normal form.
//
// [FromFS] also reads the files beside the documents, such as maps and tables, in the form that
// [CanonicalFile] gives. It skips pictures, sounds and fonts. A file is named by its whole path,
// as in "maps/cave.tmj". Where a document has that name too, "./maps/cave.tmj" means the file.
//
// docs/reference/formats.md has the canonical forms, what is refused, and the limits.
//
// # Speed
//
// On two shared cores of an AMD EPYC with Go 1.26, an indented, commented document of 1 MiB is
// hashed in 17 ms (61 MB/s, 2.1 MB allocated), and one of 10 MiB in 201 ms (52 MB/s, 28 MB):
//
//	go test ./content -run '^$' -bench Hash
//
// Keys must be sorted, so one huge object is slower: five million shuffled keys in 63 MiB take
// about 16 s.
package content
