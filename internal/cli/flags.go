package cli

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/alecthomas/kong"
)

// errAnswered stops parsing after --help or --version, where kong would exit the process.
var errAnswered = errors.New("answered")

func withHelpAndVersion(opts []kong.Option) []kong.Option {
	var flags struct {
		Version versionFlag `help:"Show the version."`
	}
	return append(opts, kong.Help(printHelp), kong.Embed(&flags), kong.PostBuild(ignoreVersionVariable))
}

func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	return errAnswered
}

// ignoreVersionVariable exempts --version from kong.DefaultEnvars: deployments often set
// NAME_VERSION to a release number, which is no boolean.
func ignoreVersionVariable(parser *kong.Kong) error {
	for _, flag := range parser.Model.Flags {
		if flag.Name == "version" {
			flag.Envs, flag.Tag.Envs = nil, nil
		}
	}
	return nil
}

type versionFlag bool

// BeforeReset is kong's earliest hook, so --version needs no required argument.
func (versionFlag) BeforeReset(parser *kong.Kong) error {
	if _, err := fmt.Fprintln(parser.Stdout, parser.Model.Name, version()); err != nil {
		return err
	}
	return errAnswered
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
