package plan

import (
	"path"
	"slices"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/unittest"
)

// readGoModule makes one module of a hand-in and the teacher's tests, since go test builds a package and not a start.
func (p *Plan) readGoModule(h *handIn, problem *grading.Problem) error {
	handIn, isTooLarge, err := h.goFiles(problem.Limits.Source)
	if err != nil {
		return err
	}
	var teacher []language.File
	for _, file := range problem.Assignment.With {
		content, err := p.readStored(file.Content)
		if err != nil {
			return err
		}
		teacher = append(teacher, language.File{Path: file.Path, Content: content})
	}
	module, undecided := unittest.LayOutGo(handIn, teacher)
	if undecided != "" {
		h.giveUp(concernUndecided, undecided)
		return nil
	}
	program := &grading.Program{Language: problem.Languages[0], Main: module.Entry}
	h.submission.Program, h.used = program, module.Used
	if isTooLarge {
		program.Main, program.Refused = "", intake.SourceTooLarge(problem.Limits.Source)
		return nil
	}
	for _, file := range module.Files {
		content, err := p.spool.Add(file.Content)
		if err != nil {
			return err
		}
		program.Files = append(program.Files, grading.SourceFile{
			Path: file.Path, Content: content, AsIs: true, Generated: !slices.Contains(module.Used, module.Root+file.Path),
		})
	}
	return nil
}

// goFiles reads a hand-in's Go sources and go.mod files.
func (h *handIn) goFiles(limit int64) (files []language.File, isTooLarge bool, err error) {
	room := limit
	for _, file := range h.files {
		if file.Unusable != "" || path.Ext(file.Path) != ".go" && path.Base(file.Path) != "go.mod" {
			continue
		}
		content, err := h.decoder.ReadSource(file, limit)
		if err != nil {
			return nil, false, err
		}
		files, room = append(files, language.File{Path: file.Path, Content: content}), room-int64(len(content))
		if room < 0 {
			break
		}
	}
	return files, room < 0, nil
}
