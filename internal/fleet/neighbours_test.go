//go:build unix

package fleet

import (
	"strings"
	"testing"

	"gradestream/internal/testkit"
)

// newSharedStore is a site with no outside broker, whose commands share an embedded store.
func newSharedStore(t *testing.T) *fleet {
	t.Helper()
	testkit.Need(t, "gcc")
	t.Parallel()
	f := &fleet{Site: testkit.NewSite(t), t: t}
	f.Setenv("GRADESTREAM_CONCURRENCY", "1")
	return f
}

// hold starts a grading of held programs, and waits until one runs.
func (f *fleet) hold(programs int, flags ...string) (*worker, heldProgram) {
	command := &worker{Process: f.gradeHeld(programs, flags...).Start(), t: f.t}
	return command, command.awaitProgram()
}

// gradeRight prepares a grading of right programs that run prelude first.
func (f *fleet) gradeRight(programs int, prelude string, flags ...string) *testkit.Process {
	args := []string{"grade", rolling, "--data", dataset(f.Site, 1), "--time-limit", "60s", "--format", "jsonl"}
	for i := range programs {
		args = append(args, f.program(strings.Repeat("r", i+1)+".c", "right.c", prelude))
	}
	return f.Submit(append(args, flags...)...)
}

func (f *fleet) wantStatusToSay(text string) {
	f.t.Helper()
	if status := f.Output("status"); !strings.Contains(status, text) {
		f.t.Errorf("the status lacks %q:\n%s", text, status)
	}
}

func TestNeighbourWithFreeSlotsLeavesACommandItsOwnTasks(t *testing.T) {
	f := newSharedStore(t)
	neighbour, held := f.hold(1, "--concurrency", "4")

	// These programs compile only with the command's own language file, or its own PATH.
	const needsMacro = "(void)OUR_MACRO;"
	languages := f.Write("languages.yaml", `- {name: c, extensions: [.c], probe: [gcc, --version], run: ['{out}/a'],
  compile: ['{tool}', -DOUR_MACRO=1, -o, '{out}/a', '{main}'], sample: 'int puts(); int main() { puts("ok"); }'}`)
	wantVerdicts(t, f.gradeRight(6, needsMacro, "--language-file", languages), 0, "AC AC AC AC AC AC")
	f.wantStatusToSay("Backlog: small.c 0 waiting, 1 running\n")

	withoutCompiler := f.gradeRight(6, "")
	withoutCompiler.Cmd.Env = append(withoutCompiler.Cmd.Env, "PATH="+t.TempDir())
	wantVerdicts(t, withoutCompiler, 3, "JE JE JE JE JE JE")

	held.release(t)
	wantVerdicts(t, neighbour.Process, 0, "AC")
}

func TestKilledCommandsTasksWaitForItsResume(t *testing.T) {
	for name, killedIsOwner := range map[string]bool{"owner": true, "guest": false} {
		t.Run(name, func(t *testing.T) {
			f := newSharedStore(t)
			f.Setenv("GRADESTREAM_ACK_WAIT", "1s")
			var killed, neighbour *worker
			var held heldProgram
			if killedIsOwner {
				killed, _ = f.hold(2)
			}
			neighbour, held = f.hold(1, "--batch", "other", "--concurrency", "4")
			if !killedIsOwner {
				killed, _ = f.hold(2)
			}
			killed.Kill()

			// A worker takes the lane, but not this batch.
			follow := f.Submit("replay", "hw", "--follow", "--format", "jsonl").Start().Says("no live worker takes this batch")
			if workers := testkit.JSONLines[struct{ Busy int }](t, f.Output("status", "--workers", "--format", "jsonl")); len(workers) != 1 || workers[0].Busy != 1 {
				t.Errorf("want the neighbour alone, busy with its one task; got %+v", workers)
			}
			held.release(t)
			wantVerdicts(t, neighbour.Process, 0, "AC")
			f.wantStatusToSay("Backlog: small.c 2 waiting, 0 running\n")

			resumed, first := f.hold(2)
			first.release(t)
			resumed.awaitProgram().release(t)
			wantVerdicts(t, resumed.Process, 0, "AC AC")
			wantVerdicts(t, follow, 0, "AC AC")
			f.wantStatusToSay("Backlog: none\n")
		})
	}
}

func TestGuestRunsNoTaskTwiceAfterTakingTheStoreOver(t *testing.T) {
	f := newSharedStore(t)
	owner, ownersProgram := f.hold(1, "--batch", "other")
	guest, first := f.hold(2)
	ownersProgram.release(t)
	wantVerdicts(t, owner.Process, 0, "AC")

	// A task that ran again would wait for a third release.
	first.release(t)
	guest.awaitProgram().release(t)
	wantVerdicts(t, guest.Process, 0, "AC AC")
	f.wantStatusToSay("Backlog: none\n")
}

func TestTwoCommandsShareOneBatch(t *testing.T) {
	f := newSharedStore(t)
	one, first := f.hold(2)
	other, second := f.hold(2)
	first.release(t)
	second.release(t)
	wantVerdicts(t, one.Process, 0, "AC AC")
	wantVerdicts(t, other.Process, 0, "AC AC")
}
