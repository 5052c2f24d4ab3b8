package problem

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/text"
)

const (
	settingsFile = "problem.yaml"
	domjudgeFile = "domjudge-problem.ini"
	// maxSettingsSize bounds each YAML file.
	maxSettingsSize = 1 << 20
	// plainTimeLimit is for a bare folder of tests, which has nothing to infer one from.
	plainTimeLimit = 2 * time.Second
)

// unreadFolders play no part in a verdict. Contests link them to files that their problems share.
var unreadFolders = strings.Fields(`input_validators input_format_validators answer_validators generators problem_statement statement
	attachments solution input_visualizer output_visualizer`)

// pack is a package while it is read.
type pack struct {
	*Loader
	*intake.Tree
	byPath   map[string]intake.File
	settings settings
}

func (l *Loader) openPack(name string) (*pack, error) {
	if info, err := os.Stat(name); err == nil && !info.IsDir() && !strings.EqualFold(path.Ext(name), ".zip") {
		return nil, fmt.Errorf("%s: expected a folder or a zip, found another kind of file", name)
	}
	tree, err := intake.OpenTree(name, l.Spool)
	if err != nil {
		return nil, err
	}
	p := &pack{Loader: l, Tree: tree, byPath: map[string]intake.File{}}
	for _, file := range tree.Files {
		if top, _, _ := strings.Cut(file.Path, "/"); file.LeadsOutside() && slices.Contains(unreadFolders, top) {
			p.warn(file, "%s; grading does not need it", file.Unusable)
		} else if file.LeadsOutside() {
			return nil, fmt.Errorf("%s: %s; if you trust it, use a copy of the package made with cp -rL", file.Origin, file.Unusable)
		}
		p.byPath[file.Path] = file
	}
	return p, nil
}

func (l *Loader) loadPackage(name string) (*Loaded, error) {
	p, err := l.openPack(name)
	if err != nil {
		return nil, err
	}
	if err := p.readSettings(); err != nil {
		return nil, err
	}
	loaded := &Loaded{timing: p.settings.timing()}
	loaded.Problem = grading.Problem{Name: p.Name, Limits: p.settings.limits(), FileWriting: p.settings.AllowFileWriting, ValidatorArgs: p.settings.ValidatorFlags.list}
	for _, step := range []func(*Loaded) error{p.readTimeLimit, p.readValidator, p.readOwnTests, p.readIncluded, p.readLanguages, p.readSolutions} {
		if err := step(loaded); err != nil {
			return nil, err
		}
	}
	return loaded, nil
}

func (p *pack) has(name string) bool {
	_, ok := p.byPath[name]
	return ok
}

// isPlain reports whether the folder is no package but only tests.
func (p *pack) isPlain() bool {
	return !p.has(settingsFile) && !p.has(domjudgeFile) && len(p.under("data/secret"))+len(p.under("data/sample")) == 0
}

// under lists the files below a folder, by their paths within it. The format ignores hidden ones.
func (p *pack) under(folder string) []intake.File {
	var files []intake.File
	for _, file := range p.Files {
		inside, ok := strings.CutPrefix(file.Path, folder+"/")
		if folder == "" {
			inside, ok = file.Path, true
		}
		if ok && !strings.Contains("/"+inside, "/.") {
			file.Path = inside
			files = append(files, file)
		}
	}
	return files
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

func (p *pack) warn(file intake.File, format string, args ...any) {
	p.Warn(file.Origin + ": " + fmt.Sprintf(format, args...))
}

func readSmall(file intake.File) (data []byte, err error) {
	err = file.Read(func(r io.Reader) error {
		data, err = io.ReadAll(io.LimitReader(r, maxSettingsSize+1))
		if len(data) > maxSettingsSize {
			return fmt.Errorf("larger than the limit of %s", text.Size(maxSettingsSize))
		}
		return err
	})
	return text.Source(data), err
}

func readYAML[T any](file intake.File, into *T) error {
	data, err := readSmall(file)
	if err != nil {
		return err
	}
	if err := yaml.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w%s", file.Origin, text.YAMLError(err), oddBlankHint(data))
	}
	return nil
}

