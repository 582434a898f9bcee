package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/signal/server/admin"
)

// callLimit is far above the time that a server gives its cluster to answer.
const callLimit = 30 * time.Second

// operatorCommands call a running server. They are a grammar apart, so that their help has none of its flags.
type operatorCommands struct {
	Admin adminFlags `embed:""`
	JSON  bool       `env:"-" help:"Print the server's answer as JSON."`

	Rooms   roomsCommand   `cmd:"" help:"List rooms and their members, the newest first."`
	Close   closeCommand   `cmd:"" help:"End a room, and keep it from coming back."`
	Unlist  unlistCommand  `cmd:"" help:"Take a room off the public list."`
	Ban     banCommand     `cmd:"" help:"End the seats of a subject or an address, and shut it out for a time."`
	Reserve reserveCommand `cmd:"" help:"Give a dedicated host a code of your choice."`
	Orders  ordersCommand  `cmd:"" help:"List the closings, unlistings, bans and reservations in force."`
	Lift    liftCommand    `cmd:"" help:"End the order on a subject, an address or a code."`
	Notice  noticeCommand  `cmd:"" help:"Send the players a line of text."`
	Drain   drainCommand   `cmd:"" help:"Have a node turn not ready and open no new rooms. Its rooms go on."`
	Backup  backupCommand  `cmd:"" help:"Write all profiles and crews to a new file, while players go on."`
	Restore restoreCommand `cmd:"" help:"Put a backup's profiles and crews on the server: all of them or none."`

	client *admin.Client
}

var operatorCommandNames = []string{"rooms", "close", "unlist", "ban", "reserve", "orders", "lift", "notice", "drain", "backup", "restore"}

// grammarFor returns the operator's if an argument names one of its commands, and else the server's.
func grammarFor(args []string) (description string, grammar any) {
	for i, arg := range args {
		isValue := i > 0 && strings.HasPrefix(args[i-1], "--") && !strings.Contains(args[i-1], "=") && args[i-1] != "--json"
		if !isValue && slices.Contains(operatorCommandNames, arg) {
			return "Call the operator's API of a running signald.", &operatorCommands{}
		}
	}
	return serverDescription, &command{}
}

// Validate finds wrong usage.
func (c *operatorCommands) Validate() (err error) {
	if c.Admin.Addr == "" {
		return errors.New("give the server's --admin-addr, or set SIGNALD_ADMIN_ADDR")
	}
	if err := c.Admin.readToken(); err != nil {
		return err
	}
	if c.client, err = admin.NewClient(c.Admin.Addr, c.Admin.Token); err != nil {
		return fmt.Errorf("--admin-addr: %w", err)
	}
	return nil
}

// call makes one request and shows its answer. That fails if a node was silent, since it may not have acted.
func call[A any](ctx context.Context, env cli.Env, c *operatorCommands, do func(context.Context, A) (admin.Report, error), argument A, show view) error {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	report, err := do(ctx, argument)
	if err != nil {
		return err
	}
	if c.JSON {
		err = json.NewEncoder(env.Stdout).Encode(report)
	} else {
		err = printTable(env.Stdout, show(report))
	}
	return errors.Join(err, incomplete(report))
}

func incomplete(report admin.Report) error {
	if report.Whole() {
		return nil
	}
	text := "these nodes did not answer: " + strings.Join(report.Silent, ", ")
	if report.CutOff {
		text = "this node is cut off from its cluster, so no other has answered"
	}
	if len(report.Orders) > 0 {
		text += ". The change is stored, and reaches them when they are back"
	}
	return errors.New(text)
}

// code is a room's code as people type it.
type code signal.Code

func (c *code) UnmarshalText(text []byte) error {
	parsed, err := signal.ParseCode(string(text))
	if err != nil {
		return fmt.Errorf("%q is no room code: one has 6 letters and digits, and no I, L, O, 0 or 1", text)
	}
	*c = code(parsed)
	return nil
}

// span is how long an order holds: a Go duration, days such as 7d, or ever.
type span struct{ time.Duration }

func (s *span) UnmarshalText(text []byte) error {
	const day, longest = 24, 100 * 365 * 24 * time.Hour
	spelt, hours := string(text), time.Duration(1)
	if spelt == "ever" {
		s.Duration = 0
		return nil
	}
	if days, ok := strings.CutSuffix(spelt, "d"); ok {
		spelt, hours = days+"h", day
	}
	d, err := time.ParseDuration(spelt)
	if err != nil || d <= 0 || d > longest/hours {
		return fmt.Errorf("%q is no time such as 30m, 12h, 7d or ever", text)
	}
	s.Duration = d * hours
	return nil
}

func (s span) until() time.Time {
	if s.Duration == 0 {
		return time.Time{}
	}
	return time.Now().Add(s.Duration)
}

type roomsCommand struct {
	Code    code   `arg:"" optional:"" help:"Only the room with this code."`
	Game    string `env:"-" placeholder:"NAME" help:"Only those of this game."`
	Subject string `env:"-" placeholder:"SUB" help:"Only those in which this subject has a seat."`
	Limit   int    `env:"-" default:"100" placeholder:"N" help:"The most rooms to show (default ${default})."`
}

