// Package kattis reads packages in the Kattis and ICPC format, legacy or 2025-09, with DOMjudge's additions.
package kattis

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem"
	"gradestream/internal/problem/contents"
)

// Format is the problem package format.
type Format struct{ problem.Env }

// Detect looks for a package's settings, or its groups of tests.
func (Format) Detect(tree *intake.Tree) bool {
	return slices.ContainsFunc(tree.Files, func(file intake.File) bool {
		isTest := strings.HasPrefix(file.Path, "data/secret/") || strings.HasPrefix(file.Path, "data/sample/")
		return file.Path == contents.SettingsFile || file.Path == contents.DOMjudgeFile || isTest && !strings.Contains(file.Path, "/.")
	})
}

// reader is a package while it is read.
type reader struct {
	*contents.Contents
	settings settings
	static   []staticTest
}

// Load reads a whole package.
func (f Format) Load(tree *intake.Tree) (*problem.Problem, error) {
	c, err := contents.Open(f.Env, contents.WithoutIgnored(f.Env, tree))
	if err != nil {
		return nil, err
	}
	r := &reader{Contents: c}
	if err := r.readSettings(); err != nil {
		return nil, err
	}
	loaded := &problem.Problem{Timing: r.settings.timing(), Problem: grading.Problem{
		Name: tree.Name, Limits: r.settings.limits(), FileWriting: r.settings.AllowFileWriting, ValidatorArgs: r.settings.ValidatorFlags.List,
		SubmitAnswer: r.settings.says("submit-answer"),
	}}
	loaded.Findings = ignoredSolutions(tree, c)
	loaded.ReadValidation = func() (*problem.Validation, error) { return r.readValidation(loaded) }
	for _, step := range []func(*problem.Problem) error{
		r.readTimeLimit, r.readValidator, r.readOwnTests, r.readStaticTests, r.readScoring, r.scoreStaticTests,
		r.readIncluded, r.readLanguages, r.readSolutions,
	} {
		if err := step(loaded); err != nil {
			return nil, err
		}
	}
	return loaded, nil
}

// ignoredSolutions keeps a submission whose name the format ignores from passing for one that was verified.
func ignoredSolutions(tree *intake.Tree, kept *contents.Contents) (findings []grading.Finding) {
	for _, file := range tree.Files {
		if _, isKept := kept.File(file.Path); !isKept && strings.HasPrefix(file.Path, "submissions/") {
			findings = append(findings, grading.Finding{Level: grading.NotChecked, Message: file.Path + ": the format ignores such a name"})
		}
	}
	return findings
}

// LoadTests reads the package's data folder, and none of its settings.
func (f Format) LoadTests(tree *intake.Tree, into *grading.Problem) ([]grading.Dataset, error) {
	c, err := contents.Open(f.Env, contents.WithoutIgnored(f.Env, tree))
	if err != nil {
		return nil, err
	}
	return c.ReadTests(c.DropOtherGroups(c.Under("data")), into)
}

func (r *reader) readTimeLimit(loaded *problem.Problem) error {
	if loaded.Limits.Time != 0 {
		loaded.TimeOrigin = "from " + contents.SettingsFile
		return nil
	}
	if err := r.ReadTimeLimit(loaded); err != nil {
		return err
	}
	if loaded.Limits.Time == 0 && loaded.SubmitAnswer {
		// Speed is no part of such a problem, and answers give no time to infer from.
		loaded.Limits.Time, loaded.TimeOrigin = time.Minute, "the default for a submit-answer problem"
	}
	return nil
}

func (r *reader) readOwnTests(loaded *problem.Problem) (err error) {
	files := r.Under("data")
	if len(files) == 0 {
		// DOMjudge's first format kept its tests beside the settings.
		files = slices.DeleteFunc(r.Under(""), func(f intake.File) bool { return strings.Contains(f.Path, "/") })
	}
	loaded.Datasets, err = r.ReadTests(r.DropOtherGroups(files), &loaded.Problem)
	return err
}

// topLevel groups files by the first element of their paths, in order. A folder's files lose that element.
func topLevel(files []intake.File) []intake.HandIn {
	var groups []intake.HandIn
	for _, file := range files {
		top, rest, isInside := strings.Cut(file.Path, "/")
		if len(groups) == 0 || groups[len(groups)-1].Name != top {
			groups = append(groups, intake.HandIn{Name: top, Direct: !isInside})
		}
		file.Path = cmp.Or(rest, top)
		groups[len(groups)-1].Files = append(groups[len(groups)-1].Files, file)
	}
	return groups
}

// readIncluded reads the files that the package adds to every program.
func (r *reader) readIncluded(loaded *problem.Problem) error {
	for _, group := range topLevel(r.Under("include")) {
		key := group.Name
		if known, err := r.Languages.Find(key); err == nil && loaded.Included[known.Name] == nil { // python3 goes before python3numpy.
			key = known.Name
		} else if key != grading.AnyLanguage {
			continue
		}
		files, err := r.KeepFiles(r.WithConstants(group.Files))
		if err != nil {
			return err
		}
		if loaded.Included == nil {
			loaded.Included = map[string][]grading.SourceFile{}
		}
		loaded.Included[key] = files
	}
	return nil
}

func (r *reader) readLanguages(loaded *problem.Problem) error {
	if slices.Contains(r.settings.Languages.List, "all") {
		return nil
	}
	for _, name := range r.settings.Languages.List {
		if known, err := r.Languages.Find(name); err == nil {
			name = known.Name
		}
		loaded.Languages = append(loaded.Languages, name)
	}
	return nil
}
