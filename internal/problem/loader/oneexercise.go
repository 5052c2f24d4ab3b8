package loader

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"gradestream/internal/grading"
	"gradestream/internal/problem"
	"gradestream/internal/problem/contents"
	"gradestream/internal/problem/folder"
)

// correctInAssignment is correctExercises that reads one exercise's folder with the settings of the folder above it.
func (l *Loader) correctInAssignment(earlier *grading.Manifest, name string) (map[string]*problem.Problem, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	exercise, parent := filepath.Base(absolute), filepath.Dir(absolute)
	at := slices.IndexFunc(earlier.Problems, func(old grading.Problem) bool { return isExercise(old) && old.Name == exercise })
	if at < 0 {
		return l.correctExercises(earlier, name)
	}
	old := &earlier.Problems[at]
	isInAssignment := filepath.Base(parent) == old.Assignment.ExerciseOf
	if _, err := os.Stat(filepath.Join(parent, folder.SettingsFile)); err == nil || isInAssignment {
		all, err := l.correctExercises(earlier, parent)
		if err != nil {
			return nil, fmt.Errorf("%s is read as a part of %s: %w", name, parent, err)
		}
		if all[exercise] == nil {
			return nil, fmt.Errorf("%s is none of the exercises of %s", name, parent)
		}
		return map[string]*problem.Problem{exercise: all[exercise]}, nil
	}
	corrected, err := l.correctExercises(earlier, name)
	if err != nil || corrected[exercise] == nil {
		return corrected, err
	}
	if lost := lostAlone(earlier, old, &corrected[exercise].Problem); lost != "" {
		return nil, fmt.Errorf("%s would lose %s without the folder above it; put it in %s, the assignment's folder, and name it there",
			name, lost, old.Assignment.ExerciseOf)
	}
	return corrected, nil
}

// lostAlone names something that an exercise may have had from its assignment's settings, and now lacks.
func lostAlone(earlier *grading.Manifest, old, now *grading.Problem) string {
	has := func(p *grading.Problem, name string) bool {
		return slices.ContainsFunc(p.Assignment.With, func(file grading.SourceFile) bool { return file.Path == name })
	}
	for _, file := range old.Assignment.With {
		isShared := !slices.ContainsFunc(earlier.Problems, func(other grading.Problem) bool { return !has(&other, file.Path) })
		if isShared && !has(now, file.Path) && !contents.IsUnitTestFile(file.Path) {
			return file.Path
		}
	}
	hasPoints := func(d grading.Dataset) bool { return d.Test != nil && d.Test.Points > 0 }
	if slices.ContainsFunc(old.Datasets, hasPoints) && !slices.ContainsFunc(now.Datasets, hasPoints) {
		return "its points"
	}
	return ""
}
