// Package project finds the program in a hand-in: which file starts it, which others it
// needs, and how they must lie so that it builds as it does for its author. It runs nothing.
package project

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"gradestream/internal/language"
)

// HandIn is one person's files.
type HandIn struct {
	// Sources are in a known language, headers included, as clean text.
	Sources []language.File
	// Unwrapped are the paths of those that came out of a notebook or a .txt file.
	Unwrapped []string
	// Others are the paths of the rest. Read gives the start of one, or nothing.
	Others []string
	Read   func(path string) []byte
	// Teachers are the teacher's files, which join it. Only source code needs its content.
	Teachers []language.File
}

// Options say what the user knows of a hand-in.
type Options struct {
	Languages language.Set
	// Main, if set, names the file or class to start.
	Main string
}

// Project is a program, ready to be stored.
type Project struct {
	Language *language.Definition
	// Main is the path of the file that starts it. It is empty if no file can, which its compiler will say.
	Main string
	// Class is the Java class to start, if it is known. Launcher, if set, is a generated file that starts Main.
	Class, Launcher string
	// ReadsInput is set if the start, or a file that it uses, reads standard input.
	ReadsInput bool
	Files      []File
	// Notes are sentences that say what was chosen.
	Notes []string
	// Support lists the hand-in's own tests, setup scripts and copies, which are no part of the program.
	Support []string
}

// File is one file of a project.
type File struct {
	Path string
	// From is the file of the hand-in, or with IsTeachers the teacher's, that it stands for.
	From       string
	IsTeachers bool
	// Generated, if set, is the content. Otherwise From gives that.
	Generated []byte
	// AsIs is set for a file that lies beside the sources under this very path, and is not compiled.
	AsIs bool
	// IsText is set for a file that a source includes, and that is to be decoded as one.
	IsText bool
}

// UndecidedError means that nothing in a hand-in tells which of some files counts.
type UndecidedError struct {
	Files []string
	// AreStarts is set if each could start the program. Otherwise they define the same thing.
	AreStarts bool
}

func (e *UndecidedError) Error() string {
	const named = 6
	list := strings.Join(e.Files[:min(len(e.Files), named)], ", ")
	if len(e.Files) > named {
		list += fmt.Sprintf(" and %d more", len(e.Files)-named)
	}
	if e.AreStarts {
		return "each of these could be the program: " + list + "; name the one to start with --main"
	}
	return "these are versions of one part of the program: " + list + "; remove all but one, and grade it again"
}

// Find returns the project in a hand-in that has at least one source. An error is an *UndecidedError.
func Find(handIn HandIn, opts Options) (*Project, error) {
	f := newFinder(handIn, opts)
	f.setSupportAside()
	start, err := f.teachersStart()
	if err == nil && start == nil {
		f.noteUnusedStart()
		start, err = f.chooseStart()
	}
	if err != nil {
		return nil, err
	}
	f.addTeachersData()
	if start == nil {
		f.takeAll()
		f.setCopiesAside(nil)
		return &f.project, nil
	}
	if start.isTeachers {
		f.joinUnder(start)
	}
	needed, err := f.neededBy(start)
	if err != nil {
		return nil, err
	}
	if start.isTeachers {
		f.hideOwnStarts(start, needed)
	}
	f.project.Language, f.project.Main, f.project.ReadsInput = languageOf(start, needed), start.Path, f.readsInput(start)
	switch start.family.Kind {
	case kindC:
		f.layOutC(needed)
	case kindJava:
		f.layOutJava(start, needed)
	case kindGo:
		f.layOutGo(start, needed)
	case kindPython:
		f.layOutPython(start, needed)
	default:
		f.addSources(needed)
	}
	f.addData(needed)
	f.setCopiesAside(needed)
	return &f.project, nil
}

