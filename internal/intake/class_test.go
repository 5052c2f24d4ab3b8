package intake

import (
	"fmt"
	"strings"
	"testing"

	"gradestream/internal/blob"
)

// laidOut makes files of paths. One that ends in * is a whole program.
func laidOut(paths string) files {
	all := files{}
	for name := range strings.FieldsSeq(paths) {
		name, isProgram := strings.CutSuffix(name, "*")
		all[name] = ""
		if isProgram {
			all[name] = "main() { input() }"
		}
	}
	return all
}

// inBothForms collects files as a folder and as a zip, and hands over the hand-ins and what was warned of.
func inBothForms(t *testing.T, content files, check func(form string, handIns []HandIn, warned string)) {
	t.Helper()
	t.Chdir(t.TempDir())
	content.Write(t, "given")
	files{"given.zip": content.Zip(t)}.Write(t, ".")
	spool, err := blob.NewSpool()
	if err != nil {
		t.Fatal(err)
	}
	defer spool.Close()
	for _, form := range []string{"given", "given.zip"} {
		warned := ""
		handIns, err := Collect([]string{form}, false, Env{Spool: spool, Warn: func(line string) { warned += line + "\n" }})
		if err != nil {
			t.Fatal(err)
		}
		check(form, handIns, warned)
	}
}

func described(handIns []HandIn) string {
	var lines []string
	for _, handIn := range handIns {
		lines = append(lines, handIn.Name+"("+listing(handIn.Files)+")")
	}
	return strings.Join(lines, " ")
}

func TestLeftoversAreNoPartOfAHandIn(t *testing.T) {
	for _, test := range []struct{ paths, want string }{
		{"a.py any/pyvenv.cfg any/lib/python3.12/site-packages/p/__main__.py any/bin/activate any/bin/tool.py", "a.py"},
		{"a.py c/conda-meta/history c/lib/python3.9/os.py c/include/z.h", "a.py"},
		{"a.py venv/pyvenv.cfg venv/old.py venv/Scripts/python.exe", "a.py"},
		{"a.c a.c~ .#a.c #a.c# .a.c.swp a.c.orig tempCodeRunnerFile.c .history/a_1.c .vscode/tasks.json .idea/x.xml .git/HEAD", "a.c"},
		{"a.c b/CMakeCache.txt b/CMakeFiles/id.c b/_deps/x.c cmake-build-debug/gen.c build/a build/a.d node_modules/x/y.c", "a.c"},
		{"a.c CMakeCache.txt CMakeFiles/id.c", "a.c"},
		{"pom.xml src/A.java target/generated-sources/B.java target/classes/A.class target/a.jar", "pom.xml src/A.java"},
		{"a.py setup.py build/lib/a.py dist/a.zip", "a.py setup.py"},
		{"A.java build/B.java out/C.java src/target/D.java bin/A.class", "A.java build/B.java out/C.java src/target/D.java"},
		{"venv/pyvenv.cfg venv/a.py venv/bin/tool.py venv/lib/site-packages/x.py test_a.py", "test_a.py venv/a.py"},
		{"venv/pyvenv.cfg venv/Scripts/a.py venv/Scripts/activate_this.py", "venv/Scripts/a.py"},
		{"pyvenv.cfg a.py data.txt lib/own.py bin/activate bin/tool.py lib/python3.9/site-packages/x.py", "a.py data.txt lib/own.py"},
		{".vscode/a.c .vscode/tasks.json", ".vscode/a.c"},
		{"out/a.out out/b.out", "out/a.out out/b.out"},
		{".ipynb_checkpoints/a.py tempCodeRunnerFile.py", ".ipynb_checkpoints! tempCodeRunnerFile.py!"},
		{"venv/pyvenv.cfg venv/lib/site-packages/x.py", "venv/lib/site-packages! venv/pyvenv.cfg!"},
	} {
		own := laidOut(test.paths)
		class := files{"bo.zip": laidOut("hw/" + strings.ReplaceAll(test.paths, " ", " hw/")).Zip(t)}
		for name := range own {
			class["ana/"+name] = ""
		}
		inBothForms(t, class, func(form string, handIns []HandIn, warned string) {
			if got, want := described(handIns), fmt.Sprintf("ana(%s) bo.zip(%[1]s)", test.want); got != want || warned != "" {
				t.Errorf("%s of %s:\ngot  %s\nwant %s\n%s", form, test.paths, got, want, warned)
			}
		})
	}
}

