package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/signal/server/admin"
)

// view turns a report into the rows of a table.
type view func(admin.Report) [][]string

// printTable keeps players' text from acting on the terminal, and from passing for another row.
func printTable(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = cli.Printable(cell)
		}
		fmt.Fprintln(table, strings.TrimRight(strings.Join(row, "\t"), "\t"))
	}
	return table.Flush()
}

func roomsView(report admin.Report) (rows [][]string) {
	for _, room := range report.Rooms {
		rows = append(rows, []string{fmt.Sprintf("%s  %s", room.Code, strings.Join(factsOf(room), ", "))})
		for _, m := range room.Members {
			role, address := "guest", "away"
			if m.Host {
				role = "host"
			}
			if m.Address.IsValid() {
				address = m.Address.String()
			}
			rows = append(rows, []string{"  " + role, address, strconv.Quote(m.Name), string(m.Subject)})
		}
	}
	return append(rows, []string{fmt.Sprintf("rooms shown: %d of %d", len(report.Rooms), report.Matched())})
}

func factsOf(room server.Room) []string {
	facts := []string{fmt.Sprintf("game %q", strings.TrimSpace(room.Game+" "+room.Version)), "open for " + time.Since(room.Opened).Round(time.Second).String()}
	for _, fact := range []struct {
		holds bool
		text  string
	}{
		{room.Listed, "listed"}, {room.Matched, "a match"}, {room.Started, "started"}, {room.Locked, "locked"},
		{len(room.Info) > 0, fmt.Sprintf("info %.64q", room.Info)},
		{room.HostKey != "", "host key " + string(room.HostKey)}, {room.Node != "", "on " + room.Node},
	} {
		if fact.holds {
			facts = append(facts, fact.text)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(room.Attributes)) {
		facts = append(facts, strconv.Quote(name+"="+room.Attributes[name]))
	}
	return facts
}

func ordersView(report admin.Report) (rows [][]string) {
	if len(report.Orders) == 0 {
		return [][]string{{"no order is in force"}}
	}
	for _, order := range report.Orders {
		until := "for ever"
		if !order.Until.IsZero() {
			until = order.Until.UTC().Format("until 2006-01-02 15:04 UTC")
		}
		rows = append(rows, []string{string(order.Kind), targetOf(order), until, cmp.Or(string(order.HostKey), order.Reason)})
	}
	return rows
}

func liftedView(report admin.Report) (rows [][]string) {
	for _, order := range report.Orders {
		rows = append(rows, []string{"lifted", string(order.Kind), targetOf(order)})
	}
	return rows
}

func targetOf(order server.Order) string {
	if order.Address.IsValid() {
		return order.Address.String()
	}
	return cmp.Or(string(order.Subject), string(order.Code))
}

func noticeView(report admin.Report) [][]string {
	return [][]string{{fmt.Sprintf("members told: %d", report.Matched())}}
}

func nodesView(report admin.Report) [][]string {
	rows := [][]string{{"NODE", "STATE", "ROOMS", "MEMBERS"}}
	for _, node := range report.Nodes {
		state := "serving"
		if node.Draining {
			state = "draining"
		}
		rows = append(rows, []string{cmp.Or(node.Name, "-"), state, strconv.Itoa(node.Rooms), strconv.Itoa(node.Members)})
	}
	return rows
}
