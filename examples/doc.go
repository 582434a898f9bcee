// Package examples holds programs to read and to copy. examples/smallest/README.md walks through them.
// They are no part of the kit's API, and may change in any release.
//
//   - smallest is a whole online game in one file.
//   - dice is a turn-based game with commands and answers, and its tests on cooptest.
//   - colony is a base-builder for the browser, with a large world, blueprints and predicted events.
//   - server is a game's own web server, with the signalling server inside it.
//   - ebitengine is a game for the desktop and the browser, in a module of its own.
package examples
