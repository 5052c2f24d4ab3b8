package main

import (
	"errors"
	"fmt"
)

const (
	buildRolling = `gcc -O2 "$EXAMPLES/rolling-table/right.c" -o right`
	buildPoker   = `javac -d . "$EXAMPLES/poker-shuffle/Right.java"`
	sameOutput   = "cmp want out"
)

func solveRolling(l *lab) error {
	cases := l.scaled(1_000_000)
	if err := l.setUp("%s; submit gen rolling-table --seed 1 --cases %d > in", buildRolling, cases); err != nil {
		return err
	}
	return compare(l.rounds, fmt.Sprintf("Solve %d rolling tables", cases), "The C example",
		l.timed("rm -f want", "./right < in > want", ""), l.timed(emptyStore, "submit solve rolling-table in > out", sameOutput))
}

func solvePoker(l *lab) error {
	cases := l.scaled(20_000)
	if err := l.setUp("%s; submit gen poker-shuffle --seed 1 --size 1000 --cases %d > in", buildPoker, cases); err != nil {
		return err
	}
	return compare(l.rounds, fmt.Sprintf("Solve %d poker shuffles, N = 1000", cases), "The Java example",
		l.timed("", "java Right < in > want", ""), l.timed(emptyStore, "submit solve poker-shuffle in > out", sameOutput))
}

func replaySolved(l *lab) error {
	for _, work := range []struct {
		problem     string
		cases, size int
	}{{"rolling-table", l.scaled(1_000_000), 0}, {"poker-shuffle", l.scaled(20_000), 1000}} {
		if err := l.setUp("submit gen %s --seed 1 --cases %d --size %d > in", work.problem, work.cases, work.size); err != nil {
			return err
		}
		if err := compare(l.rounds, fmt.Sprintf("Replay %d cases of %s", work.cases, work.problem), "Their `solve`",
			l.timed(emptyStore+" want", "submit solve "+work.problem+" in --batch b > want", ""), l.timed("", "submit replay b > out", sameOutput)); err != nil {
			return err
		}
	}
	return nil
}

func startUp(l *lab) error {
	const solve = "submit solve poker-shuffle in > out"
	batches := l.scaled(1000)
	if err := l.setUp(`%s; cp "$EXAMPLES/../poker-shuffle.in" in
		for i in $(seq %d); do submit gen poker-shuffle --seed $i --cases 3 | submit solve poker-shuffle --store full > out 2>&1; done`, buildPoker, batches); err != nil {
		return err
	}
	onEmpty := l.timed(emptyStore, solve, sameOutput)
	return errors.Join(
		compare(3*l.rounds, "Solve the poker sample on an empty store", "The Java example", l.timed("", "java Right < in > want", ""), onEmpty),
		compare(3*l.rounds, fmt.Sprintf("The same on a store of %d batches", batches), "The empty store", onEmpty, l.timed("", solve+" --store full", sameOutput)),
	)
}

// gradeAnswers makes every file differ from the others, and nine in ten wrong in one line, so that none is judged by its hash.
func gradeAnswers(l *lab) error {
	files := l.scaled(1000)
	for _, problem := range []string{"rolling-table", "poker-shuffle"} {
		if err := l.setUp(`rm -rf class; mkdir class; submit gen %[1]s --seed 1 --cases 1000 > in; submit solve %[1]s in > want
			for i in $(seq %[2]d); do
				if [ $((i %% 10)) = 0 ]; then sed "${i}s/$/ /" want; else sed "${i}s/$/wrong/" want; fi > class/$i.out
			done`, problem, files); err != nil {
			return err
		}
		wrong := files - files/10
		if err := compare(l.rounds, fmt.Sprintf("Grade %d answer files of 1000 cases of %s", files, problem), "A loop of `diff`",
			l.timed("", `for f in class/*; do if diff -Z want $f > delta; then echo "$f,,AC"; else echo "$f,,WA"; fi; done > out`, hasRows(wrong, "WA")),
			l.timed(emptyStore, "submit grade "+problem+" class --data in --format csv > out", hasRows(wrong, "WA")+"; "+hasRows(files-wrong, "AC")),
		); err != nil {
			return err
		}
	}
	return nil
}

func moreCases(l *lab) error {
	cases := l.scaled(1_000_000)
	if err := l.setUp(`%s; submit gen rolling-table --seed 1 --cases %d > 1.in; submit gen rolling-table --seed 2 --cases %d > 10.in
		./right < 1.in > 1.want; ./right < 10.in > 10.want`, buildRolling, cases, 10*cases); err != nil {
		return err
	}
	solve := func(name string) side {
		return l.timed(emptyStore, "submit solve rolling-table "+name+".in > out", "cmp out "+name+".want")
	}
	return compare(min(l.rounds, 3), fmt.Sprintf("Solve %d rolling tables", 10*cases), "A tenth of them", solve("1"), solve("10"))
}
