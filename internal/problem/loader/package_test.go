package loader

import (
	"slices"
	"strings"
	"testing"

	"gradestream/internal/grading"
	"gradestream/internal/problem"
	"gradestream/internal/wire"
)

func testNamesOf(loaded *problem.Problem) string {
	var names []string
	for _, dataset := range loaded.Datasets {
		names = append(names, dataset.Name)
	}
	return strings.Join(names, ", ")
}

func TestNamesThatTheFormatDoesNotAllowAreIgnored(t *testing.T) {
	stray := tree{"data/secret/1 (copy).in": "", "data/secret/1 (copy).ans": "", "data/secret/-old/2.in": "", "data/secret/-old/2.ans": ""}
	d := newTestLoader(t)
	loaded := d.load(smallest.With(stray).With(tree{"submissions/accepted/a b.c": "", "notes on it.txt": "", ".timelimit": "3"}))
	if testNamesOf(loaded) != "secret/1" || len(loaded.Solutions) != 0 || loaded.Limits.Time.Seconds() != 3 {
		t.Errorf("got the tests %s, %d solutions and a limit of %s", testNamesOf(loaded), len(loaded.Solutions), loaded.Limits.Time)
	}
	for _, name := range []string{`"data/secret/-old"`, "1 (copy).in", "a b.c"} {
		if !strings.Contains(d.warnings, name) || strings.Contains(d.warnings, "notes") {
			t.Errorf("want a warning of %s, and none of the notes; got %s", name, d.warnings)
		}
	}
	if names := testNamesOf(newTestLoader(t).load(stray)); names != "secret/-old/2, secret/1 (copy)" {
		t.Errorf("without problem.yaml, got %s", names)
	}
}

func TestDOMjudgesStatementLinkAndExtensionAreTaken(t *testing.T) {
	d := newTestLoader(t)
	tree{"common.pdf": ""}.Write(t, ".")
	if loaded := d.load(smallest.With(tree{"problem.pdf": "-> ../common.pdf", "submissions/accepted/a.c++": ""})); len(loaded.Solutions) != 1 {
		t.Errorf("got %d solutions, want 1", len(loaded.Solutions))
	}
}

func TestKppIsAZip(t *testing.T) {
	d := newTestLoader(t)
	tree{"sum.kpp": smallest.Zip(t)}.Write(t, ".")
	loaded, err := d.Load("sum.kpp")
	d.must(err)
	if loaded.Name != "sum" || testNamesOf(loaded) != "secret/1" {
		t.Errorf("got %s with %s", loaded.Name, testNamesOf(loaded))
	}
}

func TestValidatorFlagsAreInheritedByThemselves(t *testing.T) {
	loaded := newTestLoader(t).load(smallest.With(tree{
		"problem.yaml":              "validator_flags: case_sensitive",
		"data/testdata.yaml":        "output_validator_flags: float_tolerance 0.5",
		"data/secret/testdata.yaml": "on_reject: continue",
		"data/secret/a/1.in":        "", "data/secret/a/1.ans": "", "data/secret/a/testdata.yaml": "output_validator_flags: ''",
		"data/secret/b/c/1.in": "", "data/secret/b/c/1.ans": "", "data/secret/b/testdata.yaml": "output_validator_flags: {flags: [float_tolerance, '2']}",
	}))
	for i, want := range []string{"case_sensitive float_tolerance 0.5", "case_sensitive", "case_sensitive float_tolerance 2"} {
		if got := loaded.ValidatorArgsFor(loaded.Datasets[i].Test); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q, want %s", loaded.Datasets[i].Name, got, want)
		}
	}
}

