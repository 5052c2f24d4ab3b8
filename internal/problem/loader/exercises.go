package loader

import (
	"errors"
	"fmt"
	"slices"

	"gradestream/internal/grading"
	"gradestream/internal/problem"
)

// flatten gives a problem's exercises, or else the problem itself.
func flatten(loaded *problem.Problem) []*problem.Problem {
	if len(loaded.Exercises) == 0 {
		return []*problem.Problem{loaded}
	}
	for _, exercise := range loaded.Exercises {
		exercise.Assignment.ExerciseOf = loaded.Name
	}
	return loaded.Exercises
}

func isExercise(p grading.Problem) bool { return p.Assignment.ExerciseOf != "" }

var errDataForExercises = errors.New("--data is for one problem, and this has exercises; correct their folders instead")

// correctExercises reads what name offers for an earlier grading's exercises: a whole assignment, or one exercise's folder.
// It returns them by name.
func (l *Loader) correctExercises(earlier *grading.Manifest, name string) (map[string]*problem.Problem, error) {
	find := func(name string) int {
		return slices.IndexFunc(earlier.Problems, func(old grading.Problem) bool { return isExercise(old) && old.Name == name })
	}
	l.AreExercises = func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return find(name) >= 0 })
	}
	loaded, err := l.loadAsSaved(name)
	if err != nil {
		return nil, err
	}
	corrected := map[string]*problem.Problem{}
	for _, exercise := range flatten(loaded) {
		if at := find(exercise.Name); at >= 0 {
			exercise.Assignment.ExerciseOf, corrected[exercise.Name] = earlier.Problems[at].Assignment.ExerciseOf, exercise
		} else if len(loaded.Exercises) > 0 {
			l.Warn(fmt.Sprintf("the batch has no exercise %s, and so none of its files; to add it, grade the hand-ins again", exercise.Name))
		}
	}
	if len(corrected) == 0 {
		return nil, fmt.Errorf("%s is none of the batch's exercises, and holds none of them, such as %s", name, earlier.Problems[0].Name)
	}
	for _, old := range earlier.Problems {
		if corrected[old.Name] == nil && len(loaded.Exercises) > 0 {
			l.Warn(fmt.Sprintf("%s has no exercise %s, which stays as it was", name, old.Name))
		}
	}
	return corrected, nil
}
