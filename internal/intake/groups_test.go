package intake

import (
	"strings"
	"testing"
)

func TestGroupsAreNoStudents(t *testing.T) {
	for _, test := range []struct{ paths, want, says string }{
		{"red/a/main.py* red/b/s.py* blue/c/main.py* blue/d/s.py*", "c(main.py) d(s.py) a(main.py) b(s.py)", "red is taken for a class of 2"},
		{"g1/x/a/s.py g1/x/b/s.py g2/x/c/s.py g2/x/d/s.py", "a(s.py) b(s.py) c(s.py) d(s.py)", "class of 2"},
		{"Monday/a.py* Monday/b.py* Friday/c.py* Friday/d.py*", "c.py(c.py) d.py(d.py) a.py(a.py) b.py(b.py)", "Friday is taken for a class"},
		{"ana/sum/s.py* ana/max/m.py* bo/sum/s.py* bo/max/m.py*", "ana(max/m.py sum/s.py) bo(max/m.py sum/s.py)", "several programs: ana, bo"},
		{"red/a.py* red/b.py* red/main.py* c.py*", "c.py(c.py) red(a.py b.py main.py)", "several programs: red;"},
	} {
		inBothForms(t, laidOut(test.paths), func(form string, handIns []HandIn, warned string) {
			if got := described(handIns); got != test.want || !strings.Contains(warned, test.says) {
				t.Errorf("%s of %s:\ngot  %s\nwant %s\n%s", form, test.paths, got, test.want, warned)
			}
		})
	}
}

func TestFilesKeepTheNamesThatAProgramOpens(t *testing.T) {
	data := files{"a.txt": "1"}.Zip(t)
	opener := files{"s.py": "ZipFile('data.zip')", "data.zip": data}
	class := files{
		"ana_11_901_s.py": "open('off-1.txt')", "ana_11_902_off-1.txt": "",
		"bo_12_903_s.py": "open('off.txt')", "bo_12_904_off-1.txt": "",
		"cy_13_905_s.py": "open(f'map-{n}.txt')", "cy_13_906_map-2.txt": "",
		"di_14_907_hw.zip": opener.Zip(t),
	}
	inBothForms(t, class, func(form string, handIns []HandIn, _ string) {
		const want = "ana(s.py off-1.txt) bo(s.py off.txt) cy(s.py map-2.txt) di(data/a.txt data.zip s.py)"
		if got := described(handIns); got != want {
			t.Fatalf("%s: got %s, want %s", form, got, want)
		}
		for _, file := range handIns[3].Files {
			if file.Path == "data.zip" && string(file.Head(1<<20)) != data {
				t.Errorf("%s: data.zip has changed", form)
			}
		}
	})
}
