package main

import (
	"fmt"
	"os"
	"text/tabwriter"
	"time"
)

// table takes rows of tab-separated cells, and prints them aligned at Flush.
type table struct{ *tabwriter.Writer }

func newTable(header string) table {
	t := table{tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	t.row("%s", header)
	return t
}

func (t table) row(format string, cells ...any) { fmt.Fprintf(t, "\t"+format+"\n", cells...) }

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
