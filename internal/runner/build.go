package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/language"
	"gradestream/internal/sandbox"
	"gradestream/internal/text"
)

// What a compiler may use beside the problem's time and memory.
const (
	compileDisk    = 512 << 20
	compileThreads = 512
	compileStack   = 64 << 20
	maxCompileText = 8 << 10
)

// Build is a compiled program, or the reason why there is none.
type Build struct {
	*language.Toolchain
	// CompileError is the compiler's text when the program did not compile.
	CompileError string

	installed *installation
	// folder holds src, in which all commands run, and out.
	folder string
	place  language.Place
}

type buildKey struct {
	language string
	files    [sha256.Size]byte
	time     time.Duration
	memory   int64
}

// Build compiles a program, or finds the build of an equal one. It stays until release is called.
func (r *Runner) Build(ctx context.Context, program *grading.Program, blobs blob.Source, limits grading.Limits) (build *Build, release func(), err error) {
	key := buildKey{program.Language, sha256.Sum256(fmt.Appendf(nil, "%#v", program.Files)), limits.CompileTime, limits.CompileMemory}
	return r.builds.Hold(ctx, key, func() (*Build, int64, error) {
		lang, err := r.installation(ctx, program.Language)
		if err != nil {
			return nil, 0, err
		}
		files := make([]language.File, len(program.Files))
		for i, file := range program.Files {
			files[i].Path = file.Path
			files[i].Content, err = blob.Read(ctx, blobs, file.Content)
			if err != nil {
				return nil, 0, err
			}
		}
		build, err := r.compile(ctx, lang, files, limits)
		if err != nil {
			return nil, 0, err
		}
		if build.CompileError != "" {
			build.remove()
			return build, minBuildWeight, r.selfTest(ctx, lang, true)
		}
		return build, max(sizeOf(build.folder), minBuildWeight), nil
	})
}

func (r *Runner) compile(ctx context.Context, lang *installation, files []language.File, limits grading.Limits) (*Build, error) {
	layout := lang.LayOut(files)
	cache, err := r.cacheFor(ctx, lang, &layout)
	if err != nil {
		return nil, err
	}
	folder, remove, err := r.Folder("build")
	if err != nil {
		return nil, err
	}
	b := &Build{Toolchain: lang.Toolchain, installed: lang, folder: folder}
	b.place = language.Place{Sources: layout.Sources, Main: layout.Main, Out: filepath.Join(folder, "out"), Tmp: filepath.Join(folder, "tmp"), Cache: cache}
	err = b.write(layout.Files)
	if err == nil && len(lang.Compile) > 0 {
		err = b.runCompiler(ctx, cache, limits)
	}
	if err == nil && b.CompileError == "" {
		err = b.finish()
	}
	if err != nil {
		remove()
		return nil, err
	}
	if b.CompileError != "" {
		if name, line := lang.NoBreakSpace(files); line > 0 {
			b.CompileError = fmt.Sprintf("%s:%d: error: a no-break space, as in text pasted from a web page; replace each with a plain space\n%s", name, line, b.CompileError)
		}
	}
	return b, nil
}

func (b *Build) sources() string { return filepath.Join(b.folder, "src") }

func (b *Build) write(files []language.File) error {
	err := errors.Join(os.Mkdir(b.sources(), 0o700), os.Mkdir(b.place.Out, 0o700), os.Mkdir(b.place.Tmp, 0o700))
	for _, file := range files {
		name := filepath.Join(b.sources(), file.Path)
		if err == nil && strings.Contains(file.Path, "/") {
			err = os.MkdirAll(filepath.Dir(name), 0o700)
		}
		if err == nil {
			err = os.WriteFile(name, file.Content, 0o600)
		}
	}
	return err
}

func (lang *installation) compilerSpec(words []string, place *language.Place, limits grading.Limits) (sandbox.Spec, error) {
	command, err := lang.Command(words, place)
	if err != nil {
		return sandbox.Spec{}, err
	}
	return sandbox.Spec{
		Path: command.Args[0], Args: command.Args, Env: command.Env, Read: lang.readable, Spawn: true,
		Limits: sandbox.Limits{
			CPU: limits.CompileTime, Wall: WallLimit(limits.CompileTime), Memory: limits.CompileMemory,
			Stack: compileStack, Output: compileDisk, Disk: compileDisk, Threads: compileThreads,
		},
	}, nil
}

