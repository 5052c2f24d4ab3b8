package loader

import (
	"strings"
	"testing"

	"gradestream/internal/blob"
	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/problem"
	"gradestream/internal/problem/kattis"
)

// FuzzSettings reads a package with the given problem.yaml, testdata.yaml and submissions.yaml.
func FuzzSettings(f *testing.F) {
	f.Add("limits: {time_limit: 1.5, memory: 256, code: 1}\nvalidator_flags: float_tolerance 1e-6\nlanguages: [c, python]", "", "")
	f.Add("problem_format_version: 2025-09\ntype: [pass-fail]\nconstants: {a: 1, b: {value: 2}}\nlimits: {time_multipliers: {ac_to_time_limit: 2}}",
		"output_validator_args: [float_tolerance, '{{a}}']\nargs: [x]", "accepted/*.{py,c}: {permitted: [AC], 'secret/*': {required: [AC]}}")
	f.Add("a: &a {time_limit: 1e-30}\nlimits: {<<: *a}\nvalidation: {interactive: true}", "output_validator_flags: {flags: case_sensitive}", "accepted: ~")
	f.Add("a: 1\na: 2", "\tb: 1", "&a [*a]")
	f.Fuzz(func(t *testing.T, settings, group, solutions string) {
		spool, err := blob.NewSpool()
		if err != nil {
			t.Fatal(err)
		}
		defer spool.Close()
		tree := &intake.Tree{Origin: "p", Name: "p"}
		for _, file := range [][2]string{
			{"data/secret/1.ans", "1\n"}, {"data/secret/1.in", "1\n"}, {"data/testdata.yaml", group}, {"problem.yaml", settings},
			{"submissions/accepted/a.py", "print(1)\n"}, {"submissions/submissions.yaml", solutions},
		} {
			inside := intake.InMemory(file[0], []byte(file[1]))
			inside.Origin = "p/" + inside.Path
			tree.Files = append(tree.Files, inside)
		}
		loaded, err := kattis.Format{Env: problem.Env{Languages: language.BuiltIn(), Env: intake.Env{Spool: spool, Warn: func(string) {}}}}.Load(tree)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "p/") && !strings.HasPrefix(err.Error(), "p: ") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		limits := loaded.Limits
		if limits.Time < 0 || min(limits.Memory, limits.Output, limits.Source, limits.CompileMemory, int64(limits.CompileTime)) <= 0 || len(loaded.Datasets) != 1 {
			t.Errorf("got %d tests, and the limits %+v", len(loaded.Datasets), limits)
		}
	})
}
