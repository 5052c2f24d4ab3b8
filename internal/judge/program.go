package judge

import (
	"context"
	"fmt"
	"os"

	"gradestream/internal/grading"
	"gradestream/internal/runner"
	"gradestream/internal/sandbox"
)

// trial is one submission's way through a problem's datasets.
type trial struct {
	*Judge
	blobs   grading.Blobs
	problem *grading.Problem
	// build is nil for answer files.
	build      *runner.Build
	validators []*runner.Build
	// broken, once set, is why the problem can judge nothing more.
	broken string
}

// judgeProgram compiles a program once and runs it on each dataset, for which there is a span each.
func (t *trial) judgeProgram(ctx context.Context, submission *grading.Submission, failFast bool, spans []grading.Span) error {
	if refused := submission.Program.Refused; refused != "" {
		failToCompile(spans, refused)
		return nil
	}
	// The validators come first, so that a worker that cannot run them hands the task on at no cost.
	releaseValidators, err := t.buildValidators(ctx)
	defer releaseValidators()
	if err != nil {
		return err
	}
	build, release, err := t.runner.Build(ctx, t.problem.WithIncluded(submission.Program), t.blobs, t.problem.Limits)
	defer release()
	if err != nil {
		return err
	}
	for i := range spans {
		spans[i].Toolchain = build.Release
	}
	t.build = build
	if build.Refusal != "" {
		failToCompile(spans, build.Refusal)
		return nil
	}
	for i := range spans {
		if t.broken != "" {
			setAll(spans[i:], grading.JE, t.broken)
			break
		}
		if err := t.judgeDataset(ctx, &t.problem.Datasets[i], &spans[i]); err != nil {
			return err
		}
		if failFast && !passed(&spans[i]) || submission.Promise.Settles(spans[i].Verdict) {
			setAll(spans[i+1:], grading.Skipped, "not run after a failure")
			break
		}
	}
	return nil
}

func setAll(spans []grading.Span, verdict grading.Verdict, message string) {
	for i := range spans {
		spans[i].Verdict, spans[i].Message = verdict, message
	}
}

// failToCompile gives the compiler's whole text with the first case only.
func failToCompile(spans []grading.Span, text string) {
	setAll(spans, grading.CE, grading.Excerpt([]byte(grading.FirstError(text)), 300))
	if text != spans[0].Message {
		spans[0].Details = []grading.Detail{{Case: spans[0].FirstCase, Verdict: grading.CE, Message: text}}
	}
}

func passed(span *grading.Span) bool { return span.Verdict.Passed() && len(span.Details) == 0 }

func (t *trial) judgeDataset(ctx context.Context, dataset *grading.Dataset, span *grading.Span) error {
	if dataset.Test != nil {
		return t.judgeTest(ctx, dataset, span)
	}
	path, release, err := t.inputFile(ctx, dataset)
	defer release()
	if err != nil {
		return err
	}
	return t.run(ctx, t.job(dataset), path, span, func(output *os.File) error { return t.checkCases(ctx, dataset, output, span) })
}

// run runs the program on an input file, and has the output checked if the run succeeds.
func (t *trial) run(ctx context.Context, job runner.Job, path string, span *grading.Span, check func(output *os.File) error) error {
	input, err := os.Open(path)
	if err != nil {
		return err
	}
	defer input.Close()
	output, err := sandbox.Buffer()
	if err != nil {
		return err
	}
	defer output.Close()
	job.Stdin, job.Stdout = input, output
	outcome, err := t.build.Run(ctx, job)
	if err != nil {
		return err
	}
	span.Usage = t.usage(job, outcome)
	if !outcome.Succeeded() {
		return t.blameRun(ctx, job, outcome, span)
	}
	return check(output)
}

func (t *trial) job(dataset *grading.Dataset) runner.Job {
	limits := t.problem.Limits
	return runner.Job{Time: limits.TimeFor(t.build.Name), Memory: limits.Memory, Output: limits.OutputFor(dataset)}
}

func (t *trial) usage(job runner.Job, outcome runner.Outcome) *grading.Usage {
	return &grading.Usage{
		CPUMillis: outcome.CPU.Milliseconds(), WallMillis: outcome.Wall.Milliseconds(), MemoryKiB: outcome.PeakMemory >> 10,
		TimeLimitMillis: job.Time.Milliseconds(), MemoryLimitKiB: (job.Memory + t.build.MemoryAllowance()) >> 10,
	}
}

// blameRun gives a failed run its verdict. Messages hold no measured figure, so equal runs read the same.
func (t *trial) blameRun(ctx context.Context, job runner.Job, outcome runner.Outcome, span *grading.Span) error {
	switch outcome.Exceeded {
	case sandbox.CPU:
		span.Verdict, span.Message = grading.TLE, fmt.Sprintf("the program used more than its %s of CPU time", job.Time)
	case sandbox.Wall:
		span.Verdict, span.Message = grading.TLE, fmt.Sprintf("the program was still sleeping or waiting after %s", runner.WallLimit(job.Time))
	case sandbox.Memory:
		span.Verdict, span.Message = grading.MLE, "the program needed more than its "+grading.Size(job.Memory)+" of memory"
	case sandbox.Output, sandbox.Disk:
		span.Verdict, span.Message = grading.OLE, "the program wrote more than its "+grading.Size(job.Output)+" of output"
	case sandbox.Tasks:
		span.Verdict, span.Message = grading.RTE, fmt.Sprintf("the program started more than %d threads", runner.MaxTasks)
	default:
		span.Verdict, span.Message = grading.RTE, "the program "+outcome.Ending()
		if outcome.Stderr != "" {
			// As with a compiler's text, one case carries it for all.
			whole := span.Message + "\n" + outcome.Stderr
			span.Details = []grading.Detail{{Case: span.FirstCase, Verdict: grading.RTE, Message: whole}}
		}
		return t.runner.Prove(ctx, t.build.Name)
	}
	return nil
}

// hasMany reports whether a batch begins with a good number of programs in this one's language.
func hasMany(manifest *grading.Manifest, program *grading.Program) bool {
	const many, lookedAt = 8, 100
	count := 0
	for _, task := range manifest.Tasks[:min(len(manifest.Tasks), lookedAt)] {
		if task.Lane == program.Language {
			count++
		}
	}
	return count >= many
}