func (r *roomsCommand) Run(ctx context.Context, env cli.Env, c *operatorCommands) error {
	query := server.Query{Code: signal.Code(r.Code), Game: r.Game, Subject: signal.Subject(r.Subject), Limit: r.Limit}
	return call(ctx, env, c, c.client.Rooms, query, roomsView)
}

type closeCommand struct {
	Code   code   `arg:"" help:"The room's code."`
	For    span   `env:"-" default:"1h" placeholder:"TIME" help:"How long no room may have the code, at least 30m (default ${default})."`
	Reason string `env:"-" placeholder:"TEXT" help:"What its players are told."`
}

func (r *closeCommand) Run(ctx context.Context, env cli.Env, c *operatorCommands) error {
	order := server.Order{Kind: server.OrderClose, Code: signal.Code(r.Code), Until: r.For.until(), Reason: r.Reason}
	return call(ctx, env, c, c.client.Give, order, ordersView)
}

type unlistCommand struct {
	Code code `arg:"" help:"The room's code."`
	For  span `env:"-" default:"30d" placeholder:"TIME" help:"For how long (default ${default})."`
}

func (r *unlistCommand) Run(ctx context.Context, env cli.Env, c *operatorCommands) error {
	return call(ctx, env, c, c.client.Give, server.Order{Kind: server.OrderUnlist, Code: signal.Code(r.Code), Until: r.For.until()}, ordersView)
}

type banCommand struct {
	Subject string    `env:"-" xor:"target" required:"" placeholder:"SUB" help:"The subject of a sign-in."`
	Address addresses `env:"-" xor:"target" required:"" placeholder:"CIDR" help:"An address, or a range of them."`
	For     span      `env:"-" required:"" placeholder:"TIME" help:"For how long, such as 12h, 7d or ever."`
	Reason  string    `env:"-" placeholder:"TEXT" help:"What the player is told."`
}

func (r *banCommand) Run(ctx context.Context, env cli.Env, c *operatorCommands) error {
	order := server.Order{Kind: server.OrderBan, Subject: signal.Subject(r.Subject), Address: r.Address.prefix, Until: r.For.until(), Reason: r.Reason}
	return call(ctx, env, c, c.client.Give, order, ordersView)
}

type reserveCommand struct {
	Code    code   `arg:"" help:"The code to give."`
	HostKey string `arg:"" help:"The host's key, as signald rooms shows it."`
}

func (r *reserveCommand) Run(ctx context.Context, env cli.Env, c *operatorCommands) error {
	return call(ctx, env, c, c.client.Give, server.Order{Kind: server.OrderReserve, Code: signal.Code(r.Code), HostKey: server.HostKey(r.HostKey)}, ordersView)
}

type ordersCommand struct{}

func (ordersCommand) Run(ctx context.Context, env cli.Env, c *operatorCommands) error {
	list := func(ctx context.Context, _ struct{}) (admin.Report, error) { return c.client.Orders(ctx) }
	return call(ctx, env, c, list, struct{}{}, ordersView)
}

type liftCommand struct {
	Subject string    `env:"-" xor:"target" required:"" placeholder:"SUB" help:"A banned subject."`
	Address addresses `env:"-" xor:"target" required:"" placeholder:"CIDR" help:"A banned address or range, as signald orders shows it."`
	Code    code      `env:"-" xor:"target" required:"" placeholder:"CODE" help:"A closed, unlisted or reserved code."`
	Kind    string    `env:"-" default:"" enum:",close,unlist,reserve" placeholder:"KIND" help:"Which order on the code, if it has several: close, unlist or reserve."`
}

func (r *liftCommand) Run(ctx context.Context, env cli.Env, c *operatorCommands) error {
	target := server.Order{Kind: server.OrderKind(r.Kind), Subject: signal.Subject(r.Subject), Address: r.Address.prefix, Code: signal.Code(r.Code)}
	return call(ctx, env, c, c.client.Lift, target, liftedView)
}

type noticeCommand struct {
	Text string `arg:"" help:"One line of at most 256 bytes."`
	Code code   `env:"-" placeholder:"CODE" help:"Only to the room with this code."`
}

func (r *noticeCommand) Run(ctx context.Context, env cli.Env, c *operatorCommands) error {
	return call(ctx, env, c, c.client.Notify, admin.Notice{Text: r.Text, Code: signal.Code(r.Code)}, noticeView)
}

type drainCommand struct {
	Node string `env:"-" xor:"nodes" placeholder:"NAME" help:"The node, if not the one that is called."`
	All  bool   `env:"-" xor:"nodes" help:"Every node."`
	Undo bool   `env:"-" help:"End the drain."`
}

func (r *drainCommand) Run(ctx context.Context, env cli.Env, c *operatorCommands) error {
	return call(ctx, env, c, c.client.Drain, admin.Drain{Node: r.Node, All: r.All, Undo: r.Undo}, nodesView)
}
