package testkit

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

const (
	// releasedCommit is the oldest release whose submit must work with this checkout's workers.
	releasedCommit = "a11756ce568a5c7586a0fa34a82c536620d81cdf"

	nextFormatsFolder = "nextformats"
	releasedFolder    = "released"
)

var (
	errNoHistory = errors.New("this test needs git, and a clone whose history holds the released commit " + releasedCommit)

	installNextFormatsOnce = sync.OnceValue(installNextFormats)
	installReleasedOnce    = sync.OnceValue(installReleased)
)

// NextFormatsBin is Bin for commands that are built with every stored format's version raised by one.
func NextFormatsBin(tb testing.TB) string {
	tb.Helper()
	must(tb, installNextFormatsOnce())
	return filepath.Join(binFolder, nextFormatsFolder)
}

// ReleasedBin returns a folder that holds the released submit. Without the history to
// build it from, it skips the test. Under CI=true it fails instead.
func ReleasedBin(tb testing.TB) string {
	tb.Helper()
	err := installReleasedOnce()
	if errors.Is(err, errNoHistory) && os.Getenv("CI") != "true" {
		tb.Skip(err)
	}
	must(tb, err)
	return filepath.Join(binFolder, releasedFolder)
}

func installNextFormats() error {
	root, err := moduleRoot()
	if err != nil {
		return err
	}
	return goInstall(root, nextFormatsFolder, "-tags=nextformats", "./cmd/...")
}

func installReleased() error {
	archive, err := archiveReleased()
	if err != nil {
		return err
	}
	// Go's build cache knows a package by its path, so the sources stay in one place from run to run.
	sources := filepath.Join(Cache()+"-sources", releasedCommit)
	if err := unpackOnce(archive, sources); err != nil {
		return fmt.Errorf("unpack the released sources: %w", err)
	}
	return goInstall(sources, releasedFolder, "./cmd/submit")
}

func archiveReleased() (*zip.Reader, error) {
	root, err := moduleRoot()
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	git := exec.Command("git", "archive", "--format=zip", releasedCommit, "go.mod", "go.sum", "cmd", "internal")
	git.Dir, git.Stderr = root, &stderr
	packed, err := git.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %w\n%s", errNoHistory, err, &stderr)
	}
	return zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
}

// unpackOnce makes the folder appear whole or not at all, since test runs may share it.
func unpackOnce(archive *zip.Reader, folder string) error {
	if isFolder(folder) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(filepath.Dir(folder), "partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	if err := os.CopyFS(partial, archive); err != nil {
		return err
	}
	if err := os.Rename(partial, folder); err != nil && !isFolder(folder) {
		return err
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
