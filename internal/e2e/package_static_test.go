package e2e

import "testing"

// Both validators reject a source that holds the word which they are given.
const (
	bansInShell = `grep -q "$4" "$2" || exit 42; echo "$1 program $2 says $4" > "$3/judgemessage.txt"; exit 43`
	// A file of the submission must not be taken for the module re.
	bansInPython = "import re, sys\nsys.exit(43 if re.search(sys.argv[4], open(sys.argv[2]).read()) else 42)"
)

func TestStaticValidator(t *testing.T) {
	site := packageSite(t, doubling.With(fileTree{
		"data/secret/test_group.yaml": "static_validation_score: pass-fail\nstatic_validator_args: [while]", "static_validator/run": bansInShell,
	}), "python3")
	gradePackage(t, site, []handIn{{"a.sh", doubler, "AC AC AC", ""}, {"b.sh", doubler + " # while", "AC WA AC", "program b.sh says while"}})

	site.Remove("p/static_validator")
	site.Write("p/static_validator/v.py", bansInPython)
	const cheat = "import sys\nif len(sys.argv) > 1: sys.exit(42)\nprint(2 * int(input())) # while"
	gradePackage(t, site, []handIn{{"re.py", cheat, "AC WA AC", "static validator rejects"}, {"v.py", cheat, "AC WA AC", ""}})
}

func TestStaticValidatorTakesItsShareOfTheScore(t *testing.T) {
	site := packageSite(t, doubling.With(fileTree{
		"problem.yaml":                newFormat + "type: scoring\nlimits: {time_limit: 20}",
		"data/secret/test_group.yaml": "static_validation_score: 30\nstatic_validator_args: [while]", "static_validator/run": bansInShell,
	}))
	site.Write("class/loops.sh", doubler+" # while")
	site.Write("class/wrong.sh", "echo 0")
	wantTexts(t, site.Output("grade", "p", "class", "--format", "csv"), ",70", ",30")
}
