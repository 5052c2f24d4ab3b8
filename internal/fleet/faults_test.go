//go:build unix

package fleet

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"syscall"
	"testing"
	"time"

	"gradestream/internal/testkit"
)

var (
	faultCount = flag.Int("faults", 0, "how many faults TestFaults must land (default: one of each kind)")
	faultSeed  = flag.Uint64("seed", 1, "the seed of TestFaults")

	measured = regexp.MustCompile(`"(batch|cpu_ms|wall_ms|memory_kib)":[^,}]*`)
)

// maxStrikes bounds the workers that one task loses. These faults aim at busy workers, and
// at a batch's end there is one task left to aim at: nobody could tell that from a deadly task.
const maxStrikes = 3

// faultsPerBatch makes the fleet recover, where all faults could otherwise land in one outage.
const faultsPerBatch = 4

// fault reports whether it landed on work in flight.
type fault struct {
	name string
	// weight is the fault's share of a long run.
	weight int
	strike func(*storm, *worker) bool
}

var faults = []fault{
	{"kill a worker", 5, (*storm).killWorker},
	{"kill the submitter", 4, (*storm).killSubmitter},
	{"freeze a worker", 2, (*storm).freezeWorker},
	{"cut clients", 4, (*storm).cutClients},
	{"cut routes", 2, (*storm).cutRoutes},
	{"kill a leader", 2, (*storm).killLeader},
	{"kill any broker", 1, (*storm).killAnyBroker},
}

type workload struct {
	args  []string
	cases int
	clean string
}

// storm runs one batch after another under faults.
type storm struct {
	*fleet
	random  *rand.Rand
	workers []*worker
	// down is the broker that stays dead until the next one is killed.
	down *testkit.Broker

	batch     string
	args      []string
	submitter *testkit.Process
	strikes   map[task]int
}

func TestFaults(t *testing.T) {
	testkit.Need(t, "gcc")
	t.Parallel()
	start := time.Now()
	s := &storm{fleet: newFleet(t, 3), random: rand.New(rand.NewPCG(*faultSeed, 0)), strikes: map[task]int{}}
	defer s.explain()
	s.Setenv("GRADESTREAM_LANGUAGES", "c")
	s.Setenv("GRADESTREAM_CONCURRENCY", "2")
	s.Setenv("GRADESTREAM_WAIT_FOR_BROKER", "true")
	for range 3 {
		s.workers = append(s.workers, s.launch())
	}
	workloads, plan := s.workloads(), s.plan()
	landed, cases := map[string]int{}, map[string]int{}
	for round := 0; len(plan) > 0 || round < len(workloads); round++ {
		if round > 50+10**faultCount {
			t.Fatalf("%q never lands", plan[0].name)
		}
		work := workloads[round%len(workloads)]
		s.batch = fmt.Sprint("b", round)
		s.args, cases[s.batch] = append(slices.Clone(work.args), "--batch", s.batch), work.cases
		s.submitter = s.Submit(s.args...).Start()
		for left := max(len(plan)-faultsPerBatch, 0); len(plan) > left; {
			busy := s.awaitBusyWorker()
			if busy == nil {
				break
			}
			if plan[0].strike(s, busy) {
				t.Logf("%5.1f s, %s: %s", time.Since(start).Seconds(), s.batch, plan[0].name)
				landed[plan[0].name]++
				plan = plan[1:]
			}
			time.Sleep(time.Duration(s.random.Int64N(int64(50 * time.Millisecond))))
		}
		testkit.SameText(t, measured.ReplaceAllString(s.submitter.Exits(0).Stdout.String(), ""), work.clean)
	}
	s.revive()
	s.wantEachCaseOnce(cases)
	s.wantEmptyQueues()
	for _, w := range s.workers {
		w.WaitEvent("worker ready")
		w.Signal(syscall.SIGTERM).Exits(0)
	}
	t.Logf("seed %d, %d batches, %s: %v", *faultSeed, len(cases), time.Since(start).Round(time.Second), landed)
}

func (s *storm) workloads() []workload {
	const solved, programs, tested = 60_000, 12, 20
	grade := []string{"grade", rolling, "--data", dataset(s.Site, tested), "--format", "jsonl"}
	for i := range programs {
		example := []string{"right.c", "wa-negative-turns.c"}[i%2]
		grade = append(grade, s.slowProgram(fmt.Sprint("p", i, ".c"), example, 150*time.Millisecond))
	}
	workloads := []workload{{args: []string{"solve", rolling, dataset(s.Site, solved)}, cases: solved}, {args: grade, cases: programs * tested}}
	for i := range workloads {
		workloads[i].clean = measured.ReplaceAllString(s.cleanRun(workloads[i].args...), "")
	}
	return workloads
}

// plan starts with one fault of each kind.
func (s *storm) plan() []fault {
	var plan, weighted []fault
	for _, kind := range faults {
		weighted = append(weighted, slices.Repeat([]fault{kind}, kind.weight)...)
	}
	for deck := faults; len(plan) < max(*faultCount, 1); deck = weighted {
		for _, i := range s.random.Perm(len(deck)) {
			plan = append(plan, deck[i])
		}
	}
	return plan[:max(*faultCount, len(faults))]
}

