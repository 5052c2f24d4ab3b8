package loader

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gradestream/internal/intake"
	"gradestream/internal/problem/contents"
)

// maxContestDepth reaches the packages of year/round/day/problems/name.
const maxContestDepth = 6

// packageMarks are what the top folder of a package holds, one or another.
var packageMarks = []string{contents.SettingsFile, contents.DOMjudgeFile, "problem.xml", "data/secret", "data/sample", "submissions/accepted"}

func isPackageFolder(folder string) bool {
	return slices.ContainsFunc(packageMarks, func(mark string) bool {
		_, err := os.Lstat(filepath.Join(folder, mark))
		return err == nil
	})
}

// PackagesIn lists the packages below a folder, in order. It gives none if the path is a package itself, or no folder.
func (l *Loader) PackagesIn(name string) []string {
	if info, err := os.Stat(name); err != nil || !info.IsDir() || isPackageFolder(name) {
		return nil
	}
	return l.packagesBelow(name, maxContestDepth)
}

func (l *Loader) packagesBelow(folder string, depth int) (found []string) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		l.Warn(err.Error() + "; no package is looked for there")
	}
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."), entry.Name() == "__MACOSX":
		case isPackageFolder(name):
			found = append(found, name)
		case entry.IsDir() && depth > 1:
			found = append(found, l.packagesBelow(name, depth-1)...)
		case entry.IsDir():
			l.Warn(name + ": it lies too deep, and no package is looked for there")
		case entry.Type().IsRegular() && l.isPackageArchive(name):
			found = append(found, name)
		}
	}
	return found
}

// isPackageArchive passes over the zip that a contest's tools leave beside a package's folder.
// One that does not open may be a package, and is kept so that its fault is reported.
func (l *Loader) isPackageArchive(name string) bool {
	stem := strings.TrimSuffix(intake.ArchiveStem(name), ".kpp")
	if stem == name || isPackageFolder(stem) {
		return false
	}
	quiet := l.Env.Env
	quiet.Warn = func(string) {}
	tree, err := intake.OpenTree(name, quiet)
	return err != nil || slices.ContainsFunc(tree.Files, func(file intake.File) bool {
		return slices.ContainsFunc(packageMarks, func(mark string) bool { return strings.HasPrefix(file.Path+"/", mark+"/") })
	})
}
