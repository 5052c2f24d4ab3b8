package plan

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"gradestream/internal/intake"
	"gradestream/internal/language"
	"gradestream/internal/project"
)

// hasSource reports whether a hand-in holds source code in one of the languages.
func hasSource(handIn *intake.HandIn, languages language.Set) bool {
	return handIn.Line != "" || intake.LanguageOf(handIn.Files, languages) != nil ||
		slices.ContainsFunc(handIn.Files, func(file intake.File) bool { return sourceNameOf(file, languages) != "" })
}

// Kinds reports whether any of the hand-ins is a program, and whether any other may hold answers.
func Kinds(handIns []intake.HandIn, languages language.Set) (programs, answers bool) {
	for i := range handIns {
		isProgram := hasSource(&handIns[i], languages)
		programs, answers = programs || isProgram, answers || !isProgram && slices.ContainsFunc(handIns[i].Files, func(file intake.File) bool {
			return looksLikeAnswer(&handIns[i], file)
		})
	}
	return programs, answers
}

// isClassOfPrograms reports whether as many of the hand-ins that were not given by name hold source code as hold answers.
func isClassOfPrograms(handIns []intake.HandIn, languages language.Set) bool {
	programs, answers := 0, 0
	for i := range handIns {
		switch handIn := &handIns[i]; {
		case handIn.Direct:
		case hasSource(handIn, languages), slices.ContainsFunc(handIn.Files, isForeign):
			programs++
		case slices.ContainsFunc(handIn.Files, func(file intake.File) bool { return looksLikeAnswer(handIn, file) }):
			answers++
		}
	}
	return programs > 0 && programs >= answers
}

func isForeign(file intake.File) bool { return project.ForeignLanguage(file.Path) != "" }

// looksLikeAnswer goes by the file alone. One that was given by name may be called anything that an answer is.
func looksLikeAnswer(handIn *intake.HandIn, file intake.File) bool {
	hasExtension := slices.Contains(answerExtensions, file.Ext())
	switch {
	case file.Unusable != "":
		return false
	case handIn.Direct:
		return hasExtension || file.Ext() == ""
	}
	return hasExtension && !isCompiled(file) && (file.Ext() != ".txt" || !project.IsProjectFile(file.Path))
}

// mayAnswer keeps the notes and saved output in a class of programs from being graded.
// There only a .out or .ans that lies in the collection by itself is an answer.
func (p *Plan) mayAnswer(handIn *intake.HandIn, file intake.File) bool {
	standsAlone := handIn.ID == "" && len(handIn.Files) == 1 && path.Base(handIn.Name) == file.Path && file.Ext() != ".txt"
	return looksLikeAnswer(handIn, file) && (!p.classOfPrograms || handIn.Direct || standsAlone)
}

// isCompiled tells a compiler's a.out from the answer to a.in.
func isCompiled(file intake.File) bool {
	if file.Unusable != "" || !strings.EqualFold(path.Base(file.Path), "a.out") && file.Ext() != ".exe" && file.Ext() != ".class" {
		return false
	}
	head := file.Head(1024)
	return bytes.HasPrefix(head, []byte("\x7fELF")) || bytes.Contains(head, []byte("\x00\x00\x00"))
}
