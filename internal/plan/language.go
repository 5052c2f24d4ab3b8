package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/language"
)

// languagesFor gives the languages that a hand-in may be in.
func (p *Plan) languagesFor(h *handIn) language.Set {
	switch {
	case h.named != nil:
		return language.Set{h.named}
	case h.yielding != nil:
		return append(slices.Clone(p.unyielding), h.yielding)
	}
	return p.unyielding
}

// chooseYielding decides, by some of a hand-in's files, whether it is in a language that yields to others.
// The files in all other such languages are set aside.
func (p *Plan) chooseYielding(h *handIn, files []intake.File) {
	if h.hasChosen || h.named != nil {
		return
	}
	h.hasChosen = true
	chosen := p.languageOfMain(h, files)
	if chosen == nil {
		chosen = languageBesideAnswers(h.HandIn, files, p.languages)
	}
	for _, file := range h.files {
		switch lang := p.languages.OfFile(file.Path); {
		case lang == nil || !lang.Yields():
		case lang != chosen:
			h.setForeign(file.Path, fmt.Sprintf("source code in %s, which counts only by itself or if --main names it", lang.Title))
		case lang.Usable() != nil:
			h.setForeign(file.Path, whyUnusable(lang))
		default:
			h.yielding = lang
		}
	}
}

// languageOfMain is the language that yields, if the start is named and only files in that one have the name.
func (p *Plan) languageOfMain(h *handIn, files []intake.File) *language.Definition {
	main := "/" + strings.ToLower(path.Clean(p.mainFor(h)))
	if main == "/." {
		return nil
	}
	named := slices.DeleteFunc(slices.Clone(files), func(file intake.File) bool {
		name := "/" + strings.ToLower(file.Path)
		return !strings.HasSuffix(name, main) && !strings.HasSuffix(intake.Stem(name), main)
	})
	return intake.LanguageOf(named, p.languages)
}

// languageBesideAnswers is the language of some files, unless they are answers with a script such as plot.js.
func languageBesideAnswers(handIn *intake.HandIn, files []intake.File, languages language.Set) *language.Definition {
	lang := intake.LanguageOf(files, languages)
	if lang == nil || !lang.Yields() {
		return lang
	}
	isProgram := func(file intake.File) bool {
		return lang.Compiles(file.Path) && !helperName.MatchString(path.Base(file.Path))
	}
	isAnswer := func(file intake.File) bool { return file.Ext() != ".txt" && looksLikeAnswer(handIn, file) }
	if !slices.ContainsFunc(files, isProgram) && slices.ContainsFunc(files, isAnswer) {
		return nil
	}
	return lang
}

func whyUnusable(lang *language.Definition) string {
	return fmt.Sprintf("source code in %s, which is not run here (%v)", lang.Title, lang.Usable())
}

// settleLanguage follows a program's #! line, and gives up on one that nothing can run.
func (p *Plan) settleLanguage(h *handIn) error {
	program := h.submission.Program
	if program == nil || program.Language == language.Script().Name {
		return nil
	}
	lang, err := p.languages.Find(program.Language)
	if err != nil {
		return err
	}
	if h.named == nil {
		lang, err = p.followInterpreterLine(h, lang)
		if err != nil {
			return err
		}
	}
	program.Language, program.VariantOf = lang.Name, lang.VariantOf
	if lang.Usable() != nil {
		h.giveUp(concernLanguage, cmp.Or(program.Start(), "it")+" is "+whyUnusable(lang))
	}
	return nil
}

// followInterpreterLine gives the variant of a language that the start asks for. If the start is not known, any file may ask.
func (p *Plan) followInterpreterLine(h *handIn, lang *language.Definition) (*language.Definition, error) {
	if !slices.ContainsFunc(p.languages, func(other *language.Definition) bool { return other.VariantOf == lang.Name }) {
		return lang, nil
	}
	program := h.submission.Program
	for _, file := range program.Files {
		if file.Teachers || !lang.Compiles(file.Path) || program.Main != "" && file.Path != program.Main {
			continue
		}
		source, err := p.readStored(file.Content)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", file.Path, err)
		}
		variant := p.languages.VariantFor(lang.Name, source)
		if variant == nil {
			continue
		}
		if err := variant.Usable(); err != nil {
			h.note(concernInterpreter, fmt.Sprintf("%s asks for %s, but was run with %s: %v.", file.Path, variant.Title, lang.Title, err))
			return lang, nil
		}
		return variant, nil
	}
	return lang, nil
}

// whyNotAllowed is empty for a language that the problem allows. With a language, it allows the variants.
func (p *Plan) whyNotAllowed(problem *grading.Problem, name string) string {
	if problem.Languages == nil || slices.Contains(problem.Languages, name) {
		return ""
	}
	if lang, err := p.languages.Find(name); err == nil && slices.Contains(problem.Languages, lang.BaseName()) {
		return ""
	}
	return fmt.Sprintf("it is in %s, and the problem allows only %s", name, strings.Join(problem.Languages, ", "))
}
