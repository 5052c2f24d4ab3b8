package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"gradestream/internal/grading"
	"gradestream/internal/language"
	"gradestream/internal/sandbox"
)

// sampleLimits are generous, since the sample shows only that the tools work.
var sampleLimits = grading.Limits{Time: 10 * time.Second, Memory: 256 << 20, Output: 1 << 20, CompileTime: time.Minute, CompileMemory: 1 << 30}

// kit is a language that this host has.
type kit struct {
	*language.Toolchain
	box      *sandbox.Sandbox
	readable []string
	cache    preparedCache

	// proving holds a token while the sample is tried, which guards the fields below.
	proving chan struct{}
	sample  *Build
	// compiled and ran are when the sample last began to do so with success.
	compiled, ran time.Time
}

func (r *Runner) kit(ctx context.Context, name string) (*kit, error) {
	return r.kits.Get(ctx, name, func() (*kit, int64, error) {
		box, err := r.sandbox()
		if err != nil {
			return nil, 0, fmt.Errorf("programs are refused: %w", err)
		}
		definition, err := append(language.Set{language.Script()}, r.opts.Languages...).Find(name)
		if err != nil {
			return nil, 0, fmt.Errorf("%w: %w", language.ErrMissing, err)
		}
		toolchain, err := definition.Detect(ctx)
		if err != nil {
			return nil, 0, err
		}
		home, _ := os.UserHomeDir()
		private := append(slices.Clone(r.opts.Private), home, os.TempDir())
		return &kit{
			Toolchain: toolchain, box: box, readable: slices.Clip(toolchain.Readable(private)),
			cache: preparedCache{busy: make(chan struct{}, 1)}, proving: make(chan struct{}, 1),
		}, 0, nil
	})
}

// Toolchain finds a language's tools, without trying them.
func (r *Runner) Toolchain(ctx context.Context, name string) (*language.Toolchain, error) {
	k, err := r.kit(ctx, name)
	if err != nil {
		return nil, err
	}
	return k.Toolchain, nil
}

// Prove runs the language's sample, which it compiles if need be. It is what tells a broken host from a broken submission.
func (r *Runner) Prove(ctx context.Context, name string) error {
	k, err := r.kit(ctx, name)
	if err != nil {
		return err
	}
	return r.prove(ctx, k, false)
}

// prove trusts only a trial that began after the call, since a toolchain can break at any moment.
// Callers that wait together share one.
func (r *Runner) prove(ctx context.Context, k *kit, compiler bool) (err error) {
	asked := time.Now()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case k.proving <- struct{}{}:
		defer func() { <-k.proving }()
	}
	if k.sample == nil || compiler && k.compiled.Before(asked) {
		err = r.compileSample(ctx, k)
	}
	if began := time.Now(); err == nil && !compiler && k.ran.Before(asked) {
		err = runSample(ctx, k.sample)
		if err == nil {
			k.ran = began
		}
	}
	if err != nil {
		k.keepSample(nil)
		return fmt.Errorf("the %s toolchain does not work here: %w", k.Title, err)
	}
	return nil
}

func (k *kit) keepSample(build *Build) {
	if k.sample != nil {
		k.sample.remove()
	}
	k.sample = build
}

func (r *Runner) compileSample(ctx context.Context, k *kit) error {
	began := time.Now()
	build, err := r.compile(ctx, k, []language.File{{Path: "sample" + k.Extensions[0], Content: []byte(k.Sample)}}, sampleLimits)
	if err != nil {
		return err
	}
	k.keepSample(build)
	if build.Refusal != "" {
		return errors.New("its sample does not compile: " + grading.FirstError(build.Refusal))
	}
	k.compiled = began
	return nil
}

func runSample(ctx context.Context, build *Build) error {
	stdout, err := sandbox.Buffer()
	if err != nil {
		return err
	}
	defer stdout.Close()
	outcome, err := build.Run(ctx, Job{
		Stdout: stdout, Time: sampleLimits.Time, Memory: sampleLimits.Memory, Output: sampleLimits.Output,
		// Scripts run only as validators, which may start programs.
		Spawn: build.Definition == language.Script(),
	})
	if err != nil {
		return err
	}
	if !outcome.Succeeded() {
		return fmt.Errorf("its sample %s: %s", outcome.Ending(), grading.FirstError(outcome.Stderr))
	}
	printed, err := io.ReadAll(io.NewSectionReader(stdout, 0, 100))
	if err == nil && string(bytes.TrimSpace(printed)) != "ok" {
		err = fmt.Errorf("its sample prints %q, not ok", printed)
	}
	return err
}

// Check is Prove for a worker's start, which a cache that takes long to prepare must not hold up.
func (r *Runner) Check(ctx context.Context, name string) (*language.Toolchain, error) {
	k, err := r.kit(ctx, name)
	if err != nil {
		return nil, err
	}
	if k.needsCache() && !r.isPrepared(k) {
		return k.Toolchain, nil
	}
	return k.Toolchain, r.Prove(ctx, name)
}
