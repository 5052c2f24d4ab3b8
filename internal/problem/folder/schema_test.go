package folder

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
)

const schemaFile = "../../../docs/gradestream.schema.json"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSchemaAndManualHaveTheParsersKeys(t *testing.T) {
	type object struct {
		Properties map[string]json.RawMessage
		Enum       []grading.Match
	}
	var schema struct {
		object
		Defs map[string]object `json:"$defs"`
	}
	data, err := os.ReadFile(schemaFile)
	must(t, err)
	must(t, json.Unmarshal(data, &schema))
	manual, err := os.ReadFile("../../../docs/assignments.md")
	must(t, err)
	check := func(keys []string, described object) {
		slices.Sort(keys)
		if got := slices.Sorted(maps.Keys(described.Properties)); !slices.Equal(got, keys) {
			t.Errorf("the schema has %v, and the parser %v", got, keys)
		}
		for _, key := range keys {
			if !bytes.Contains(manual, []byte("`"+key+"`")) {
				t.Errorf("the manual lacks %s", key)
			}
		}
	}
	check(keyNames(settingKeys), schema.object)
	check(keyNames(testKeys), schema.Defs["test"])
	if got := schema.Defs["match"].Enum; !slices.Equal(got, grading.Matches()) {
		t.Errorf("the schema's ways to match are %v", got)
	}
}

func TestSchemaAgreesWithTheParser(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	must(t, err)
	good := `|time_limit: 1m30s|memory_limit: 256MiB|memory_limit: 1g|match: lines|float_tolerance: 1e-6|solution: a/b.c|main: Main|with: a.c|with: ["*.c", lib]
		|flags: {c: [-Wall]}|flags: {c: -Wall -O0}|build: make|allow: files|allow: [files, processes]|input_file: a|output_file: b|points: {"a/*": 1.5}
		|visible: ["*"]|exercises: [1, b]|tests: [{name: a, run: b, input: "", output: 5, exit: 1, points: 2, match: exact}]`
	bad := `[1]|timelimit: 2s|time_limit: 2|memory_limit: 256|match: near|float_tolerance: -1|float_tolerance: x|solution: ../a.c|main: /a|with: [[a]]
		|flags: [a]|build: ""|build:|allow: [network]|input_file: 'a\b'|points: {a: -1}|points: 5|visible: {a: b}|tests: {a: b}|tests: [{exit: 256}]|tests: [{out: a}]`
	for documents, isGood := range map[string]bool{good: true, bad: false} {
		for document := range strings.SplitSeq(documents, "|") {
			document = strings.TrimSpace(document)
			root, err := readDocument(intake.InMemory(SettingsFile, []byte(document)), "")
			must(t, err)
			parserErr := readKeys(root, settingKeys, &settings{languages: language.BuiltIn()})
			var decoded any
			must(t, yaml.Unmarshal([]byte(document), &decoded))
			if schemaErr := schema.Validate(decoded); (parserErr == nil) != isGood || (schemaErr == nil) != isGood {
				t.Errorf("%s: the parser says %v, and the schema %v", document, parserErr, schemaErr)
			}
		}
	}
}
