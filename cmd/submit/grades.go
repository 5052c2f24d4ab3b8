package main

import (
	"context"

	"github.com/spf13/cobra"

	"gradestream/internal/export"
	"gradestream/internal/report"
	"gradestream/internal/service"
	"gradestream/internal/text"
)

type gradesFlags struct{ into, column string }

func (a *app) gradesCommand() *cobra.Command {
	var flags gradesFlags
	cmd := &cobra.Command{
		Use:   "grades BATCH...",
		Short: "Print a row for each person, or fill Moodle's or Canvas's file",
		Long: `Print CSV with a row for each person: their points on each problem, their total, and
whether they were late. Of several batches, the last that holds a person's problem counts.

With --into it prints a downloaded Moodle worksheet or Canvas gradebook with the totals
filled in, scaled to its maximum. Send that to another file, and upload it.`,
		Example: `  submit export grades hw1 hw1-late > grades.csv
  submit export grades hw1 --into worksheet.csv > filled.csv
  submit export grades hw1 --into canvas.csv --column 'Homework 1' > filled.csv`,
		Args:              needs("BATCH"),
		ValidArgsFunction: a.completeBatch,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.exportGrades(cmd.Context(), flags, args) },
	}
	cmd.Flags().StringVar(&flags.into, "into", "", "the downloaded `file` to print with its grades filled in; it stays as it is")
	cmd.Flags().StringVar(&flags.column, "column", "", "with --into: the `title` of the column to fill, where that is not evident")
	return cmd
}

func (a *app) exportGrades(ctx context.Context, flags gradesFlags, batches []string) error {
	asText := a.formatName != "" && a.format == report.Text
	switch {
	case flags.column != "" && flags.into == "":
		return usagef("--column goes with --into")
	case a.format == report.JSONL, asText && flags.into != "":
		return usagef("this export is CSV, and cannot be written as %s", a.format)
	}
	book, err := a.service.ExportGrades(ctx, batches)
	switch {
	case err != nil:
		return err
	case flags.into != "":
		err = a.fillWorksheet(ctx, book, flags)
	case asText:
		err = book.Table().Write(a.console.stdout, report.Text)
	case a.console.stdout.terminal:
		err = book.Table().Write(a.console.stdout, report.CSV)
	default:
		err = book.Table().WriteForSpreadsheet(a.console.stdout)
	}
	if err != nil {
		return err
	}
	unmarked := book.Unmarked()
	a.list("no points for what was not handed in", book.Incomplete())
	a.list("left without a grade", unmarked)
	a.notClean = a.notClean || unmarked != nil
	return nil
}

func (a *app) fillWorksheet(ctx context.Context, book *export.Book, flags gradesFlags) error {
	filled, err := service.FillWorksheet(ctx, book, flags.into, flags.column)
	if err != nil {
		return err
	}
	if a.console.stdout.terminal {
		filled.File = []byte(report.PlainLines(string(text.Source(filled.File))))
	}
	if _, err := a.console.stdout.Write(filled.File); err != nil {
		return err
	}
	if filled.Max == "" {
		a.console.warn("%s gives no maximum, so the points are not scaled", flags.into)
		a.console.say("filled %s of %q", text.Plural(filled.Rows, "row"), filled.Column)
	} else {
		a.console.say("filled %s of %q, out of %s", text.Plural(filled.Rows, "row"), filled.Column, filled.Max)
	}
	a.list("found by name, group or login, and not by id", filled.ByName)
	a.list("filled, but check these", filled.Doubtful)
	a.list("another grade was replaced", filled.Replaced)
	a.list("excused, and left so", filled.Excused)
	a.list("only in "+flags.into+", with no hand-in", filled.NotGraded)
	a.list("handed in, but not found in "+flags.into, filled.NotInFile)
	a.notClean = filled.NotInFile != nil
	return nil
}