func TestAProblemKeepsWhatAHandInLoses(t *testing.T) {
	const paths = "build data/1.in.orig env/pyvenv.cfg node_modules/a.js"
	t.Chdir(t.TempDir())
	laidOut(paths).Write(t, "problem")
	tree, err := OpenTree("problem", Env{})
	if err != nil || listing(tree.Files) != paths {
		t.Errorf("got %v, %v", tree, err)
	}
}

func TestWhoIsAStudent(t *testing.T) {
	const two = "a(s.py) b(s.py)"
	for _, test := range []struct{ paths, want, says string }{
		{".idea/x.xml .vscode/a.json venv/pyvenv.cfg venv/bin/x a/s.py b/s.py .c.c.swp", two, ""},
		{"a.c a.c~ b.c.bak", "a.c(a.c) b.c.bak(b.c.bak!)", ""},
		{"A_1_assignsubmission_file_x.iml B_2_assignsubmission_file_tempCodeRunnerFile.c B_2_assignsubmission_file_s.c", "A(x.iml!) B(s.c)", ""},
		{"bin/s.py build/s.py env/s.py out/essay.pdf", "bin(s.py) build(s.py) env(s.py) out(essay.pdf)", ""},
		{"a/s.py env/pyvenv.cfg env/s.py", "a(s.py) env(s.py)", ""},
		{"a/s.py b/s.py src/s.py", two + " src(s.py)", ""},
		{"a/s.py b/s.py index.html roster.xlsx c.pdf", two + " c.pdf(c.pdf)", "index.html, roster.xlsx"},
		{"course/hw1/a/s.py course/hw1/b/s.py", two, "hw1 is taken for a class of 2"},
		{"x/y/z/a/p.py* x/y/z/b/q.c* x/notes.pdf", "a(p.py) b(q.c)", "z is taken for a class"},
		{"hw1/a/s.py hw1/b/s.py info.csv", two, "info.csv"},
		{"hw1/a/s.py info.csv", "a(s.py)", "class of 1"},
		{"sum/a.py* sum/b.py* info.csv", "a.py(a.py) b.py(b.py)", "class of 2"},
		{"course/hw1/a.py* course/hw1/b.py*", "a.py(a.py) b.py(b.py)", "class of 2"},
		{"section1/a/s.py section1/b/s.py section2/a/s.py section2/c/s.py", "section1/a(s.py) b(s.py) section2/a(s.py) c(s.py)", "section2 is taken"},
		{"x/y/A_1_assignsubmission_file/s.py x/y/B_2_assignsubmission_file/t.py", "A(s.py) B(t.py)", "class of 2"},
		{"hw/ana/src/s.c* hw/ana/include/s.h info.csv", "ana(include/s.h src/s.c)", "class of 1"},
		{"ana/src/s.c* ana/include/s.h", "ana(include/s.h src/s.c)", "one student"},
		{"ana/ex1/s.py* ana/ex2/s.py*", "ana(ex1/s.py ex2/s.py)", "one student"},
		{"ana/x/s.py* ana/y/s.py* bo/s.py", "ana(x/s.py y/s.py) bo(s.py)", "several programs: ana;"},
		{"ana/model/M.java ana/ui/U.java* roster.csv", "ana(model/M.java ui/U.java)", "one student"},
	} {
		inBothForms(t, laidOut(test.paths), func(form string, handIns []HandIn, warned string) {
			if got := described(handIns); got != test.want || !strings.Contains(warned, test.says) || test.says == "" && warned != "" {
				t.Errorf("%s of %s:\ngot  %s\nwant %s\n%s", form, test.paths, got, test.want, warned)
			}
		})
	}
}

