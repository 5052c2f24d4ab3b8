package service

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/plan"
	"gradestream/internal/problem"
	"gradestream/internal/problem/loader"
	"gradestream/internal/text"
)

// ErrNoneVerified means that each package of a contest was left out, with a warning. No batch is made.
var ErrNoneVerified = errors.New("none of the packages could be verified")

// VerifyRequest asks whether packages are sound, and their reference solutions get their expected verdicts.
type VerifyRequest struct {
	BatchOptions
	// Packages are paths of packages, or of folders that hold some.
	Packages []string
	// Submissions, if set, selects reference solutions by name, folder or pattern.
	Submissions []string
	Overrides   grading.Overrides
	Encoding    text.Encoding
	// OutputListsNotRun says that the output names the solutions that cannot be run, so no warning need do so.
	OutputListsNotRun bool
}

// candidate is a package that is to be verified.
type candidate struct {
	path   string
	loaded *problem.Problem
	// err is why it cannot be.
	err error
}

// verification is a request on its way to a batch.
type verification struct {
	*VerifyRequest
	load       *loader.Loader
	candidates []*candidate
	// isContest is set unless the request is for one package, whose fault is then an error.
	isContest bool
}

// Verify stores packages' reference solutions and checks as one batch, and writes what became of them.
func (s *Service) Verify(ctx context.Context, req VerifyRequest) error {
	if err := req.check(); err != nil {
		return err
	}
	spool, err := blob.NewSpool()
	if err != nil {
		return err
	}
	defer spool.Close()
	v := &verification{VerifyRequest: &req, load: s.newLoader(ctx, spool, nil, req.Overrides, req.Encoding)}
	if err := readInput(ctx, v.read); err != nil {
		return err
	}
	return s.withBroker(ctx, func(c *connection) error { return c.verify(ctx, v) })
}

func (v *verification) read() error {
	v.isContest = len(v.Packages) > 1
	seen := map[string]bool{}
	for _, given := range v.Packages {
		paths := v.load.PackagesIn(given)
		v.isContest = v.isContest || paths != nil
		if paths == nil {
			paths = []string{given}
		}
		for _, name := range paths {
			if absolute, _ := filepath.Abs(name); !seen[absolute] {
				seen[absolute] = true
				v.candidates = append(v.candidates, &candidate{path: name})
			}
		}
	}
	for _, one := range v.candidates {
		one.loaded, one.err = v.loadPackage(one.path)
		if one.err != nil && !v.isContest || errors.Is(one.err, blob.ErrSpool) {
			return one.err
		}
	}
	v.nameApart()
	return v.checkSelection()
}

func (v *verification) loadPackage(name string) (*problem.Problem, error) {
	loaded, err := v.load.Load(name)
	if err != nil {
		return nil, err
	}
	if len(loaded.Solutions) == 0 {
		return nil, fmt.Errorf("%s: expected a package with submissions, as in submissions/accepted/; found none", name)
	}
	noted := map[string]bool{"": true}
	for _, solution := range loaded.Solutions {
		if !noted[solution.Note] {
			noted[solution.Note] = true
			v.load.Warn(name + ": " + solution.Note)
		}
	}
	return loaded, nil
}

// nameApart names packages by their paths where their own names are the same, since results go by name.
func (v *verification) nameApart() {
	counts := map[string]int{}
	for _, one := range v.candidates {
		if one.err == nil {
			counts[one.loaded.Name]++
		}
	}
	for _, one := range v.candidates {
		if one.err == nil && counts[one.loaded.Name] > 1 {
			one.loaded.Name = filepath.ToSlash(filepath.Clean(one.path))
		}
	}
}

// isMeantBy reports whether a user's word names a solution: by its name, folder or file, by a pattern, or by its path on disk.
func (c *candidate) isMeantBy(wanted, solution string) bool {
	wanted = path.Clean(filepath.ToSlash(wanted))
	onDisk, _ := filepath.Abs(filepath.Join(c.path, "submissions", solution))
	if given, _ := filepath.Abs(wanted); given == onDisk {
		return true
	}
	folder, file, _ := strings.Cut(solution, "/")
	return slices.ContainsFunc([]string{solution, folder, file, "submissions/" + solution, c.loaded.Name + "/" + solution}, func(name string) bool {
		matches, _ := path.Match(wanted, name) // A malformed pattern may still be a name.
		return matches || name == wanted
	})
}

func (c *candidate) has(wanted string) bool {
	return c.err == nil && slices.ContainsFunc(c.loaded.Solutions, func(s problem.ReferenceSolution) bool { return c.isMeantBy(wanted, s.Name) })
}

// checkSelection refuses a name that means nothing, and drops the packages of which nothing is meant.
func (v *verification) checkSelection() error {
	for _, wanted := range v.Submissions {
		if !slices.ContainsFunc(v.candidates, func(one *candidate) bool { return one.has(wanted) }) {
			return fmt.Errorf("--submission: no submission is named %q; give a name such as accepted/a.py", wanted)
		}
	}
	if v.Submissions != nil {
		v.candidates = slices.DeleteFunc(v.candidates, func(one *candidate) bool { return one.err == nil && !slices.ContainsFunc(v.Submissions, one.has) })
	}
	return nil
}

func (c *connection) verify(ctx context.Context, v *verification) error {
	manifest := &grading.Manifest{Kind: grading.Verify}
	var leftOut []grading.Finding
	for _, one := range v.candidates {
		if one.err == nil {
			one.err = c.planPackage(ctx, v, one, manifest)
			if _, isOwnFault := errors.AsType[InputError](one.err); one.err != nil && (!isOwnFault || !v.isContest) {
				return one.err
			}
		}
		if one.err != nil {
			c.warnf("%s is not verified: %v", one.path, one.err)
			leftOut = append(leftOut, grading.Finding{Problem: filepath.ToSlash(one.path), Level: grading.Fault, Message: "not verified: " + one.err.Error()})
		}
	}
	if len(manifest.Tasks) == 0 {
		return ErrNoneVerified
	}
	manifest.Findings = append(manifest.Findings, leftOut...)
	v.Output = c.suggestingPyPy(v.Output)
	_, err := c.run(ctx, "verify", v.BatchOptions, manifest, v.load.Spool)
	return err
}

// planPackage gives a package its time limit, and adds it to the batch.
func (c *connection) planPackage(ctx context.Context, v *verification, one *candidate, into *grading.Manifest) error {
	var only func(string) bool
	if v.Submissions != nil {
		only = func(solution string) bool {
			return slices.ContainsFunc(v.Submissions, func(wanted string) bool { return one.isMeantBy(wanted, solution) })
		}
	}
	planned, err := plan.Verify(v.load.Env, one.loaded, c.canRun(ctx), only)
	if err != nil {
		return badInput(err)
	}
	manifest := &planned.Manifest
	if !v.OutputListsNotRun || v.Detach || len(manifest.Submissions) == 0 {
		for _, left := range manifest.NotRun {
			c.warnf("%s: %s is not run: %s", one.loaded.Name, left.Name, left.Reason)
		}
	}
	if len(manifest.Submissions) == 0 {
		return badInputf("%s: none of its submissions can be run", one.path)
	}
	if err := c.setTimeLimits(ctx, v.Name, v.load.Env, []*problem.Problem{one.loaded}, manifest); err != nil {
		return err
	}
	plan.Join(into, manifest)
	return nil
}
