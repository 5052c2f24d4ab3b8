package loader

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/score"
)

const polygonXML = `<?xml version="1.0" encoding="utf-8" standalone="no"?>
<problem revision="3" short-name="sum">
<judging cpu-name="any" input-file="" output-file="" run-count="1">
<testset name="tests">
<time-limit>1500</time-limit>
<memory-limit>268435456</memory-limit>
<test-count>4</test-count>
<input-path-pattern>tests/%02d</input-path-pattern>
<answer-path-pattern>tests/%02d.a</answer-path-pattern>
<tests>
<test group="samples" method="manual" points="0.0" sample="true"/>
<test cmd="gen 2" group="large" method="generated" points="70.0"/>
<test group="small" points="10.0"/>
<test group="small" points="20.0"/>
</tests><groups>
<group name="large" points="70.0" points-policy="complete-group"><dependencies><dependency group="small"/></dependencies></group>
<group feedback-policy="icpc" name="small" points-policy="each-test"/>
</groups></testset></judging>
<files><resources><file path="files/olymp.sty"/><file path="files/testlib.h" type="h.g++"/>
</resources></files><assets>
<checker name="std::wcmp.cpp" type="testlib"><source path="files/check.cpp" type="cpp.g++17"/><binary path="check.exe" type="exe.win32"/></checker>
<solutions>
<solution tag="main"><source path="solutions/a.cpp" type="cpp.g++17"/></solution>
</solutions></assets></problem>
`

// polygonPackage takes pairs of a text in problem.xml and what replaces it.
func polygonPackage(changes ...string) tree {
	return tree{
		"problem.xml": strings.NewReplacer(changes...).Replace(polygonXML), "check.exe": "MZ\x00",
		"files/check.cpp": "int main() {}\n", "files/testlib.h": "\n", "files/grader.cpp": "int main() {}\n", "solutions/a.cpp": "\n",
		"tests/01": "1\n", "tests/01.a": "2\n", "tests/02": "2\n", "tests/02.a": "4\n",
		"tests/03": "3\n", "tests/03.a": "6\n", "tests/04": "4\n", "tests/04.a": "8\n",
	}
}

func polygonGrader(types, stage string) []string {
	return []string{"</resources>", fmt.Sprintf(`<file for-types=%q path="files/grader.cpp"><stages><stage name=%q/></stages>`+
		`<assets><asset name="solution"/></assets></file></resources>`, types, stage)}
}

