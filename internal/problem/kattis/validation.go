package kattis

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/problem"
	"gradestream/internal/problem/contents"
)

// validationReader reads what only verifying needs, so that grading neither waits for it nor fails on it.
type validationReader struct {
	*reader
	problem.Validation
	loaded *problem.Problem
	// names has the names that settings may give each input validator, those that cannot be run included.
	names    map[string][]string
	bySource map[string]*inputSettings
}

func (r *reader) readValidation(loaded *problem.Problem) (*problem.Validation, error) {
	v := &validationReader{reader: r, loaded: loaded, names: map[string][]string{}, bySource: map[string]*inputSettings{}}
	if !slices.ContainsFunc(loaded.Datasets, func(d grading.Dataset) bool { return d.Test.Static == nil && !strings.HasPrefix(d.Name, "sample/") }) {
		report(loaded, grading.Fault, "data/secret holds no test, so the solutions were only tried on the samples")
	}
	for _, folder := range []string{"input_validators", "input_format_validators"} {
		v.readInputValidators(folder)
	}
	for i := range loaded.Datasets {
		if err := v.addTest(&loaded.Datasets[i]); err != nil {
			return nil, err
		}
	}
	for _, file := range r.Under("data") {
		if err := v.addTrial(file); err != nil {
			return nil, err
		}
	}
	return &v.Validation, nil
}

func (v *validationReader) readInputValidators(folder string) {
	var loose, shared []intake.File
	for _, entry := range topLevel(v.Under(folder)) {
		switch {
		case !entry.Direct:
			v.addInputValidator(folder, entry.Name, entry.Files)
		case v.isSupport(entry.Files[0]):
			shared = append(shared, entry.Files[0])
		default:
			loose = append(loose, entry.Files[0])
		}
	}
	if hasScripts(loose) {
		scripted := slices.DeleteFunc(slices.Concat(loose, shared), isGrammar)
		v.addInputValidator(folder, "run", scripted)
		loose = slices.DeleteFunc(loose, func(f intake.File) bool { return !isGrammar(f) })
	}
	for _, file := range loose {
		v.addInputValidator(folder, file.Path, append([]intake.File{file}, shared...))
	}
}

// isSupport reports whether a file beside the validators is none itself, such as a header that all include.
func (v *validationReader) isSupport(file intake.File) bool {
	isHeader := v.Languages.OfFile(file.Path) == nil && slices.ContainsFunc(v.Languages, func(l *language.Definition) bool { return l.Uses(file.Path) })
	return isHeader || slices.Contains([]string{".md", ".txt", ".yaml"}, file.Ext()) || strings.EqualFold(file.Path, "readme")
}

// isGrammar reports whether a file is for Checktestdata or VIVA.
func isGrammar(file intake.File) bool { return file.Ext() == ".ctd" || file.Ext() == ".viva" }

func (v *validationReader) addInputValidator(folder, entry string, files []intake.File) {
	name := folder + "/" + entry
	v.names[name] = []string{entry, intake.Stem(entry)}
	program, err := v.readInputValidator(files)
	if err != nil {
		v.Unusable = append(v.Unusable, grading.NotRun{Name: name, Reason: err.Error()})
		return
	}
	v.InputValidators = append(v.InputValidators, grading.InputValidator{Name: name, Program: *program})
}

func (v *validationReader) readInputValidator(files []intake.File) (*grading.Program, error) {
	if at := slices.IndexFunc(files, func(f intake.File) bool { return f.Unusable != "" }); at >= 0 {
		return nil, fmt.Errorf("%s is %s", files[at].Path, files[at].Unusable)
	}
	if hasScripts(files) || intake.LanguageOf(files, v.Languages) != nil || language.Script().Compiles(files[0].Path) {
		return v.readValidatorProgram(v.WithConstants(files))
	}
	if at := slices.IndexFunc(files, isGrammar); at >= 0 {
		return nil, fmt.Errorf("%s files cannot be run", files[at].Ext())
	}
	return nil, fmt.Errorf("no known language has files like %s", files[0].Path)
}

// addTest has a test's input validated. A sample's .out file stands in for its answer as an output.
func (v *validationReader) addTest(dataset *grading.Dataset) (err error) {
	if dataset.Test.Static != nil {
		return nil
	}
	trial := grading.Trial{Name: dataset.Name, Test: *dataset.Test}
	trial.InputArgs, err = v.inputArgsOf(trial.Name)
	if err != nil {
		return err
	}
	v.Inputs = append(v.Inputs, trial)
	_, hasAnswer := v.File("data/" + trial.Name + ".ans")
	if _, hasOutput := v.File("data/" + trial.Name + ".out"); hasAnswer && hasOutput && strings.HasPrefix(trial.Name, "sample/") {
		output, err := v.keepBeside(trial.Name, ".out")
		trial.Output = &output
		v.ValidOutputs = append(v.ValidOutputs, trial)
		return err
	}
	return nil
}

