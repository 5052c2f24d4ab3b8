package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/project"
	"gradestream/internal/text"
	"gradestream/internal/unittest"
)

const (
	// maxDataSize bounds the data files of one program together.
	maxDataSize = 16 << 20
	// maxProjectFile bounds what is read of a file that describes a project, such as pom.xml.
	maxProjectFile = 1 << 20
)

var whyTooMuchData = fmt.Sprintf("past the limit of %s for a program's data", text.Size(maxDataSize))

// readProgram finds the program in a hand-in that has source code, and notes what became of each file.
func (p *Plan) readProgram(h *handIn, lang *language.Definition) error {
	problem := &p.Manifest.Problems[h.submission.Problem]
	if slices.Contains(problem.Frameworks(), unittest.GoTest) && lang.Name == problem.Languages[0] {
		return p.readGoModule(h, problem)
	}
	sources := slices.DeleteFunc(slices.Clone(h.files), func(file intake.File) bool { return !p.isSourceOrHeader(h, file) })
	// The start may be among the problem's own files, and so cannot be looked for here.
	takeAll := p.WholePrograms || problem.IncludedFor(lang.Name, lang.VariantOf) != nil
	isLone := len(h.files) == 1 && p.mainFor(h) == "" && len(problem.Assignment.With) == 0
	takeAll = takeAll && len(problem.Assignment.With) == 0
	// A header may be all that the teacher's code needs.
	hasSource := slices.ContainsFunc(sources, func(f intake.File) bool { return lang.Compiles(f.Path) || len(problem.Assignment.With) > 0 })
	hasSource = hasSource || problem.HasUnitTests() && problem.Assignment.Build != ""
	if takeAll || isLone || len(sources) > intake.MaxSourceFiles || !hasSource {
		program, used, err := h.decoder.ReadProgram(h.files, lang, problem.Limits.Source, p.spool)
		h.submission.Program, h.used = program, used
		if err != nil {
			return err
		}
		return p.yieldToIncluded(h, lang)
	}
	return p.readProject(h, sources, problem)
}

func (p *Plan) isSourceOrHeader(h *handIn, file intake.File) bool {
	return file.Unusable == "" && slices.ContainsFunc(p.languagesFor(h), func(lang *language.Definition) bool { return lang.Uses(file.Path) })
}

func (p *Plan) readProject(h *handIn, sources []intake.File, problem *grading.Problem) error {
	teachers, err := p.contentsOf(problem.Assignment.With)
	if err != nil {
		return err
	}
	byPath, limit := map[string]intake.File{}, problem.Limits.Source
	input := project.HandIn{Teachers: teachers, Unwrapped: slices.Collect(maps.Keys(h.unwrapped)), Read: func(name string) []byte { return byPath[name].Head(maxProjectFile) }}
	for _, file := range h.files {
		if file.Unusable != "" {
			continue
		}
		byPath[file.Path] = file
		if !p.isSourceOrHeader(h, file) {
			input.Others = append(input.Others, file.Path)
		}
	}
	contents := map[string][]byte{}
	for _, file := range sources {
		content, err := h.decoder.ReadSource(file, limit)
		if err != nil {
			return err
		}
		contents[file.Path] = content
		input.Sources = append(input.Sources, language.File{Path: file.Path, Content: content})
	}
	found, err := project.Find(input, project.Options{Languages: p.languagesFor(h), Main: p.mainFor(h)})
	if undecided, ok := errors.AsType[*project.UndecidedError](err); ok {
		h.giveUp(concernUndecided, undecided.Error())
		return nil
	}
	// The script that makes a Scala program's tests is not that program.
	if foreign := h.foreignSource(); foreign != "" && !found.ReadsInput && path.Ext(foreign) != ".sh" && p.mainFor(h) == "" && len(teachers) == 0 && h.yielding == nil {
		h.giveUp(concernLanguage, fmt.Sprintf("%s is %s; if %s is the program, name it with --main",
			foreign, h.foreign[foreign], cmp.Or(found.Main, found.Files[0].Path)))
		return nil
	}
	if !slices.ContainsFunc(found.Files, func(file project.File) bool { return file.From != "" && !file.IsTeachers }) {
		// It is graded all the same, and its compiler says what is missing.
		h.used = append(h.used, found.Main)
	}
	h.support = found.Support
	if len(teachers) > 0 {
		h.note(concernFitted, found.Notes...)
	} else {
		h.note(concernStart, found.Notes...)
	}
	return p.storeProject(h, found, func(name string) (intake.File, []byte) { return byPath[name], contents[name] }, limit)
}

// storeProject keeps a project's files in the spool. lookUp gives a file of the hand-in, and its text if it is a source.
func (p *Plan) storeProject(h *handIn, found *project.Project, lookUp func(string) (intake.File, []byte), limit int64) error {
	program := &grading.Program{Language: found.Language.Name, Class: found.Class, Launcher: found.Launcher}
	h.submission.Program = program
	sourceRoom, dataRoom := limit, int64(maxDataSize)
	for _, file := range found.Files {
		if file.IsTeachers {
			with := p.Manifest.Problems[h.submission.Problem].Assignment.With
			kept := with[slices.IndexFunc(with, func(kept grading.SourceFile) bool { return kept.Path == file.From })]
			program.Files = append(program.Files, grading.SourceFile{Path: file.Path, Content: kept.Content, AsIs: file.AsIs, Teachers: true})
			continue
		}
		original, content := lookUp(file.From)
		isCounted := slices.Contains(h.used, file.From)
		switch {
		case file.Generated != nil:
			content = file.Generated
		case content == nil:
			content = original.Head(maxDataSize + 1)
			if file.IsText {
				content = h.decoder.DecodeSource(file.From, content)
			}
			if !isCounted && int64(len(content)) > dataRoom {
				h.reasons[file.From] = whyTooMuchData
				continue
			}
			if !isCounted {
				dataRoom -= int64(len(content))
			}
		case !isCounted:
			sourceRoom -= int64(len(content))
		}
		ref, err := p.spool.Add(content)
		if err != nil {
			return err
		}
		h.used = append(h.used, file.From)
		program.Files = append(program.Files, grading.SourceFile{
			Path: file.Path, Content: ref, AsIs: file.AsIs, Generated: file.Generated != nil, FirstHash: h.decoder.FirstHash(file.From),
		})
	}
	if len(program.Files) > 1 {
		program.Main = found.Main
	}
	if sourceRoom < 0 {
		h.submission.Program = &grading.Program{Language: program.Language, Refused: intake.SourceTooLarge(limit)}
	}
	return nil
}
