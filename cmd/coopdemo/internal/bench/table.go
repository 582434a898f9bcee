package bench

import (
	"fmt"
	"io"
	"text/tabwriter"
)

// WriteTable writes a row for each result, and each link's target below them.
func WriteTable(w io.Writer, results []Result) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "link\tpreset\tspeed\tlate steps\treplaced inputs\tinput latency\ta guest sends\tthe host, a guest")
	for _, group := range byLink(results) {
		for _, r := range group {
			fmt.Fprintf(table, "%s\t%s\t%.1f%%\t%.2f%%\t%.2f%%\t%.0f ms\t%.0f kbit/s\t%.0f kbit/s\n", r.Link.Name, r.Preset,
				100*r.Speed, 100*r.LateSteps, 100*r.ReplacedInputs, r.InputLatencyMs, r.GuestKbps, r.HostKbps)
		}
		link := group[0].Link
		t := link.Target
		fmt.Fprintf(table, "%s\ttarget\t>= %.0f%%\t< %.0f%%\t< %.0f%%\t<= %.0f ms\t<= %.0f kbit/s\t-\n", link.Name,
			100*t.Speed, 100*t.LateSteps, 100*t.ReplacedInputs, t.InputLatencyMs, t.GuestKbps)
	}
	return table.Flush()
}
