package kattis

import (
	"fmt"
	"slices"
	"time"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/problem"
	"gradestream/internal/problem/contents"
)

// maxValidatorSource is well above testlib.h, the largest header in common use.
const maxValidatorSource = 16 << 20

func (r *reader) readValidator(loaded *problem.Problem) error {
	s := &r.settings
	settings, _ := r.File(contents.SettingsFile)
	programs := r.validatorPrograms()
	promised := s.says("custom") || s.says("interactive")
	switch {
	case promised && len(programs) == 0:
		return fmt.Errorf("%s: line %d: the problem needs its own validator, and neither output_validator/ nor output_validators/ holds one",
			settings.Origin, max(s.Type.Line, s.Validation.Line))
	case len(programs) == 0:
		return contents.CheckValidatorArgs(&loaded.Problem, settings, s.ValidatorFlags)
	case !promised && s.isLegacy():
		r.Warnf(programs[0][0], "the default validator is used, since %s does not say validation: custom", contents.SettingsFile)
		return contents.CheckValidatorArgs(&loaded.Problem, settings, s.ValidatorFlags)
	case s.says("interactive") && len(programs) > 1:
		return fmt.Errorf("%s: an interactive problem has one validator, and this is a second", programs[1][0].Origin)
	}
	loaded.Validator = &grading.Validator{
		Lane: grading.NativeLane, Interactive: s.says("interactive"), Time: s.Limits.ValidatorTime.seconds(time.Minute),
		Memory: s.Limits.ValidatorMemory.bytes(1<<20, problem.DefaultMemoryLimit), Output: s.Limits.ValidatorOutput.bytes(1<<20, problem.DefaultOutputLimit),
	}
	for _, files := range programs {
		program, err := r.readValidatorProgram(r.WithConstants(files))
		if err != nil {
			return err
		}
		if program.Language != language.Script().Name {
			loaded.Validator.Lane = program.Language
		}
		loaded.Validator.Programs = append(loaded.Validator.Programs, *program)
	}
	return nil
}

// validatorPrograms lists each validator's files. The newer folder is one program, the older a folder of them.
func (r *reader) validatorPrograms() (programs [][]intake.File) {
	if files := r.Under("output_validator"); len(files) > 0 {
		if groups := topLevel(files); len(groups) == 1 {
			files = groups[0].Files
		}
		return [][]intake.File{files}
	}
	var loose []intake.File
	for _, group := range topLevel(r.Under("output_validators")) {
		if group.Direct {
			loose = append(loose, group.Files...)
		} else {
			programs = append(programs, group.Files)
		}
	}
	if hasScripts(loose) {
		return append(programs, loose)
	}
	// Each loose source is a validator, and any header beside them serves all.
	isSource := func(f intake.File) bool {
		return r.Languages.OfFile(f.Path) != nil || language.Script().Compiles(f.Path)
	}
	for _, file := range loose {
		if isSource(file) {
			programs = append(programs, append([]intake.File{file}, slices.DeleteFunc(slices.Clone(loose), isSource)...))
		}
	}
	if len(programs) == 0 && len(loose) > 0 {
		programs = append(programs, loose)
	}
	return programs
}

func hasScripts(files []intake.File) bool {
	return slices.ContainsFunc(files, func(f intake.File) bool { return f.Path == "build" || f.Path == "run" })
}

func (r *reader) readValidatorProgram(files []intake.File) (*grading.Program, error) {
	lang := intake.LanguageOf(files, r.Languages)
	if hasScripts(files) || lang == nil && language.Script().Compiles(files[0].Path) {
		kept, err := r.KeepFiles(files)
		return &grading.Program{Language: language.Script().Name, Files: kept}, err
	}
	if lang == nil {
		return nil, fmt.Errorf("%s: the validator is in no known language (%v), and has no build or run script", files[0].Origin, r.Languages.Names())
	}
	decoder := intake.Decoder{Given: r.Encoding}
	program, used, err := decoder.ReadProgram(files, lang, maxValidatorSource, r.Spool)
	for _, note := range decoder.Notes(used) {
		r.Warnf(files[0], "%s", note)
	}
	if err == nil && program.Refused != "" {
		err = fmt.Errorf("%s: %s", files[0].Origin, program.Refused)
	}
	return program, err
}