// awaitBusyWorker returns a worker that is judging a task of the batch, or nil once the submitter has ended.
func (s *storm) awaitBusyWorker() (busy *worker) {
	first := s.random.IntN(len(s.workers))
	testkit.Eventually(s.t, "batch "+s.batch+" goes on", func() bool {
		for i := range s.workers {
			w := s.workers[(first+i)%len(s.workers)]
			if w.Exited() {
				s.t.Fatal("a worker ended by itself")
			}
			if held := s.heldBy(w); len(held) > 0 && !slices.ContainsFunc(held, func(t task) bool { return s.strikes[t] >= maxStrikes }) {
				busy = w
			}
		}
		if s.submitter.Exited() {
			busy = nil
			return true
		}
		return busy != nil
	})
	return busy
}

func (s *storm) heldBy(w *worker) []task {
	return slices.DeleteFunc(slices.Collect(maps.Keys(w.holding())), func(t task) bool { return t.batch != s.batch })
}

func (s *storm) countStrike(w *worker) (held []task) {
	held = s.heldBy(w)
	for _, t := range held {
		s.strikes[t]++
	}
	return held
}

func (s *storm) inFlight() bool {
	return !s.submitter.Exited() && slices.ContainsFunc(s.workers, func(w *worker) bool { return len(s.heldBy(w)) > 0 })
}

func (s *storm) killWorker(w *worker) bool {
	w.Kill()
	s.workers[slices.Index(s.workers, w)] = s.launch()
	return len(s.countStrike(w)) > 0
}

func (s *storm) killSubmitter(*worker) bool {
	landed := s.inFlight()
	s.submitter.Kill()
	if code := s.submitter.Wait(); code != 128+int(syscall.SIGKILL) {
		s.submitter.Exits(0)
		return false
	}
	s.submitter = s.Submit(s.args...).Start()
	return landed
}

// freezeWorker thaws the worker once another has been given its task, so that the two race for the result.
func (s *storm) freezeWorker(frozen *worker) (redelivered bool) {
	frozen.Signal(syscall.SIGSTOP)
	defer frozen.Signal(syscall.SIGCONT)
	defer s.countStrike(frozen)
	since := time.Now()
	testkit.Eventually(s.t, "a frozen worker's task is delivered again", func() bool {
		held := s.heldBy(frozen)
		for _, w := range s.workers {
			w.holding()
			redelivered = redelivered || slices.ContainsFunc(held, func(t task) bool { return w.latest[t] > frozen.running[t] })
		}
		// The worker may have got as far as the acknowledgement.
		return redelivered || len(held) == 0 || s.submitter.Exited() && time.Since(since) > 2*ackWait
	})
	return redelivered
}

// cutClients spares a submitter that is still connecting: it is meant to fail at once when it cannot.
func (s *storm) cutClients(*worker) bool {
	s.submitter.Says("batch " + s.batch)
	landed, cut := s.inFlight(), 0
	for _, broker := range s.brokers {
		cut += broker.Clients.Cut()
	}
	return landed && cut > 0
}

func (s *storm) cutRoutes(*worker) bool {
	landed := s.inFlight()
	return s.brokers[s.random.IntN(len(s.brokers))].Routes.Cut() > 0 && landed
}

func (s *storm) killLeader(*worker) bool {
	streams := []string{resultsStream, "GRADESTREAM_TASKS_MEDIUM", "GRADESTREAM_STATE", "GRADESTREAM_BLOBS"}
	name := streams[0]
	if *faultCount > 0 {
		name = streams[s.random.IntN(len(streams))]
	}
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Second)
	defer cancel()
	stream, err := s.js.Stream(ctx, name)
	if err != nil {
		return false
	}
	leader := slices.IndexFunc(s.brokers, func(b *testkit.Broker) bool { return b.Name == stream.CachedInfo().Cluster.Leader })
	return leader >= 0 && s.kill(s.brokers[leader])
}

func (s *storm) killAnyBroker(*worker) bool { return s.kill(s.brokers[s.random.IntN(len(s.brokers))]) }

// kill leaves the cluster without a majority for a moment if another broker is still down.
func (s *storm) kill(broker *testkit.Broker) bool {
	s.submitter.Says("batch " + s.batch)
	if broker == s.down || !s.inFlight() {
		return false
	}
	broker.Kill()
	s.revive()
	s.down = broker
	if s.random.IntN(2) == 0 {
		s.revive()
	}
	return true
}

func (s *storm) revive() {
	if s.down != nil {
		s.down.Start()
		s.down = nil
	}
}

func (f *fleet) wantEmptyQueues() {
	f.t.Helper()
	for _, class := range []string{"SMALL", "MEDIUM", "LARGE"} {
		testkit.Eventually(f.t, "the "+class+" queue is empty", func() bool {
			return f.stream("GRADESTREAM_TASKS_"+class).CachedInfo().State.Msgs == 0
		})
	}
}

// explain shows the end of every log after a failure.
func (s *storm) explain() {
	if !s.t.Failed() || s.submitter == nil {
		return
	}
	processes := []*testkit.Process{s.submitter}
	for _, w := range s.workers {
		processes = append(processes, w.Process)
	}
	for _, broker := range s.brokers {
		processes = append(processes, broker.Process)
	}
	for _, p := range processes {
		log := p.Stderr.String()
		s.t.Logf("%s:\n%s", p, log[max(0, len(log)-3000):])
	}
}
