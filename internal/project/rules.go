package project

import (
	"bytes"
	_ "embed"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"gradestream/internal/language"
)

//go:embed rules.yaml
var rulesFile []byte

// ruleSet is rules.yaml, which explains each key.
type ruleSet struct {
	ProjectFiles    namePattern                 `yaml:"project_files"`
	PythonLibraries []string                    `yaml:"python_libraries"`
	SourceFolders   namePattern                 `yaml:"source_folders"`
	SupportNames    namePattern                 `yaml:"support_names"`
	TestNames       namePattern                 `yaml:"test_names"`
	EarlierNames    namePattern                 `yaml:"earlier_names"`
	AidNames        namePattern                 `yaml:"aid_names"`
	BuildFiles      namePattern                 `yaml:"build_files"`
	BuildsAll       language.Pattern            `yaml:"builds_all"`
	StaleNames      namePattern                 `yaml:"stale_names"`
	IncludeFolders  namePattern                 `yaml:"include_folders"`
	OwnSamples      namePattern                 `yaml:"own_samples"`
	StandardHeaders namePattern                 `yaml:"standard_headers"`
	Template        language.Pattern            `yaml:"template"`
	StartDeclaredIn map[string]language.Pattern `yaml:"start_declared_in"`
	Families        []family                    `yaml:"families"`
	Foreign         map[string][]string         `yaml:"foreign"`
}

// kind says how a family's sources refer to one another.
type kind string

const (
	kindC      kind = "c"
	kindJava   kind = "java"
	kindGo     kind = "go"
	kindPython kind = "python"
	kindOther  kind = "other"
)

// family holds the rules of the languages whose projects are laid out alike.
type family struct {
	Kind          kind             `yaml:"kind"`
	Extensions    []string         `yaml:"extensions"`
	Start         language.Pattern `yaml:"start"`
	ReadsInput    language.Pattern `yaml:"reads_input"`
	FeedsInput    language.Pattern `yaml:"feeds_input"`
	TestFramework language.Pattern `yaml:"test_framework"`
	CompilesAll   bool             `yaml:"compiles_all"`
}

// namePattern matches paths in any letter case.
type namePattern struct{ *regexp.Regexp }

func (p *namePattern) UnmarshalYAML(node *yaml.Node) (err error) {
	p.Regexp, err = regexp.Compile("(?i)" + node.Value)
	return err
}

var rules = sync.OnceValue(func() *ruleSet {
	decoder := yaml.NewDecoder(bytes.NewReader(rulesFile))
	decoder.KnownFields(true)
	set := &ruleSet{}
	if err := decoder.Decode(set); err != nil {
		panic(err)
	}
	return set
})

func familyOf(lang *language.Definition) *family {
	families := rules().Families
	for i := range families {
		if slices.Contains(families[i].Extensions, lang.Extensions[0]) {
			return &families[i]
		}
	}
	return &families[len(families)-1]
}

// IsProjectFile reports whether a file describes a project or was built from it, as a Makefile or an object file.
func IsProjectFile(name string) bool { return rules().ProjectFiles.MatchString(name) }

// ForeignLanguage names the language of a source file that a host may have no means to run, or returns "".
func ForeignLanguage(name string) string {
	extension := strings.ToLower(path.Ext(name))
	for title, extensions := range rules().Foreign {
		if slices.Contains(extensions, extension) {
			return title
		}
	}
	return ""
}

// IsSourceFolder reports whether a folder's name is that of a part of a project, and not of the project.
func IsSourceFolder(name string) bool { return rules().SourceFolders.MatchString(name) }

// IsMakefile reports whether make would read a file by itself.
func IsMakefile(name string) bool {
	return slices.Contains([]string{"makefile", "gnumakefile"}, strings.ToLower(path.Base(name)))
}
