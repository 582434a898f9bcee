package load

import (
	"fmt"
	"strconv"
)

func logLine(o Outcome, name string) string {
	line := fmt.Sprintf("load %d", o.Request)
	if name != "" {
		line += " " + strconv.Quote(name)
	}
	switch c := o.Counts; o.End {
	case Ready:
		line = fmt.Sprintf("%s: ready; reused %q, built %q; decoded %d, shared %d; overrides %d, duplicates %d",
			line, c.Reused, c.Built, c.Decoded, c.Shared, c.Overrides, c.Duplicates)
		if len(c.KeptLayers) > 0 {
			line += fmt.Sprintf("; reused the layers %q and %d decodes", c.KeptLayers, c.KeptDecodes)
		}
		return line
	case Failed:
		return fmt.Sprintf("%s: failed: %q", line, o.Err) // quoted, since a stack has many lines
	default:
		return line + ": cancelled"
	}
}
