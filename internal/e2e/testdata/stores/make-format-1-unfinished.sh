#!/bin/bash
# How format-1-unfinished.zip was made. See README.md.
# Usage: unshare --uts bash make-format-1-unfinished.sh BIN ZIP
# BIN holds nats-server, and submit and worker of commit a11756c. Both paths are absolute.
set -euo pipefail
export PATH=$1:/usr/bin:/bin
archive=$2
[ "$(readlink /proc/self/ns/uts)" != "$(readlink /proc/$PPID/ns/uts)" ] || { echo "run this under unshare --uts" >&2; exit 2; }
hostname fixture

scratch=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
export HOME=$scratch
mkdir "$scratch/fixture"
cd "$scratch/fixture"

write() { mkdir -p "$(dirname "$1")"; printf '%b\n' "$2" >"$1"; }
write_c() { write "$1" "#include <stdio.h>\nint main(void) { $2 }"; }

# Built-in problems. Each dataset is a task, and there are enough to stop a worker between two.
mkdir -p data answers/ana answers/ben
for n in $(seq 10 33); do
	submit gen poker-shuffle --cases 2 --seed "$n" >"data/$n.in"
done
for n in 10 12; do
	submit solve poker-shuffle "data/$n.in" --store "$scratch/other" >"answers/ana/$n.out"
	sed 's/No/Yes/' "answers/ana/$n.out" >"answers/ben/$n.out"
done
write cell.in '1 0\nx'
write_c cell/right.c 'puts("x");'
write_c cell/broken.c 'return'
write cell/right.py 'print("x")'
write cell/wrong.py 'print("y")'

# Answer files share a task unless the expected answer is large, so this one is padded.
write long/a.in 0
printf '0\n%600000s\n' '' >long/a.ans
for n in $(seq 10 33); do
	write "guesses/$n.out" $((n % 2))
done

# A folder of tests that asks for a third of a number, and the same with its wrong answer corrected.
write thirds/a.in 1
write thirds/a.ans 'Third 0.333333333'
write thirds/b.in 2
write thirds/b.ans 'Third 0.666666667'
cp -r thirds faulty
write faulty/b.ans 'Third 0.7'
write_c class/close.c 'int n; scanf("%d", &n); printf("Third %.7f\\n", n / 3.0);'
write class/close.py 'print("Third %.7f" % (int(input()) / 3))'
write class/lower.py 'print("third %.7f" % (int(input()) / 3))'
write class/rough.py 'print("Third %.2f" % (int(input()) / 3))'
write class/crash.py 'raise SystemExit(1)'
cp -r class mixed
write mixed/essay/essay.pdf '%PDF-1.7'

# Two packages that ask for twice a number. One accepts an error of 1; the other states no time limit.
for package in near untimed; do
	write $package/data/sample/1.in 1
	write $package/data/sample/1.ans 2
	write $package/data/secret/1.in 21
	write $package/data/secret/1.ans 42
	write_c $package/submissions/accepted/twice.c 'int n; scanf("%d", &n); printf("%d\\n", 2 * n);'
	write $package/submissions/accepted/twice.py 'print(2 * int(input()))'
	write $package/submissions/wrong_answer/two.py 'print(2)'
done
write near/problem.yaml 'validation: custom\nvalidator_flags: 1\nlimits: {time_limit: 20}'
write near/output_validators/near/near.c '#include <stdio.h>\n#include <stdlib.h>
int main(int argc, char **argv) {
	int want, got = 0;
	fscanf(fopen(argv[2], "r"), "%d", &want);
	scanf("%d", &got);
	return abs(got - want) <= atoi(argv[4]) ? 42 : 43;
}'
write untimed/problem.yaml 'problem_format_version: 2025-09\nlimits: {time_resolution: 7}'
write_c doublers/exact.c 'int n; scanf("%d", &n); printf("%d\\n", 2 * n);'
write doublers/above.py 'print(2 * int(input()) + 1)'
write doublers/two.py 'print(2)'

compare='--float-tolerance 1e-6 --case-sensitive --time-limit 20s'
declare -A commands=(
	[done-solve]="solve poker-shuffle data/10.in data/11.in"
	[done-answers]="grade poker-shuffle answers --data data/10.in --data data/12.in"
	[done-tests]="grade faulty mixed $compare"
	[done-untimed]="grade untimed doublers"
	[done-verify]="verify near"
	[solve]="solve poker-shuffle $(echo data/*.in)"
	[answers]="grade long guesses"
	[built-in]="grade rolling-table cell --data cell.in --time-limit 20s"
	[tests]="grade thirds mixed $compare --fail-fast"
	[validator]="grade near doublers"
	[untimed]="grade untimed doublers"
	[verify]="verify untimed"
	[rejudge]="rejudge done-tests --problem thirds --verdict WA"
	[cancelled]="grade thirds class $compare"
)
# Exit code 3 is an outcome, such as an UNGRADED hand-in or an unfinished batch.
outcome() { submit "$@" || [ $? = 3 ]; }
run() { outcome ${commands[$1]} --batch "$1" "${@:2}" >/dev/null; }

for batch in done-{solve,answers,tests,untimed,verify}; do
	run $batch --store store
done

nats-server --addr 127.0.0.1 --port -1 --jetstream --store_dir store --ports_file_dir "$scratch" 2>"$scratch/server.log" &
server=$!
until grep -q 'Server is ready' "$scratch/server.log"; do sleep 0.1; done
export GRADESTREAM_NATS_URL=$(grep -o 'nats://[0-9.:]*' "$scratch"/*.ports)

# A worker is stopped after its first tasks. Cancelling hides the rest from the next worker.
for batch in solve answers; do
	run $batch --detach
	coproc LOG { exec worker --languages none --concurrency 1 2>&1; }
	worker=$LOG_PID
	exec {log}<&"${LOG[0]}"
	while read -r line <&$log && [[ $line != *'task done'* ]]; do :; done
	kill $worker
	wait $worker
	submit cancel $batch
done

# A worker that has only C leaves the Python programs in the queue.
for batch in built-in tests validator untimed verify rejudge cancelled; do
	run $batch --detach
done
worker --languages c 2>"$scratch/worker.log" &
worker=$!
for batch in built-in tests validator untimed verify rejudge cancelled; do
	until grep -q "\"batch\":\"$batch\".*task done" "$scratch/worker.log"; do sleep 0.1; done
done
kill $worker
wait $worker
submit cancel cancelled
run solve --detach
run answers --detach
kill -INT $server
wait $server
unset GRADESTREAM_NATS_URL

# All that follows reads copies, since an embedded worker takes queued tasks.
copy() { rm -rf "$scratch/copy"; cp -r store "$scratch/copy"; }
export GRADESTREAM_STORE=$scratch/copy
mkdir printed resumed
copy
submit status --format jsonl >status.jsonl
for batch in $(grep -o '"batch":"[^"]*' status.jsonl | cut -d'"' -f4); do
	outcome replay "$batch" --format jsonl >"printed/$batch.jsonl"
	outcome replay "$batch" --format csv >"printed/$batch.csv"
done
for batch in $(printf '%s\n' "${!commands[@]}" | sort); do
	copy
	code=0
	submit ${commands[$batch]} --batch "$batch" --format jsonl >"resumed/$batch.jsonl" || code=$?
	echo "{\"batch\":\"$batch\",\"command\":\"${commands[$batch]} --batch $batch\",\"exit\":$code}" >>commands.jsonl
done
rm -rf store/lock store/run
zip -q -9 -r -X "$archive" .
