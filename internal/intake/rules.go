package intake

import (
	"bytes"
	_ "embed"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

var (
	//go:embed leftovers.yaml
	leftoversFile []byte
	//go:embed class.yaml
	classFile []byte

	leftovers = sync.OnceValue(func() *leftoverRules { return decodeRules[leftoverRules](leftoversFile) })
	layout    = sync.OnceValue(func() *classRules { return decodeRules[classRules](classFile) })
)

// leftoverRules is leftovers.yaml, which explains each key.
type leftoverRules struct {
	Files, Folders   patterns
	Tools            []toolRule
	Sources, Support patterns
	Backup           *regexp.Regexp
}

type toolRule struct {
	Named, Holds, Beside patterns
	Owns, Spare          patterns
	SpareIfNamed         patterns `yaml:"spare_if_named"`
	Output               bool
}

// classRules is class.yaml, which explains each key.
type classRules struct {
	Paperwork, Containers patterns
	ProjectFolders        patterns `yaml:"project_folders"`
	Exercises, Parts      patterns
	BuildFiles            patterns `yaml:"build_files"`
	Answers, Archives     patterns
	Start                 *regexp.Regexp
}

func decodeRules[Rules any](file []byte) *Rules {
	var rules Rules
	decoder := yaml.NewDecoder(bytes.NewReader(file))
	decoder.KnownFields(true)
	if err := decoder.Decode(&rules); err != nil {
		panic("the embedded rules are wrong: " + err.Error())
	}
	return &rules
}

// patterns matches a name if one of a list of regular expressions matches all of it. Its zero value matches none.
type patterns struct{ joined *regexp.Regexp }

// UnmarshalYAML reads the list.
func (p *patterns) UnmarshalYAML(node *yaml.Node) (err error) {
	var list []string
	if err := node.Decode(&list); err != nil {
		return err
	}
	p.joined, err = regexp.Compile(`(?s)^(?:(?:` + strings.Join(list, `)|(?:`) + `))$`)
	return err
}

func (p patterns) given() bool { return p.joined != nil }

func (p patterns) match(name string) bool { return p.given() && p.joined.MatchString(name) }
