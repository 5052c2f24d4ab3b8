package unittest

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"gradestream/internal/language"
)

var (
	pyImport       = regexp.MustCompile(`(?m)^(?:from\s+([\w.]+)\s+)?import\b([^;\n]*)`)
	pyImportedName = regexp.MustCompile(`(?:^|[,(])[\s\\]*([\w.]+)`)
	pyHelperName   = regexp.MustCompile(`(?i)(?:^|[/_])(?:helpers?|fixtures?|support|testing|tests?_?(?:utils?|helpers?|lib|data|cases|base))(?:[/_]|\.py$)`)
	pyUnfinished   = regexp.MustCompile(`(?im)\bTODO\b|NotImplementedError|your code|^\s*def .*:\s*(?:(?s:""".*?""")\s*)?(?:pass|\.\.\.)\s*$`)
)

// pyTools are modules that tests use, and do not test.
var pyTools = strings.Fields(`__future__ unittest pytest gradescope_utils os sys io re math random time json typing
	pathlib tempfile contextlib collections itertools functools string copy`)

// Imported is a file of the teacher's that Python tests import, directly or through a helper.
type Imported struct {
	Path string
	// IsHelper is set if it evidently serves the tests, and so is neither a solution nor a starter.
	IsHelper bool
}

// FindImported lists the files among others that tests import. joined names those that every hand-in gets already.
func FindImported(tests, others []language.File, joined []string) (found []Imported) {
	importers := slices.Clone(tests)
	testsSomethingElse := false
	for i := 0; i < len(importers); i++ {
		for _, modules := range pyImports(importers[i]) {
			files := pyFilesOf(modules, path.Dir(importers[i].Path), others)
			top, _, _ := strings.Cut(modules[0], ".")
			testsSomethingElse = testsSomethingElse || len(files) == 0 && !slices.Contains(pyTools, top)
			for _, file := range files {
				if slices.ContainsFunc(found, func(other Imported) bool { return other.Path == file.Path }) {
					continue
				}
				isHelper := slices.Contains(joined, file.Path) || looksLikeHelper(file, tests)
				found = append(found, Imported{file.Path, isHelper})
				if isHelper {
					importers = append(importers, file)
				}
			}
		}
	}
	// Beside a solution, a helper may be a part of it. And where nothing else is imported, it is what is tested.
	if !testsSomethingElse || slices.ContainsFunc(found, func(file Imported) bool { return !file.IsHelper }) {
		for i := range found {
			found[i].IsHelper = slices.Contains(joined, found[i].Path)
		}
	}
	return found
}

func looksLikeHelper(file language.File, tests []language.File) bool {
	hasOwnTests := slices.ContainsFunc(tests, func(test language.File) bool { return path.Base(test.Path) == "test_"+path.Base(file.Path) })
	servesTests := pyHelperName.MatchString(file.Path) || strings.Contains(string(file.Content), "pytest.fixture")
	return servesTests && !hasOwnTests && !pyUnfinished.Match(file.Content)
}

// pyImports gives, for each thing that a file imports, the modules that this may load.
func pyImports(file language.File) (imports [][]string) {
	for _, statement := range pyImport.FindAllStringSubmatch(parsePython(file).code, -1) {
		from := strings.TrimLeft(statement[1], ".")
		var modules []string
		for _, name := range pyImportedName.FindAllStringSubmatch(statement[2], -1) {
			if from == "" {
				imports = append(imports, []string{name[1]})
			}
			modules = append(modules, from+"."+name[1])
		}
		if from != "" {
			imports = append(imports, append([]string{from}, modules...))
		}
	}
	return imports
}

// pyFilesOf finds modules and their packages, in a folder or at the top.
func pyFilesOf(modules []string, folder string, files []language.File) (found []language.File) {
	for _, file := range files {
		stem := strings.TrimSuffix(strings.TrimSuffix(file.Path, ".py"), "/__init__")
		if slices.ContainsFunc(modules, func(module string) bool {
			name := strings.ReplaceAll(module, ".", "/")
			return strings.HasPrefix(name+"/", stem+"/") || stem != folder && strings.HasPrefix(path.Join(folder, name)+"/", stem+"/")
		}) {
			found = append(found, file)
		}
	}
	return found
}
