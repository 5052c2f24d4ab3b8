package plan

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/project"
	"gradestream/internal/text"
)

// builtExtensions are those of compilers' output, which would make a build take old work for done.
var builtExtensions = []string{".o", ".obj", ".a", ".so", ".gch", ".class", ".pyc", ".exe"}

// mainFor names the file or class that starts a hand-in. The flag goes before the problem's setting.
func (p *Plan) mainFor(h *handIn) string {
	return cmp.Or(p.Main, p.Manifest.Problems[h.submission.Problem].Assignment.Main, h.main)
}

// contentsOf reads the source code among stored files. The others come without their content.
func (p *Plan) contentsOf(stored []grading.SourceFile) ([]language.File, error) {
	files := make([]language.File, len(stored))
	for i, file := range stored {
		files[i].Path = file.Path
		if !slices.ContainsFunc(p.languages, func(lang *language.Definition) bool { return lang.Uses(file.Path) }) {
			continue
		}
		content, err := p.readStored(file.Content)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", file.Path, err)
		}
		files[i].Content = content
	}
	return files, nil
}

// yieldToIncluded lets the main among a package's included files start the program.
func (p *Plan) yieldToIncluded(h *handIn, lang *language.Definition) error {
	program := h.submission.Program
	included, err := p.contentsOf(p.Manifest.Problems[h.submission.Problem].IncludedFor(lang.Name, lang.VariantOf))
	if err != nil || program == nil || program.Refused != "" || len(included) == 0 {
		return err
	}
	own, err := p.contentsOf(program.Files)
	if err != nil {
		return err
	}
	start, rewritten := project.YieldToIncluded(own, included, lang)
	if start == "" {
		return nil
	}
	program.Main, program.HandedIn = start, slices.Clone(program.Files)
	for i, file := range program.Files {
		if content, isRewritten := rewritten[file.Path]; isRewritten {
			program.Files[i].Generated = true
			program.Files[i].Content, err = p.spool.Add(content)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// keepHandIn stores all of a hand-in but what was compiled, and returns the paths that it kept.
func (p *Plan) keepHandIn(h *handIn) (kept []string, err error) {
	room := int64(maxDataSize)
	for _, file := range h.files {
		if file.Unusable != "" || slices.Contains(builtExtensions, file.Ext()) {
			continue
		}
		content := file.Head(room + 1)
		if bytes.HasPrefix(content, []byte("\x7fELF")) {
			h.reasons[file.Path] = "a compiled program, and only source code is run"
			continue
		}
		if int64(len(content)) > room {
			h.reasons[file.Path] = whyTooMuchData
			continue
		}
		room -= int64(len(content))
		if p.isCode(h, file, content) {
			content, _ = text.DecodeSource(content, h.decoder.Given, h.decoder.Likely)
		}
		ref, err := p.spool.Add(content)
		if err != nil {
			return nil, err
		}
		h.submission.Program.HandedIn = append(h.submission.Program.HandedIn, grading.SourceFile{Path: file.Path, Content: ref})
		kept = append(kept, file.Path)
	}
	return kept, nil
}

// isCode reports whether a file is one that line ends from Windows would break.
func (p *Plan) isCode(h *handIn, file intake.File, content []byte) bool {
	return p.isSourceOrHeader(h, file) || project.IsMakefile(file.Path) || file.Ext() == ".mk" || project.ForeignLanguage(file.Path) != "" || bytes.HasPrefix(content, []byte("#!"))
}
