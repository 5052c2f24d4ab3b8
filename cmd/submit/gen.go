package main

import (
	"github.com/spf13/cobra"

	"gradestream/internal/problem/builtin"
	"gradestream/internal/report"
	"gradestream/internal/solver"
	"gradestream/internal/wait"
)

func (a *app) genCommand() *cobra.Command {
	var cases, size int
	var seed uint64
	cmd := &cobra.Command{
		Use:               "gen PROBLEM",
		Short:             "Print a random dataset of a built-in problem",
		Long:              "Print a random, valid dataset of a built-in problem. The same seed gives the same bytes.",
		Example:           "  submit gen rolling-table --cases 100000 --seed 7 > big.in",
		Args:              exactly("PROBLEM"),
		ValidArgsFunction: completeProblem,
		RunE: func(cmd *cobra.Command, args []string) error {
			builtIn, err := builtin.Find(args[0])
			switch {
			case err != nil:
				return badInput(err)
			case a.format != report.Text:
				return usagef("gen prints a dataset, which has no --format")
			case cases < 1 || cases > solver.MaxCases:
				return usagef("--cases: %d is not from 1 to %d", cases, solver.MaxCases)
			case size < 0 || size > builtIn.Info().MaxSize:
				return usagef("--size: %d is not from 1 to %d", size, builtIn.Info().MaxSize)
			}
			return wait.Abandon(cmd.Context(), func() error { return solver.Generate(a.console.stdout, builtIn, cases, seed, size) })
		},
	}
	cmd.Flags().IntVar(&cases, "cases", 100, "how many cases")
	cmd.Flags().Uint64Var(&seed, "seed", 1, "which dataset")
	cmd.Flags().IntVar(&size, "size", 0, "n or N of every case (default: it varies)")
	return cmd
}
