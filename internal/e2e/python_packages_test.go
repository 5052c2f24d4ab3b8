package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

// editableFinder has the shape of what setuptools leaves for `pip install -e`.
const editableFinder = `import importlib.util, sys
MAPPING = {"edited": %q}
class Finder:
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py")
sys.meta_path.append(Finder)
`

var usesPackages = fileTree{
	"imports/main.py":  "import course, space.one, space.two, edited\nprint(course.N, space.one.N, space.two.N, edited.N)\n",
	"hooked/main.py":   "import sys\nprint(sys.hooked, sys.prefix, sys.executable, sys.path[1:], sys.flags)\n",
	"metadata/main.py": "import importlib.metadata\nprint(importlib.metadata.version('course'))\n",
}

// installPackages fills a site-packages folder. Some of its packages lie outside it.
func installPackages(t *testing.T, folder string) {
	t.Helper()
	outside := t.TempDir()
	fileTree{"added/space/two.py": "N = 2", "edited/__init__.py": "N = 3"}.Write(t, outside)
	fileTree{
		"course/__init__.py":            "N = 7",
		"course-1.5.dist-info/METADATA": "Metadata-Version: 2.1\nName: course\nVersion: 1.5\n",
		"space/one.py":                  "N = 1",
		"course.pth":                    outside + "/added\nimport sys, __editable___edited_finder; sys.hooked = True\n",
		"__editable___edited_finder.py": fmt.Sprintf(editableFinder, outside+"/edited"),
	}.Write(t, folder)
}

func askPython(t *testing.T, site *testkit.Site, python string, args ...string) string {
	t.Helper()
	command := exec.Command(python, args...)
	command.Env = site.Env
	printed, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", command, err, printed)
	}
	return strings.TrimSpace(string(printed))
}

// useVirtualenv makes and activates one, and returns its site-packages.
func useVirtualenv(t *testing.T, site *testkit.Site, python, folder string) string {
	t.Helper()
	askPython(t, site, python, "-m", "venv", "--without-pip", folder)
	inside := filepath.Join(folder, "bin/python3")
	activate(site, inside)
	return askPython(t, site, inside, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))")
}

// wantUnreadable makes a file in each folder, which no program may then read.
func wantUnreadable(t *testing.T, site *testkit.Site, folders ...string) {
	t.Helper()
	class := []handIn{{"control.py", "import course\nopen(course.__file__)\nprint('x')\n", "AC", ""}}
	for i, folder := range folders {
		fileTree{"secret": "x"}.Write(t, folder)
		class = append(class, handIn{fmt.Sprint(i, ".py"), fmt.Sprintf("print(open(%q).read())\n", folder+"/secret"), "RTE", "PermissionError"})
	}
	gradeRoomy(t, site, class)
}

func TestPythonUsesTheActiveVirtualenv(t *testing.T) {
	eachPython(t, func(t *testing.T, site *testkit.Site, python string) {
		t.Helper()
		project := filepath.Join(t.TempDir(), "José's course")
		packages := useVirtualenv(t, site, python, project+"/.venv")
		installPackages(t, packages)
		holdAgainstPlain(t, site, usesPackages)

		home, scratch, stores, links := t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()
		site.Setenv("HOME", home)
		site.Setenv("TMPDIR", scratch)
		site.Setenv("GRADESTREAM_STORE", stores+"/store")
		fileTree{"home": "-> " + home}.Write(t, links)
		named := []string{project, site.Dir, home, scratch, stores, links + "/home"}
		fileTree{"wide.pth": strings.Join(named, "\n") + "\n/\n"}.Write(t, packages)
		wantUnreadable(t, site, named...)
	})
}

func TestVirtualenvSharesItsFolderWithPrivatePaths(t *testing.T) {
	site := programSite(t, "python3")
	home := t.TempDir()
	installPackages(t, useVirtualenv(t, site, "python3", home))
	site.Setenv("HOME", home)
	site.Setenv("TMPDIR", home+"/lib/tmp")
	wantUnreadable(t, site, home, home+"/answers", home+"/lib/tmp")
}

func TestPythonUsesTheUsersPackages(t *testing.T) {
	eachPython(t, func(t *testing.T, site *testkit.Site, python string) {
		t.Helper()
		if askPython(t, site, python, "-c", "import site; print(site.ENABLE_USER_SITE)") != "True" {
			t.Skip("this interpreter is a virtualenv's, which hides the user's packages")
		}
		home := t.TempDir()
		site.Setenv("HOME", home)
		installPackages(t, askPython(t, site, python, "-m", "site", "--user-site"))
		holdAgainstPlain(t, site, usesPackages)
		wantUnreadable(t, site, home, home+"/.local", home+"/.local/share", home+"/.local/lib")

		site.Setenv("PYTHONNOUSERSITE", "1")
		holdAgainstPlain(t, site, fileTree{"fails-importing/main.py": "import course\n"})
	})
}

func TestPythonTakesNoModulesFromTheGradersSurroundings(t *testing.T) {
	site := programSite(t, "python3")
	scratch, added := t.TempDir(), t.TempDir()
	fileTree{"mimetypes.py": "raise SystemExit('the probe ran a stray module')"}.Write(t, scratch)
	fileTree{"solution.py": "print('x')"}.Write(t, added)
	site.Setenv("TMPDIR", scratch)
	site.Setenv("PYTHONPATH", added)
	gradeRoomy(t, site, []handIn{
		{"right.py", "print('x')", "AC", ""},
		{"imports.py", "import solution", "RTE", "ModuleNotFoundError"},
		{"reads.py", fmt.Sprintf("open(%q)", added+"/solution.py"), "RTE", "PermissionError"},
	})
}