func (b *Build) runCompiler(ctx context.Context, cache string, limits grading.Limits) error {
	place := b.place
	place.Memory, place.Cache = limits.CompileMemory, cache
	if cache == "" || b.Prepare.Linked {
		place.Cache = filepath.Join(place.Tmp, "cache")
	}
	if cache != "" && b.Prepare.Linked {
		if err := linkFolders(cache, place.Cache); err != nil {
			return err
		}
	}
	spec, err := b.installed.compilerSpec(b.Compile, &place, limits)
	if err != nil {
		return err
	}
	spec.Dir, spec.Read, spec.Write = b.sources(), append(spec.Read, b.sources()), []string{place.Out, place.Tmp}
	if cache != "" {
		spec.Read = append(spec.Read, cache)
	}
	outcome, err := b.installed.box.Run(ctx, spec)
	if err != nil || outcome.Succeeded() {
		return err
	}
	if outcome.Exceeded == "" && outcome.Signal == syscall.SIGKILL {
		return errors.New("the compiler was killed within its limits; the host may be out of memory")
	}
	text := strings.TrimSpace(b.withoutPaths(outcome.StderrHead, maxCompileText))
	if outcome.Exceeded != "" {
		text = "error: " + compileLimitText(outcome.Exceeded, limits) + "\n" + text
	} else if text == "" {
		text = "error: the compiler " + ending(outcome)
	}
	b.CompileError = strings.TrimSpace(text)
	return checkRoom(b.folder)
}

func compileLimitText(exceeded sandbox.Limit, limits grading.Limits) string {
	switch exceeded {
	case sandbox.CPU, sandbox.Wall:
		return "compiling takes longer than the limit of " + limits.CompileTime.String()
	case sandbox.Memory:
		return "compiling takes more memory than the limit of " + text.Size(limits.CompileMemory)
	case sandbox.Threads:
		return fmt.Sprintf("compiling takes more than %d processes and threads", compileThreads)
	default:
		return "compiling writes more than the limit of " + text.Size(compileDisk)
	}
}

// finish readies what the compiler left.
func (b *Build) finish() error {
	if err := os.RemoveAll(b.place.Tmp); err != nil {
		return err
	}
	out, err := os.OpenRoot(b.place.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	if b.NeedsClass() {
		b.place.Class, err = language.MainClass(out.FS(), b.place.Main)
		if b.place.Class == "" {
			b.CompileError = "error: no class has a method public static void main(String[] args)"
		}
		return err
	}
	if b.Definition == language.Script() {
		return fs.WalkDir(out.FS(), ".", func(name string, _ fs.DirEntry, err error) error { return errors.Join(err, out.Chmod(name, 0o700)) })
	}
	program, isBuilt := strings.CutPrefix(b.Definition.Run[0], "{out}/")
	if !isBuilt {
		return nil
	}
	if !isExecutable(out, program) {
		b.CompileError = "error: the source compiles, but not to a program that can start; is main missing?"
		return nil
	}
	// The sandbox does not let the compiler do this.
	return out.Chmod(program, 0o700)
}

func isExecutable(folder *os.Root, name string) bool {
	if info, err := folder.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := folder.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	var magic [4]byte
	_, _ = file.Read(magic[:]) // A short file matches neither.
	return string(magic[:]) == "\x7fELF" || string(magic[:2]) == "#!"
}

// withoutPaths makes a program's text fit for a message, without the paths that differ from run to run.
func (b *Build) withoutPaths(output []byte, limit int) string {
	short := strings.NewReplacer(b.sources()+"/", "", b.folder+"/", "").Replace(string(output))
	return text.Excerpt([]byte(short), limit)
}

func (b *Build) remove() { _ = os.RemoveAll(b.folder) }

func sizeOf(folder string) (size int64) {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
