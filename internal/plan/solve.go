package plan

import "gradestream/internal/grading"

// Solve makes the manifest of a batch that solves a built-in problem's datasets, with a task for each slice.
func Solve(problem grading.Problem) *grading.Manifest {
	manifest := &grading.Manifest{Kind: grading.Solve, Problems: []grading.Problem{problem}}
	for d, dataset := range problem.Datasets {
		for s := range dataset.Slices {
			part := grading.Part{Kind: grading.SolvePart, Dataset: d, Slice: s}
			manifest.Tasks = append(manifest.Tasks, grading.Task{Lane: grading.NativeLane, Parts: []grading.Part{part}})
		}
	}
	return manifest
}