// addTrial takes a file under data, if it is an input for trying the validators. Drafts of the format had other folders.
func (v *validationReader) addTrial(file intake.File) (err error) {
	folder, _, _ := strings.Cut(file.Path, "/")
	into := map[string]*[]grading.Trial{
		"invalid_input": &v.InvalidInputs, "invalid_inputs": &v.InvalidInputs, "bad": &v.InvalidInputs,
		"invalid_output": &v.InvalidOutputs, "invalid_outputs": &v.InvalidOutputs,
		"valid_output": &v.ValidOutputs, "valid_outputs": &v.ValidOutputs,
	}[folder]
	if into == nil || file.Ext() != ".in" || strings.Contains(file.Path, ".files/") {
		return nil
	}
	trial := grading.Trial{Name: intake.Stem(file.Path)}
	trial.InputArgs, err = v.inputArgsOf(trial.Name)
	if err != nil {
		return err
	}
	_, hasAnswer := v.File("data/" + trial.Name + ".ans")
	switch {
	case folder == "bad" && hasAnswer:
		// There it is the answer that is bad.
		return nil
	case into == &v.InvalidInputs:
		// Its very fault may be a line end.
		trial.Test.Input, err = v.KeepRaw(file)
	default:
		err = v.readOutputTrial(file, &trial)
		v.Inputs = append(v.Inputs, trial)
	}
	*into = append(*into, trial)
	return err
}

func (v *validationReader) readOutputTrial(input intake.File, trial *grading.Trial) (err error) {
	test := &trial.Test
	test.ValidatorArgs, test.Args, err = v.GroupArgs(v.Under("data"), &v.loaded.Problem)(trial.Name)
	if err != nil {
		return err
	}
	var inputErr, answerErr error
	test.Input, inputErr = v.KeepData(input, true)
	test.Answer, answerErr = v.keepBeside(trial.Name, ".ans")
	output, err := v.keepBeside(trial.Name, ".out")
	trial.Output = &output
	return cmp.Or(inputErr, answerErr, err)
}

func (v *validationReader) keepBeside(test, extension string) (blob.Ref, error) {
	file, found := v.File("data/" + test + extension)
	if !found {
		return blob.Ref{}, fmt.Errorf("%s: data/%s.in has no %s file beside it", v.Origin, test, extension)
	}
	return v.KeepData(file, false)
}

// inputSettings is what a group's or a test's settings say to input validators.
type inputSettings struct {
	Args  inputArgs `yaml:"input_validator_args"`
	Flags inputArgs `yaml:"input_validator_flags"`
}

// inputArgs are for all input validators, or for some by name. line is 0 if none were given.
type inputArgs struct {
	all    []string
	byName map[string]contents.Words
	line   int
}

func (a *inputArgs) UnmarshalYAML(node *yaml.Node) error {
	a.line = node.Line
	if node.Kind != yaml.MappingNode {
		var words contents.Words
		err := node.Decode(&words)
		a.all = words.List
		return err
	}
	if err := node.Decode(&a.byName); err != nil {
		return err
	}
	// The legacy format has a map of name and flags.
	if flags, isLegacy := a.byName["flags"]; isLegacy {
		name := strings.Join(a.byName["name"].List, " ")
		a.byName = map[string]contents.Words{name: flags}
		if name == "" {
			a.all, a.byName = flags.List, nil
		}
	}
	return nil
}

// inputArgsOf takes the arguments from the nearest settings that have any.
func (v *validationReader) inputArgsOf(test string) (map[string][]string, error) {
	sources := []string{test + ".yaml"}
	for folder := test; folder != "."; {
		folder = path.Dir(folder)
		sources = append(sources, path.Join(folder, "test_group.yaml"), path.Join(folder, "testdata.yaml"))
	}
	for _, source := range sources {
		if v.bySource[source] == nil {
			v.bySource[source] = &inputSettings{}
			if file, found := v.File("data/" + source); found {
				if err := contents.ReadYAML(v.WithConstants([]intake.File{file})[0], v.bySource[source]); err != nil {
					return nil, err
				}
			}
		}
		for _, given := range []inputArgs{v.bySource[source].Args, v.bySource[source].Flags} {
			if given.line != 0 {
				return v.spread(source, given), nil
			}
		}
	}
	return map[string][]string{}, nil
}

// spread gives each validator its arguments.
func (v *validationReader) spread(source string, given inputArgs) map[string][]string {
	args := map[string][]string{}
	for validator := range v.names {
		if len(given.all) > 0 {
			args[validator] = given.all
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given.byName)) {
		isKnown := false
		for validator, spellings := range v.names {
			if slices.Contains(spellings, name) {
				args[validator], isKnown = given.byName[name].List, true
			}
		}
		if !isKnown {
			report(v.loaded, grading.Fault, "data/%s: line %d: no input validator is named %s", source, given.line, name)
		}
	}
	return args
}