var oddBlank = regexp.MustCompile(`(?m)^ *\t|^[ \w:-]*\x{a0}`)

// oddBlankHint names a cause of broken YAML that an editor does not show.
func oddBlankHint(data []byte) string {
	at := oddBlank.FindIndex(data)
	if at == nil {
		return ""
	}
	return fmt.Sprintf(" (line %d has a tab or a no-break space where YAML wants plain spaces)", bytes.Count(data[:at[0]], []byte("\n"))+1)
}

var (
	domjudgeTimeLimit = regexp.MustCompile(`(?mi)^[ \t]*timelimit[ \t]*=(.*)$`)
	wholeFile         = regexp.MustCompile(`(?s)\A\s*(\S.*)`)
)

func (p *pack) readTimeLimit(loaded *Loaded) error {
	if loaded.Limits.Time != 0 {
		loaded.TimeOrigin = "from " + settingsFile
		return nil
	}
	for _, source := range []struct {
		name  string
		value *regexp.Regexp
	}{{domjudgeFile, domjudgeTimeLimit}, {".timelimit", wholeFile}} {
		if !p.has(source.name) {
			continue
		}
		data, err := readSmall(p.byPath[source.name])
		if err != nil {
			return err
		}
		at := source.value.FindSubmatchIndex(data)
		if at == nil {
			continue
		}
		value, _, _ := strings.Cut(string(data[at[2]:at[3]]), ";")
		value = strings.Trim(value, " \t\n'\"")
		seconds, _ := strconv.ParseFloat(value, 64)
		if !(seconds >= minTimeLimit.Seconds() && seconds <= maxTimeLimit.Seconds()) {
			line := strings.Count(string(data[:at[2]]), "\n") + 1
			return fmt.Errorf("%s: line %d: expected a time limit in seconds, found %.40q", p.byPath[source.name].Origin, line, value)
		}
		loaded.Limits.Time, loaded.TimeOrigin = positive(seconds).seconds(0), "from "+source.name
		return nil
	}
	if p.isPlain() {
		loaded.Limits.Time, loaded.TimeOrigin = plainTimeLimit, "by default; --time-limit sets another"
	}
	return nil
}

// readIncluded reads the files that the package adds to every program.
func (p *pack) readIncluded(loaded *Loaded) error {
	if p.isPlain() {
		return nil
	}
	for _, group := range topLevel(p.under("include")) {
		key := group.Name
		if known, err := p.Languages.Find(key); err == nil {
			key = known.Name
		} else if key != grading.AnyLanguage {
			continue
		}
		files, err := p.keepSources(p.withConstants(group.Files))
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

// keepSources stores a package's own files whatever their kind, cleaning those that are text.
func (p *pack) keepSources(files []intake.File) ([]grading.SourceFile, error) {
	kept := make([]grading.SourceFile, len(files))
	for i, file := range files {
		content, err := p.keepData(file, false)
		if err != nil {
			return nil, err
		}
		kept[i] = grading.SourceFile{Path: file.Path, Content: content}
	}
	return kept, nil
}

func (p *pack) readLanguages(loaded *Loaded) error {
	if slices.Contains(p.settings.Languages.list, "all") {
		return nil
	}
	for _, name := range p.settings.Languages.list {
		if known, err := p.Languages.Find(name); err == nil {
			name = known.Name
		}
		loaded.Languages = append(loaded.Languages, name)
	}
	return nil
}

// withConstants fills {{name}} in with the package's constants as the files are read.
func (p *pack) withConstants(files []intake.File) []intake.File {
	pairs := p.settings.constantPairs()
	if len(pairs) == 0 {
		return files
	}
	fill := strings.NewReplacer(pairs...)
	files = slices.Clone(files)
	for i, file := range files {
		files[i].Open = func() (io.ReadCloser, error) {
			r, err := file.Open()
			if err != nil {
				return nil, err
			}
			defer r.Close()
			data, err := io.ReadAll(io.LimitReader(r, maxTestSize+1))
			return io.NopCloser(strings.NewReader(fill.Replace(string(data)))), err
		}
	}
	return files
}
