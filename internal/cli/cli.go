// Package cli is what the kit's commands share on top of kong: --help and --version,
// exit statuses, error reporting, and stopping on a signal.
//
// A command is a kong grammar with the method
//
//	Run(ctx context.Context, env cli.Env) error
//
// Wrong usage that kong's tags cannot express belongs in the grammar's Validate method.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
)

const (
	statusSuccess = 0
	statusFailure = 1
	statusUsage   = 2
)

// ErrReported is returned by a command that has already explained its failure.
// The exit status is 1 and nothing more is printed.
var ErrReported = errors.New("failure already reported")

// Env is where a command writes: results to Stdout, logs and errors to Stderr.
type Env struct {
	Stdout, Stderr io.Writer
}

// Main calls [Run] with the process's arguments and streams, and exits with its status.
// SIGINT or SIGTERM cancels the command's context, and a second one kills the process.
func Main(name, description string, grammar any, opts ...kong.Option) {
	env := Env{Stdout: os.Stdout, Stderr: os.Stderr}
	os.Exit(Run(untilSignal(), env, os.Args[1:], name, description, grammar, opts...))
}

func untilSignal() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		signal.Stop(signals) // first, so that the next signal kills however soon it comes
		cancel()
	}()
	return ctx
}

// Run parses args into grammar, runs the command they select and returns the exit status:
// 0 for success, 1 for failure and 2 for wrong usage. It never exits the process.
func Run(ctx context.Context, env Env, args []string, name, description string, grammar any, opts ...kong.Option) int {
	parser, err := kong.New(grammar, withHelpAndVersion(append([]kong.Option{
		kong.Name(name),
		kong.Description(description),
		kong.Writers(env.Stdout, env.Stderr),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(env),
	}, opts...))...)
	if err != nil {
		Report(env, name, err.Error())
		return statusFailure
	}

	command, err := parser.Parse(args)
	if errors.Is(err, errAnswered) {
		return statusSuccess
	}
	if err != nil {
		Report(env, name, fmt.Sprintf("%v\nRun \"%s --help\" for usage.", err, commandPath(name, err)))
		return statusUsage
	}

	switch err := command.Run(); {
	case err == nil:
		return statusSuccess
	case errors.Is(err, ErrReported):
	case errors.Is(err, context.Canceled) && ctx.Err() != nil:
		Report(env, name, "interrupted")
	default:
		Report(env, name, err.Error())
	}
	return statusFailure
}

// commandPath names the subcommand that parsing had reached, whose help is the useful one.
func commandPath(name string, err error) string {
	parseErr, ok := errors.AsType[*kong.ParseError](err)
	if !ok || parseErr.Context == nil {
		return name
	}
	words := []string{name}
	for _, step := range parseErr.Context.Path {
		if step.Command != nil && step.Command != step.Command.Parent.DefaultCmd {
			words = append(words, step.Command.Name)
		}
	}
	return strings.Join(words, " ")
}

// Report writes to standard error. It keeps a message's lines and indentation, since it may hold a stack trace.
func Report(env Env, name, message string) {
	lines := strings.Split(strings.ReplaceAll(message, "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	_, _ = fmt.Fprintf(env.Stderr, "%s: %s\n", name, strings.Join(lines, "\n")) // nowhere is left to report to
}
