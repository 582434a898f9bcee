// Command coopkit holds a game developer's tools.
//
//	coopkit new DIR         write a small game to start from
//	coopkit dev             play a game's players side by side, and rebuild on each save
//	coopkit build           write a game as a static site
//	coopkit hash PATH       print the hash of a JSON file, or of a folder of content
//	coopkit inspect FILE    describe a replay or a desync report
//	coopkit test-from FILE  write a Go test that plays one
//	coopkit vet PACKAGES    report code that can break a game's determinism
//
// test-from overwrites nothing: a second crash.replay becomes crash_2. If the folder has
// several games, name one with --rules game.Rules. The test uses the zero value of the
// rules and no content, and the command says when there is something to fill in.
package main

import "github.com/coopkit/coopkit/internal/cli"

const description = "Tools for making deterministic co-op games with coopkit."

type commands struct {
	New     newCommand     `cmd:"" help:"Write a small game to start from."`
	Dev     devCommand     `cmd:"" help:"In a game's folder: play its players side by side, and rebuild on each save."`
	Build   buildCommand   `cmd:"" help:"In a game's folder: write it as a static site."`
	Hash    hashCommand    `cmd:"" help:"Print the hash of a JSON file, or of a folder of content."`
	Inspect inspectCommand `cmd:"" help:"Describe a replay or a desync report."`
	Vet     vetCommand     `cmd:"" help:"Report code that can break a game's determinism."`

	TestFrom testFromCommand `cmd:"" help:"Write a Go test that plays a recording or a desync report."`
}

func main() {
	cli.Main("coopkit", description, &commands{})
}