func TestPolygonPackageForEitherSystem(t *testing.T) {
	windows := polygonPackage("tests/%", `tests\%`, "files/", `files\`, "<?xml", "\ufeff<?xml")
	for name, content := range windows {
		windows[name] = strings.ReplaceAll(content, "\n", "\r\n")
	}
	for name, files := range map[string]tree{"Linux": polygonPackage(), "Windows": windows} {
		t.Run(name, func(t *testing.T) {
			d := newTestLoader(t)
			loaded := d.load(files)
			if got := d.tests(loaded); !strings.HasPrefix(got, `01 "1\n" "2\n" [] []`+"\n"+`02 "2\n" "4\n"`) || len(loaded.Datasets) != 4 {
				t.Errorf("tests: %s", got)
			}
			if loaded.Limits.Time != 1500*time.Millisecond || loaded.Limits.Memory != 256<<20 {
				t.Errorf("limits: %+v", loaded.Limits)
			}
			if !loaded.Datasets[0].Test.Visible || loaded.Datasets[1].Test.Visible {
				t.Error("the sample alone should be visible")
			}
			if checker := loaded.Validator.Programs[0].Files; len(checker) != 2 || checker[0].Path != "check.cpp" || checker[1].Path != "testlib.h" {
				t.Errorf("checker: %+v", checker)
			}
			if loaded.Solution != nil || d.warnings != "" {
				t.Errorf("solution %v, warnings %q", loaded.Solution, d.warnings)
			}
		})
	}
}

func TestPolygonRefusalsNameTheLine(t *testing.T) {
	for want, changes := range map[string][]string{
		`line 3: run-count is "2"`:                        {`run-count="1"`, `run-count="2"`},
		"line 3: retries in <judging> could change":       {`run-count=`, `retries=`},
		"line 3: input-file: expected a file's name":      {`input-file=""`, `input-file="../x"`},
		"line 3: expected a testset named tests":          {`name="tests"`, `name="pretests"`},
		"line 5: time-limit: expected from 1":             {"1500", "1.5s"},
		"line 5: broken XML":                              {"</time-limit>", "</time>"},
		"line 7: test-count is 5, and <tests> lists 4":    {">4<", ">5<"},
		"line 8: input-path-pattern: expected a path":     {"%02d<", "%s<"},
		"line 11: test 01 has no input data/01; download": {"tests/%", "data/%"},
		"line 13: points: expected a number":              {"10.0", "NaN"},
		`line 16: no group is named "tiny"`:               {`dependency group="small"`, `dependency group="tiny"`},
		"line 16: the groups":                             {`dependency group="small"`, `dependency group="large"`},
		"line 17: points-policy: expected":                {"each-test", "best-test"},
		"line 17: the group has 5 points":                 {`name="small"`, `name="small" points="5"`},
		"line 20: a resource can join the solution":       polygonGrader("cpp.*", "run"),
		"line 20: a resource for solutions must name":     polygonGrader("*", "compile"),
		"line 21: the package has no file":                {"files/check.cpp", "../check.cpp"},
		`line 21: the checker cannot be run: "python.2"`:  {`check.cpp" type="cpp.g++17`, `check.cpp" type="python.2`},
		"line 22: <scorer> in <assets> could change":      {"<solutions>", "<scorer/><solutions>"},
		`line 23: "fast" is not a tag`:                    {`"main"`, `"fast"`},
		"line 24: the problem is tagged run-twice":        {`run-count="1"`, "", "</problem>", `<tags><tag value="run-twice"/></tags></problem>`},
	} {
		t.Run(want, func(t *testing.T) {
			d := newTestLoader(t)
			polygonPackage(changes...).Write(t, "p")
			if _, err := d.Load("p"); err == nil || !strings.Contains(err.Error(), "p/problem.xml: "+want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

// spansOf takes a verdict for each test, or a number for a checker's percentage.
func spansOf(results string) (spans []grading.Span) {
	for i, result := range strings.Fields(results) {
		span := grading.Span{Dataset: fmt.Sprintf("%02d", i+1), Verdict: grading.Verdict(result)}
		if percent, ok := map[string]float64{"50": 0.5, "100": 1}[result]; ok {
			span.Verdict, span.ScoreMultiplier = grading.AC, &percent
		}
		spans = append(spans, span)
	}
	return spans
}

func TestPolygonScores(t *testing.T) {
	complete := []string{"each-test", "complete-group"}
	inPercent := []string{`run-count="1"`, percentOn}
	for _, test := range []struct {
		results string
		changes []string
		want    float64
	}{
		{"AC AC AC AC", nil, 100},
		{"WA AC AC AC", nil, 100},
		{"AC TLE AC AC", nil, 30},
		{"AC AC PE AC", nil, 20},
		{"AC AC AC WA", complete, 0},
		{"AC AC WA AC", []string{`test group="small"`, "test"}, 90},
		{"100 50 100 100", inPercent, 65},
		{"100 100 50 100", inPercent, 25},
		{"100 100 50 100", slices.Concat(complete, inPercent), 15},
	} {
		scoring := newTestLoader(t).load(polygonPackage(test.changes...)).Scoring
		if card := score.ScorecardOf(scoring, spansOf(test.results)); card.Score != test.want || !card.Known() || *scoring.Root.Max != 100 {
			t.Errorf("%s with %q: got %+v of %g, want %g", test.results, test.changes, card.Outcome, *scoring.Root.Max, test.want)
		}
	}
}

const percentOn = `treat-points-from-checker-as-percent="true"`

func TestPolygonPackageThatEarnsNothingIsPassOrFail(t *testing.T) {
	files := polygonPackage("70.0", "0", "10.0", "0", "20.0", "0", "complete-group", "each-test")
	if scoring := newTestLoader(t).load(files).Scoring; scoring != nil {
		t.Errorf("got %+v", scoring)
	}
	scoring := newTestLoader(t).load(files.With(tree{"files/check.cpp": "int main() { quitp(7); }"})).Scoring
	if scoring == nil || scoring.Capped {
		t.Errorf("a checker's own points should count without a bound; got %+v", scoring)
	}
}

func TestPolygonTags(t *testing.T) {
	const slowButSmall = `time-limit-exceeded"><extra-tags><extra-tag group="small" tag="accepted"/><extra-tag testset="pretests" tag="failed"/></extra-tags`
	for _, test := range []struct{ tag, kept, broken string }{
		{`accepted"`, "AC AC AC AC", "AC PE AC AC"},
		{`rejected"`, "AC PE AC AC", "AC AC AC AC"},
		{`wrong-answer"`, "AC PE AC AC", "AC WA TLE AC"},
		{`presentation-error"`, "AC PE AC AC", "AC WA AC AC"},
		{`time-limit-exceeded"`, "AC TLE AC AC", "AC TLE WA AC"},
		{`time-limit-exceeded-or-accepted"`, "AC AC AC AC", "AC MLE AC AC"},
		{`time-limit-exceeded-or-memory-limit-exceeded"`, "AC MLE AC AC", "AC RTE AC AC"},
		{`memory-limit-exceeded"`, "AC MLE AC AC", "AC RTE AC AC"},
		{`failed"`, "AC RTE AC AC", "AC WA AC AC"},
		{slowButSmall, "AC TLE AC AC", "AC TLE TLE AC"},
		{`accepted"><extra-tags><extra-tag group="large" tag="wrong-answer"/></extra-tags`, "AC WA AC AC", "WA WA AC AC"},
	} {
		promise := newTestLoader(t).load(polygonPackage(`main"`, test.tag)).Solutions[0].Promise
		for results, want := range map[string]score.Standing{test.kept: score.Kept, test.broken: score.Broken} {
			if got, why := score.CheckPromise(&promise, spansOf(results)); got != want {
				t.Errorf("%s with %s: got %s (%s)", test.tag, results, got, why)
			}
		}
	}
}

func TestPolygonSourceTypes(t *testing.T) {
	for written, want := range map[string]string{
		"cpp.gcc13-64-winlibs-g++20": "cpp", "c.gcc": "c", "java11": "java", "python.3": "python", "python.pypy3-64": "pypy",
		"python.2": "python.2", "python.pypy2": "python.pypy2", "pas.fpc": "pascal", "kotlin19": "kotlin", "csharp.mono": "csharp",
	} {
		files := polygonPackage(`a.cpp" type="cpp.g++17`, `a.cpp" type="`+written)
		if got := newTestLoader(t).load(files).Solutions[0].Language; got != want {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
	}
}

func TestPolygonGraderJoinsOrBarsItsLanguage(t *testing.T) {
	d := newTestLoader(t)
	loaded := d.load(polygonPackage(polygonGrader("cpp.*;python.*", "compile")...))
	if included := loaded.IncludedFor("cpp"); len(included) != 1 || included[0].Path != "grader.cpp" || loaded.IncludedFor("c") != nil {
		t.Errorf("included: %+v", loaded.Included)
	}
	if slices.Contains(loaded.Languages, "python") || !slices.Contains(loaded.Languages, "cpp") || !strings.Contains(d.warnings, "line 20: a grader") {
		t.Errorf("languages %v, warnings %q", loaded.Languages, d.warnings)
	}
}

func TestPolygonCheckerIsToldItsGroupIfItAsks(t *testing.T) {
	loaded := newTestLoader(t).load(polygonPackage().With(tree{"files/check.cpp": "int main() { checker.group(); }"}))
	if got := strings.Join(loaded.Datasets[1].Test.ValidatorArgs, " "); got != "--testset tests --group large" {
		t.Errorf("got %q", got)
	}
}

func TestPolygonDownloadsAreFoundByTheirProblemsName(t *testing.T) {
	d := newTestLoader(t)
	d.must(os.Mkdir("contest", 0o700))
	d.must(os.WriteFile("contest/sum-9$linux.zip", []byte(polygonPackage().Zip(t)), 0o600))
	problems, _, err := d.LoadFor("contest", []intake.HandIn{{Problem: "sum"}})
	d.must(err)
	earlier := &grading.Manifest{Problems: []grading.Problem{problems[0].Problem, {Name: "other"}}}

	polygonPackage("1500", "3000").Write(t, "contest/sum-10$windows")
	for _, name := range []string{"contest", "contest/sum-10$windows"} {
		again, err := d.LoadAgain(earlier, name)
		d.must(err)
		if again[0].Name != "sum" || again[0].Limits.Time != 3*time.Second || !reflect.DeepEqual(again[0].Scoring, problems[0].Scoring) {
			t.Errorf("%s: got %s with %s", name, again[0].Name, again[0].Limits.Time)
		}
	}
}
