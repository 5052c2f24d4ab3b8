package main

import (
	"encoding/json"

	"gradestream/internal/report"
)

// printList writes items as JSON lines, or as a table of the cells that row gives.
func printList[T any](a *app, items []T, headers []string, row func(T) []string) error {
	if a.format == report.JSONL {
		lines := json.NewEncoder(a.console.stdout)
		lines.SetEscapeHTML(false)
		for _, item := range items {
			if err := lines.Encode(item); err != nil {
				return err
			}
		}
		return nil
	}
	table := report.NewTable(headers...)
	for _, item := range items {
		table.Add(row(item)...)
	}
	return table.Write(a.console.stdout, a.format)
}
