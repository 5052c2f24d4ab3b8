package judge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"gradestream/internal/grading"
	"gradestream/internal/runner"
)

// prepareWorkDir gives the job a working folder of its own if the test has files for it, or it may write.
func (e *evaluation) prepareWorkDir(ctx context.Context, test *openTest, job *runner.Job) error {
	assignment := &e.problem.Assignment
	job.Workspace, job.Spawn, job.Unplaced = e.allowsFiles, e.allowsProcesses, assignment.OutputFile
	if len(test.Files) == 0 && !e.problem.FileWriting && !job.Workspace && assignment.InputFile == "" {
		return nil
	}
	folder, remove, err := e.runner.WorkDir()
	if err != nil {
		return err
	}
	test.releases = append(test.releases, remove)
	job.Dir, job.Read = folder, []string{folder}
	if e.problem.FileWriting {
		job.Write = job.Read
	}
	for _, file := range test.Files {
		kept, err := e.fileOf(ctx, test, file.Content)
		if err == nil {
			err = copyInto(folder, file.Path, kept)
		}
		if err != nil {
			return err
		}
	}
	if assignment.InputFile != "" {
		return copyInto(folder, assignment.InputFile, test.input)
	}
	return nil
}

// copyInto makes a copy, since a program that may write could change the cached file through a link.
func copyInto(folder, name, from string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	target, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// openOutputFile opens what a program left under a name, or returns nil. No link leads it out of the program's own folders.
func openOutputFile(folder, name string) *os.File {
	root, err := os.OpenRoot(filepath.Dir(folder))
	if err != nil {
		return nil
	}
	defer root.Close()
	file, err := root.OpenFile(filepath.Join(filepath.Base(folder), name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		closeAll(file)
		return nil
	}
	return file
}

// judgeOutputFile checks the file that takes the place of standard output.
func (e *evaluation) judgeOutputFile(ctx context.Context, run endedRun, stdout *os.File, checker outputChecker, span *grading.Span) error {
	name := e.problem.Assignment.OutputFile
	if file := openOutputFile(run.job.Dir, name); file != nil {
		defer file.Close()
		return checker.judge(ctx, file, span)
	}
	span.Verdict, span.Message = grading.WA, fmt.Sprintf("the program wrote no file %s", name)
	if info, err := stdout.Stat(); err == nil && info.Size() > 0 {
		span.Message += "; what it prints does not count"
	}
	span.Details = []grading.Detail{exampleOf(run.input, span)}
	return nil
}
