// Package contents reads what the problem formats have in common: files by path, settings and tests.
package contents

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem"
	"gradestream/internal/text"
)

// MaxFileSize bounds each file of a problem.
const MaxFileSize = 1 << 30

// unreadFolders play no part in a verdict, nor do DOMjudge's statements. Contests link them to files that their problems share.
var unreadFolders = strings.Fields(`input_validators input_format_validators answer_validators generators problem_statement statement
	attachments solution input_visualizer output_visualizer problem.pdf problem.html problem.txt`)

// Contents is a problem's folder or zip while it is read.
type Contents struct {
	problem.Env
	*intake.Tree
	// Constants, if set, fills in the placeholders that settings and sources may hold.
	Constants *strings.Replacer
	// ValidatorNames are those of the programs in output_validators/ that the problem uses, in its order.
	ValidatorNames []string

	byPath map[string]intake.File
}

// Open refuses a tree with a link that leaves it, unless grading does not need that file.
func Open(env problem.Env, tree *intake.Tree) (*Contents, error) {
	c := &Contents{Env: env, Tree: tree, byPath: map[string]intake.File{}}
	for _, file := range tree.Files {
		c.byPath[file.Path] = file
		if !file.LeadsOutside {
			continue
		}
		if top, _, _ := strings.Cut(file.Path, "/"); !slices.Contains(unreadFolders, top) {
			return nil, fmt.Errorf("%s: %s; if you trust it, use a copy of the package made with cp -rL", file.Origin, file.Unusable)
		}
		c.Warnf(file, "%s; grading does not need it", file.Unusable)
	}
	return c, nil
}

// File looks a file up by its path.
func (c *Contents) File(name string) (file intake.File, found bool) {
	file, found = c.byPath[name]
	return file, found
}

// Warnf warns of something about a file.
func (c *Contents) Warnf(file intake.File, format string, args ...any) {
	c.Warn(file.Origin + ": " + fmt.Sprintf(format, args...))
}

// Under lists the files below a folder, by their paths within it. The format ignores hidden ones.
func (c *Contents) Under(folder string) []intake.File {
	var files []intake.File
	for _, file := range c.Files {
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

// KeepData stores a file of the problem in its clean form.
func (c *Contents) KeepData(file intake.File, endLine bool) (blob.Ref, error) {
	return c.keep(file, func(r io.Reader) io.Reader { return text.Data(r, endLine) })
}

// KeepRaw stores a file byte for byte: a program may count its bytes, or read them as a picture.
func (c *Contents) KeepRaw(file intake.File) (blob.Ref, error) {
	return c.keep(file, func(r io.Reader) io.Reader { return r })
}

// KeepAnswer is KeepData that also reports whether cleaning changed anything.
func (c *Contents) KeepAnswer(file intake.File) (ref blob.Ref, changed bool, err error) {
	saved := sha256.New()
	ref, err = c.keep(file, func(r io.Reader) io.Reader { return text.Data(io.TeeReader(r, saved), false) })
	return ref, hex.EncodeToString(saved.Sum(nil)) != ref.Hash, err
}

// KeepAsIs is KeepRaw for a file of a test's working folder.
func (c *Contents) KeepAsIs(file intake.File) (grading.SourceFile, error) {
	content, err := c.KeepRaw(file)
	if err != nil {
		return grading.SourceFile{}, err
	}
	// The first release cleaned it.
	cleaned := sha256.New()
	_, err = io.Copy(cleaned, text.Data(c.Spool.Section(content), false))
	return grading.SourceFile{Path: file.Path, Content: content, FirstHash: hex.EncodeToString(cleaned.Sum(nil))}, err
}

// keep stores what filter makes of a file, once for all batches.
func (c *Contents) keep(file intake.File, filter func(io.Reader) io.Reader) (ref blob.Ref, err error) {
	err = file.Read(func(r io.Reader) error {
		ref, err = c.Spool.AddFrom(io.LimitReader(filter(r), MaxFileSize+1))
		if err == nil && ref.Size > MaxFileSize {
			return fmt.Errorf("larger than the limit of %s", text.Size(MaxFileSize))
		}
		return err
	})
	ref.Shared = true
	return ref, err
}

// KeepFiles stores a package's own files whatever their kind, cleaning those that are text.
func (c *Contents) KeepFiles(files []intake.File) ([]grading.SourceFile, error) {
	kept := make([]grading.SourceFile, len(files))
	for i, file := range files {
		content, err := c.KeepData(file, false)
		if err != nil {
			return nil, err
		}
		kept[i] = grading.SourceFile{Path: file.Path, Content: content}
	}
	return kept, nil
}

// WithConstants fills {{name}} in with the package's constants as the files are read.
func (c *Contents) WithConstants(files []intake.File) []intake.File {
	if c.Constants == nil {
		return files
	}
	files = slices.Clone(files)
	for i, file := range files {
		files[i].Open = func() (io.ReadCloser, error) {
			r, err := file.Open()
			if err != nil {
				return nil, err
			}
			defer r.Close()
			data, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
			if err != nil {
				return nil, err
			}
			filled, err := fillIn(c.Constants, string(data))
			return io.NopCloser(filled), err
		}
	}
	return files
}