func TestALoneArchiveMayBeAClass(t *testing.T) {
	for paths, want := range map[string]string{"a/s.py b/s.py": "a(s.py) b(s.py)", "s.py* util.py": "x.zip(s.py util.py)"} {
		inBothForms(t, files{"x.zip": laidOut(paths).Zip(t)}, func(form string, handIns []HandIn, _ string) {
			if got := described(handIns); got != want {
				t.Errorf("%s: got %s, want %s", form, got, want)
			}
		})
	}
}

func TestLinksStayWithinAStudentOfAnInnerClass(t *testing.T) {
	class := files{"c/hw1/a/s.py": "", "c/hw1/a/t.py": "-> s.py", "c/hw1/b/s.py": "-> ../a/s.py"}
	if got, want := collectedFrom(t, "c.zip", class.Zip(t)), "a(s.py t.py) b(s.py!)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCourseSystemsGiveIDsAndTheLastAttempt(t *testing.T) {
	const random, first, second = "-3f2a9c1e-7b1d-4c55-9a10-0e5d6f7a8b9c", "_attempt_2026-10-01-10-00-00", "_attempt_2026-10-02-09-00-00"
	for _, test := range []struct {
		files files
		want  string
	}{
		{laidOut("anon_aB3x9_901_a.py LATE_anon_12345_903_b.py"), "anon_12345(b.py) #12345 @903 late; anon_aB3x9(a.py) #aB3x9 @901"},
		{
			laidOut("ana_LATE_11_901_a-7.py ana_LATE_11_902_a" + random + ".py bo_12_903_data.csv"),
			"ana(a-7.py! a.py) #11 @902 late Of 2 uploads of a.py the last counts, a" + random + ".py.; bo(data.csv) #12 @903",
		},
		{
			emptyFiles("Default group_assignsubmission_file/a.py", "Default group_assignsubmission_onlinetext/t.html", "Team 2_77_assignsubmission_file/b.py"),
			"Default group(a.py t.html); Team 2(b.py) #77",
		},
		{
			files{"HW_1_a_b" + first + "_old.py": "", "HW_1_a_b" + second + "_a.py": "", "HW_1_a_b" + second + ".txt": "Name: Ana B (a_b)\r\n", "HW_1_c_d" + first + ".txt": ""},
			"Ana B(a.py) #a_b Of 2 attempts the last counts, that of 2026-10-02 09:00.; c_d() #c_d",
		},
		{
			emptyFiles("1-9 - Ana - Sep 24, 2024 926 PM/new.py", "1-9 - Ana - Sep 24, 2024 1201 AM/old.py", "2-9 - Bo - 3 October 2024 1426 - b.py", "index.html"),
			"Ana(new.py) #1 Of 2 attempts the last counts, that of 2024-09-24 21:26.; Bo(b.py) #2",
		},
		{emptyFiles("1-9 - Ana - Sep 24, 2024 926 PM/a.py"), "Ana(a.py) #1"},
		{
			emptyFiles("1-9 - Ana - 1 mai 2024 926/a.py", "1-9 - Ana - 2 mai 2024 926/a.py"),
			"Ana(1 mai 2024 926/a.py 2 mai 2024 926/a.py) #1",
		},
		{laidOut("hw-1-ana-r/.git/HEAD hw-1-ana-r/.github/x.py hw-1-ana-r/a.py hw-1-bo/.git/HEAD"), "hw-1-ana-r(a.py) #ana-r; hw-1-bo(.git!) #bo"},
	} {
		inBothForms(t, test.files, func(form string, handIns []HandIn, _ string) {
			var lines []string
			for i, handIn := range handIns {
				line := described(handIns[i : i+1])
				if handIn.ID != "" {
					line += " #" + handIn.ID
				}
				if handIn.Attachment != "" {
					line += " @" + handIn.Attachment
				}
				if handIn.Late {
					line += " late"
				}
				lines = append(lines, strings.Join(append([]string{line}, handIn.Notes...), " "))
			}
			if got := strings.Join(lines, "; "); got != test.want {
				t.Errorf("%s:\ngot  %s\nwant %s", form, got, test.want)
			}
		})
	}
}