func TestDOMjudgesSpecialProgramsAreHonoured(t *testing.T) {
	own := tree{"output_validators/mine/run": "exit 42", "output_validators/other/run": "exit 43"}
	for line, isRight := range map[string]func(*problem.Problem) bool{
		"special_compare = compare\nspecial_run = 'run'": func(p *problem.Problem) bool { return p.Validator == nil && p.ValidatorArgs == nil },
		"\ufeffspecial_compare = \"mine\" ; ours\r\n":    func(p *problem.Problem) bool { return len(p.Validator.Programs) == 1 && !p.Interactive() },
		"special_run = mine":                             func(p *problem.Problem) bool { return len(p.Validator.Programs) == 1 && p.Interactive() },
	} {
		if loaded := newTestLoader(t).load(smallest.With(own).With(tree{"domjudge-problem.ini": line})); !isRight(loaded) {
			t.Errorf("%s: got %+v", line, loaded.Validator)
		}
	}
	loaded := newTestLoader(t).load(smallest.With(tree{"domjudge-problem.ini": "special_compare='float'"}))
	if comparison, _ := loaded.ComparisonFor(loaded.Datasets[0].Test); comparison.Tolerance != "1e-7" {
		t.Errorf("float: got %+v", comparison)
	}
}

func TestWhatCannotBeHonouredIsRefused(t *testing.T) {
	const ini, group = "domjudge-problem.ini", "data/secret/test_group.yaml"
	scored := tree{"problem.yaml": newFormat + "type: scoring", "static_validator/run": ""}
	for want, files := range map[string]tree{
		ini + `: line 2: special_compare is "theirs", a program that`: {ini: "name=a\nspecial_compare=theirs"},
		ini + `: line 1: special_run is "theirs", a program that`:     {ini: "special_run=theirs"},
		ini + `: line 1: special_run is "old", a script that starts`:  {ini: "special_run=old", "output_validators/old/run": "exec runpipe"},
		group + ": line 1: static_validation_score needs a program":   {group: "static_validation_score: pass-fail"},
		group + ": line 1: static_validator_args needs":               {group: "static_validator_args: [a]"},
		group + ": line 1: the problem's type is not scoring":         {group: "static_validation_score: 5", "static_validator/run": ""},
		group + ": line 1: with this static_validation_score":         scored.With(tree{group: "static_validation_score: 101"}),
		group + ": line 1: static_validation_score is pass-fail":      scored.With(tree{group: "static_validation_score: pass-fail"}),
		"problem.yaml: line 1: expected a whole number of passes":     {"problem.yaml": "limits: {validation_passes: 1}"},
		"testdata.yaml: line 1: expected the name of a validator (v)": {
			"problem.yaml": "validation: custom", "output_validators/v/run": "", "data/testdata.yaml": "output_validator_flags: {name: w}",
		},
	} {
		d := newTestLoader(t)
		smallest.With(files).Write(t, "p")
		if _, err := d.Load("p"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestStaticTestsStayWithOtherData(t *testing.T) {
	d := newTestLoader(t)
	tree{"more/2.in": "", "more/2.ans": ""}.Write(t, ".")
	d.Data = []string{"more"}
	loaded := d.load(smallest.With(tree{"data/secret/test_group.yaml": "static_validation_score: pass-fail", "static_validator/run": ""}))
	if names := testNamesOf(loaded); names != "secret/(static), 2" {
		t.Errorf("got %s", names)
	}
}

func TestOlderWorkersAreKeptFromWhatTheyWouldMisjudge(t *testing.T) {
	for name, test := range map[string]struct {
		files   tree
		version int
	}{
		"a README":    {tree{"output_validator/README.md": ""}, 1},
		"a data file": {tree{"output_validator/words.txt": ""}, 2},
		"multi-pass":  {tree{"problem.yaml": "type: multi-pass"}, 2},
		"static":      {tree{"data/secret/test_group.yaml": "static_validation_score: pass-fail", "static_validator/run": ""}, 2},
	} {
		loaded := newTestLoader(t).load(smallest.With(tree{"problem.yaml": newFormat, "output_validator/v.py": ""}).With(test.files))
		manifest := &grading.Manifest{Problems: []grading.Problem{loaded.Problem}}
		wire.EncodeManifest(manifest)
		if manifest.Version != test.version {
			t.Errorf("%s: got version %d, want %d", name, manifest.Version, test.version)
		}
	}
}
