package cli_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/internal/cli"
)

type greet struct {
	Name string `arg:""`
	err  error
}

func (g greet) Validate() error {
	if g.Name == "nobody" {
		return errors.New("name somebody")
	}
	return nil
}

func (g greet) Run(ctx context.Context, env cli.Env) error {
	if err := errors.Join(ctx.Err(), g.err); err != nil {
		return err
	}
	_, err := fmt.Fprintln(env.Stdout, "hello", g.Name)
	return err
}

type result struct {
	status         int
	stdout, stderr string
}

func run(ctx context.Context, failure error, args string, opts ...kong.Option) result {
	grammar := struct {
		Greet greet `cmd:""`
	}{greet{err: failure}}
	var stdout, stderr strings.Builder
	env := cli.Env{Stdout: &stdout, Stderr: &stderr}
	status := cli.Run(ctx, env, strings.Fields(args), "tool", "Greets people.", &grammar, opts...)
	return result{status, stdout.String(), stderr.String()}
}

func TestRun(t *testing.T) {
	tests := []struct {
		name, args string
		failure    error
		want       result
	}{
		{"success", "greet Ada", nil, result{0, "hello Ada\n", ""}},
		{"failure", "greet Ada", errors.New("no\x1b[2J\n\tstack"), result{1, "", "tool: no\\x1b[2J\n    stack\n"}},
		{"reported failure", "greet Ada", fmt.Errorf("greet: %w", cli.ErrReported), result{1, "", ""}},
		{"unknown flag", "--loud", nil, result{2, "", "tool: unknown flag --loud\nRun \"tool --help\" for usage.\n"}},
		{"missing argument", "greet", nil, result{2, "", "tool: expected \"<name>\"\nRun \"tool greet --help\" for usage.\n"}},
		{"refused argument", "greet nobody", nil, result{2, "", "tool: greet: name somebody\nRun \"tool greet --help\" for usage.\n"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			assert.Equal(t, test.want, run(t.Context(), test.failure, test.args))
		})
	}
}

func TestHelpAndVersionRunNothing(t *testing.T) {
	for args, want := range map[string]string{
		"--help":              `(?s)^Usage: tool <command>.*Greets people\..*--version`,
		"greet -h":            `^Usage: tool greet <name>`,
		"--version":           `^tool \S+\n$`,
		"greet Ada --version": `^tool \S+\n$`,
	} {
		got := run(t.Context(), errors.New("ran"), args)
		assert.Zero(t, got.status, args)
		assert.Empty(t, got.stderr, args)
		assert.Regexp(t, want, got.stdout, args)
	}
}

func TestVersionIsNotReadFromTheEnvironment(t *testing.T) {
	t.Setenv("TOOL_VERSION", "1.2.3")
	assert.Equal(t, result{0, "hello Ada\n", ""}, run(t.Context(), nil, "greet Ada", kong.DefaultEnvars("TOOL")))
}

func TestInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Equal(t, result{1, "", "tool: interrupted\n"}, run(ctx, nil, "greet Ada"))
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		`Zoë "C:\x" 名前`:      `Zoë "C:\x" 名前`,
		"👩\u200d🚀 \uFFFD":    "👩\u200d🚀 \uFFFD",
		"a\r\n\tb\x00":       `a\r\n\tb\x00`,
		"\x1b[31m\x7f\u009b": `\x1b[31m\x7f\u009b`,
		"\u202e\u2066\u2028": `\u202e\u2066\u2028`,
		"\xff cut \xe5\x90":  `\xff cut \xe5\x90`,
	} {
		assert.Equal(t, want, cli.Printable(text))
	}
}