// finder is a hand-in while its project is found.
type finder struct {
	HandIn
	opts    Options
	sources []*source
	// programs remembers what each start leads to.
	programs map[*source][]*source
	// unanswered are the teacher's imports that name no file, and aliases the sources that were taken for them.
	unanswered, aliases []wantedModule
	// runReads remembers readsWhenRun, and pathFolders addedFolders.
	runReads    map[*source]bool
	pathFolders []string
	// knownStarts remembers what starts lists.
	knownStarts []*source
	project     Project
	// root is the folder that the project's paths leave out, with its slash.
	root string
}

func newFinder(handIn HandIn, opts Options) *finder {
	f := &finder{HandIn: handIn, opts: opts, programs: map[*source][]*source{}, runReads: map[*source]bool{}}
	for _, file := range handIn.Sources {
		if s := newSource(file, opts.Languages); s != nil {
			f.sources = append(f.sources, s)
		}
	}
	f.addTeachersSources()
	f.joinJavaPackages()
	for _, s := range f.sources {
		switch s.family.Kind {
		case kindC:
			f.linkC(s)
		case kindJava:
			f.linkJava(s)
		case kindGo:
			f.linkGo(s)
		case kindPython:
			f.linkPython(s)
		default:
			f.linkOther(s)
		}
	}
	f.findModulesByContent()
	f.linkFromStartFolders()
	f.findRivals()
	return f
}

// linkOther is for sources of which it is not known how they refer to one another, so each needs all that can stand beside it.
func (f *finder) linkOther(s *source) {
	s.uses = f.where(func(other *source) bool {
		return other != s && other.lang == s.lang && (!other.standsAlone || s.isTeachers)
	})
}

func (f *finder) where(keep func(*source) bool) []*source { return filter(f.sources, keep) }

func filter(sources []*source, keep func(*source) bool) []*source {
	return slices.DeleteFunc(slices.Clone(sources), func(s *source) bool { return !keep(s) })
}

func pathsOf(sources []*source) []string {
	paths := make([]string, len(sources))
	for i, s := range sources {
		paths[i] = s.Path
	}
	return paths
}

// languageOf is the start's language, or one that also compiles that, as C++ does C.
func languageOf(start *source, needed []*source) *language.Definition {
	for _, s := range needed {
		if !s.isHeader && !start.lang.Compiles(s.Path) && s.lang.Compiles(start.Path) {
			return s.lang
		}
	}
	return start.lang
}

// takeAll is for a hand-in that nothing starts: it takes the language that most sources are in.
func (f *finder) takeAll() {
	counts := map[*language.Definition]int{}
	own := f.where(func(s *source) bool { return !s.isSupport && !s.isHeader })
	for _, s := range own {
		if !s.isTeachers {
			counts[s.lang]++
		}
	}
	most := slices.MaxFunc(own, func(a, b *source) int { return cmp.Compare(counts[a.lang], counts[b.lang]) })
	f.project.Language = languageOf(most, own)
	f.addSources(f.where(func(s *source) bool { return !s.isSupport && f.project.Language.Uses(s.Path) }))
}

func (f *finder) addSources(sources []*source) {
	for _, s := range sources {
		f.add(s.as(strings.TrimPrefix(s.Path, f.root), false))
	}
}

// add passes over a file whose path is taken, or would leave the project.
func (f *finder) add(file File) {
	clashes := func(other File) bool {
		return other.Path == file.Path || strings.HasPrefix(other.Path, file.Path+"/") || strings.HasPrefix(file.Path, other.Path+"/")
	}
	if !file.AsIs || fs.ValidPath(file.Path) && !slices.ContainsFunc(f.project.Files, clashes) {
		f.project.Files = append(f.project.Files, file)
	}
}

func (f *finder) notef(format string, args ...any) {
	f.project.Notes = append(f.project.Notes, fmt.Sprintf(format, args...))
}

// setCopiesAside lists what is not needed and need not be mentioned.
func (f *finder) setCopiesAside(needed []*source) {
	for _, s := range f.sources {
		isCopy := slices.ContainsFunc(needed, s.sameAs)
		if !s.isTeachers && !slices.Contains(needed, s) && (s.isSupport || isCopy || len(bytes.TrimSpace(s.code)) == 0) {
			f.project.Support = append(f.project.Support, s.from)
		}
	}
}
