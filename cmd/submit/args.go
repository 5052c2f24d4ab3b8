package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/solver"
)

// needs names the arguments that must be there, so that the error can say which is missing.
func needs(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < len(names) {
			return fmt.Errorf("%s needs %s", cmd.Name(), strings.Join(names[len(args):], " and "))
		}
		return nil
	}
}

func exactly(names ...string) cobra.PositionalArgs {
	return cobra.MatchAll(needs(names...), cobra.MaximumNArgs(len(names)))
}

// checkStdin refuses a second reader of standard input. It reports whether a user types the input, and tells them so.
func (a *app) checkStdin(paths []string) (typed bool, err error) {
	first := slices.Index(paths, intake.Stdin)
	if first >= 0 && slices.Contains(paths[first+1:], intake.Stdin) {
		return false, usagef("standard input (-) can be read only once")
	}
	typed = first >= 0 && term.IsTerminal(int(os.Stdin.Fd()))
	if typed {
		a.console.say("Reading standard input; end it with Ctrl-D.")
	}
	return typed, nil
}

func parseVerdicts(codes []string) ([]grading.Verdict, error) {
	verdicts := make([]grading.Verdict, len(codes))
	for i, code := range codes {
		var err error
		verdicts[i], err = grading.ParseVerdict(code)
		if err != nil {
			return nil, usagef("--verdict: %w", err)
		}
	}
	return verdicts, nil
}

func completeProblem(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	if len(args) == 0 {
		for _, p := range solver.All() {
			names = append(names, cobra.CompletionWithDesc(p.Info().Name, p.Info().Title))
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

func (a *app) completeBatch(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	names, _ := a.service.BatchNames(cmd.Context()) // A shell has no place for an error.
	return names, cobra.ShellCompDirectiveNoFileComp
}

func completeVerdict(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var codes []cobra.Completion
	for _, verdict := range grading.Verdicts() {
		codes = append(codes, string(verdict))
	}
	return codes, cobra.ShellCompDirectiveNoFileComp
}
