package main

import (
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"gradestream/internal/report"
	"gradestream/internal/solver"
)

type problemRecord struct {
	Problem    string `json:"problem"`
	Alias      string `json:"alias"`
	Title      string `json:"title"`
	TimeMS     int64  `json:"time_ms"`
	JavaTimeMS int64  `json:"java_time_ms"`
	MemoryKiB  int64  `json:"memory_kib"`
}

func (a *app) problemsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "problems",
		Short:   "List the built-in problems and their limits",
		Example: "  submit problems",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.problems() },
	}
}

func (a *app) problems() error {
	var records []problemRecord
	for _, p := range solver.All() {
		info := p.Info()
		records = append(records, problemRecord{info.Name, info.Alias, info.Title, info.Time.Milliseconds(), info.JavaTime.Milliseconds(), info.Memory >> 10})
	}
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	if a.format == report.Text {
		return printList(a, records, []string{"problem", "alias", "title", "time", "java time", "memory"}, func(r problemRecord) []string {
			return []string{r.Problem, r.Alias, r.Title, number(r.TimeMS) + " ms", number(r.JavaTimeMS) + " ms", humanize.IBytes(uint64(r.MemoryKiB) << 10)}
		})
	}
	return printList(a, records, []string{"problem", "alias", "title", "time_ms", "java_time_ms", "memory_kib"}, func(r problemRecord) []string {
		return []string{r.Problem, r.Alias, r.Title, number(r.TimeMS), number(r.JavaTimeMS), number(r.MemoryKiB)}
	})
}
