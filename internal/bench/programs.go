package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"
)

const classSize, testsPerProgram = 60, 20

func gradeCpp(l *lab) error {
	return gradeClass(l, "C++", "right.cpp", "//", `g++ -O2 $1/right.cpp -o $1.exe`, `$1.exe`)
}

func gradePython(l *lab) error {
	// The loop is spared a version manager's shim, as Gradestream is.
	if err := l.setUp(`ln -s "$(python3 -c 'import sys; print(sys.executable)')" python`); err != nil {
		return err
	}
	return gradeClass(l, "Python", "right.py", "#", ":", `./python $1/right.py`)
}

func gradeJava(l *lab) error {
	return gradeClass(l, "Java", "Right.java", "//", `javac -d $1.classes $1/Right.java`, `java -cp $1.classes Right`)
}

// gradeClass holds a grading against a shell loop that compiles, runs and diffs the same submissions, as many at once as there are CPUs.
func gradeClass(l *lab, language, file, comment, compile, run string) error {
	source, err := l.example(path.Join("rolling-table", file))
	submissions := l.scaled(classSize)
	for i := range submissions {
		err = errors.Join(err, l.write(fmt.Sprintf("class/%d/%s", i, file), fmt.Sprintf("%s%s submission %d\n", source, comment, i)))
	}
	err = errors.Join(err, l.write("one.sh", fmt.Sprintf(`%s
		for t in tests/*.in; do %s < $t | diff -q - ${t%%.in}.ans > /dev/null || exit 0; done
		echo "$1,,AC"`, compile, run)))
	if err != nil {
		return err
	}
	if err := l.setUp(`mkdir tests; for i in $(seq %d); do
		submit gen rolling-table --seed $i --cases 100 > tests/$i.in; submit solve rolling-table tests/$i.in > tests/$i.ans; done`, testsPerProgram); err != nil {
		return err
	}
	allPass := hasRows(submissions, "AC")
	return compare(1, fmt.Sprintf("Grade %d %s programs on %d tests", submissions, language, testsPerProgram), "An `xargs` loop",
		l.timed("cp -r class copy", `ls -d copy/* | xargs -P"$(nproc)" -n1 sh one.sh > out`, allPass),
		l.timed(emptyStore, "submit grade tests class --format csv > out", allPass))
}

// writePrograms writes JSON Lines of C programs that all differ, and a test that they pass.
func writePrograms(l *lab, name string, count int, work string) error {
	var lines strings.Builder
	for i := range count {
		source, _ := json.Marshal(fmt.Sprintf("int puts(const char *);\nint id = %d;\nint main(void) { %s puts(\"ok\"); }\n", i, work))
		fmt.Fprintf(&lines, `{"id": "p%d", "language": "c", "source": %s}`+"\n", i, source)
	}
	return errors.Join(l.write(name, lines.String()), l.write("tests/1.in", "\n"), l.write("tests/1.ans", "ok\n"))
}

func addWorker(l *lab) error {
	programs := l.scaled(40)
	const arithmetic = "unsigned long x = id; for (long i = 0; i < 400000000; i++) x = x * 6364136223846793005 + (x >> 33); if (x == 1) return 1;"
	if err := writePrograms(l, "busy.jsonl", programs, arithmetic); err != nil {
		return err
	}
	if _, _, err := l.startBroker(1); err != nil {
		return err
	}
	onWorkers := func(count int) side {
		return func() (cost, error) {
			for range count {
				worker, err := l.startWorker("--concurrency", "1", "--languages", "c")
				if err != nil {
					return cost{}, err
				}
				defer worker.stop()
			}
			return l.timed("", "submit grade tests busy.jsonl --time-limit 20s --format csv > out", hasRows(programs, "AC"))()
		}
	}
	return compare(1, fmt.Sprintf("Grade %d CPU-bound programs on two single-slot workers", programs), "One worker", onWorkers(1), onWorkers(2))
}

func moreSubmissions(l *lab) error {
	programs := l.scaled(2000)
	// The peak is the larger of the submitter's and the worker's.
	onFleet := func(count int) side {
		return func() (cost, error) {
			servers, _, err := l.startBroker(1)
			err = errors.Join(err, writePrograms(l, "small.jsonl", count, ""))
			if err != nil {
				return cost{}, err
			}
			defer servers[0].stop()
			worker, err := l.startWorker("--languages", "c")
			if err != nil {
				return cost{}, err
			}
			took, err := l.timed("", "submit grade tests small.jsonl --format csv > out", hasRows(count, "AC"))()
			took.peak = max(took.peak, worker.stop().peak)
			return took, err
		}
	}
	return compare(1, fmt.Sprintf("Grade %d small C programs from JSON Lines, on a broker and a worker", 10*programs), "A tenth of them",
		onFleet(programs), onFleet(10*programs))
}
