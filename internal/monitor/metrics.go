package monitor

import (
	"context"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"gradestream/internal/grading"
	"gradestream/internal/worker"
)

// backlogTimeout keeps a slow broker from costing a scrape its other metrics.
const backlogTimeout = 2 * time.Second

// metrics are a public interface: names and labels stay.
type metrics struct {
	tasks, verdicts, redeliveries *prometheus.CounterVec
	durations                     *prometheus.HistogramVec
}

func (m *Monitor) register() {
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), backlog{m})
	add := promauto.With(m.registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauge := func(name, help string, read func(*watched) int) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
			if w := m.watched.Load(); w != nil {
				return float64(read(w))
			}
			return 0
		})
	}
	m.tasks = counter("gradestream_tasks_total", "Deliveries of tasks, by what became of them.", "lane", "outcome")
	m.verdicts = counter("gradestream_verdicts_total", "Cases judged, by verdict.", "verdict")
	m.redeliveries = counter("gradestream_redeliveries_total", "Deliveries that were not a task's first.", "lane")
	m.durations = add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "gradestream_task_duration_seconds", Help: "Time from taking a task to storing its result.",
		Buckets: []float64{.005, .025, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300, 1200},
	}, []string{"lane"})
	gauge("gradestream_slots", "Tasks that the worker can judge at once.", func(w *watched) int { return w.worker.Load().Slots })
	gauge("gradestream_busy_slots", "Tasks being judged.", func(w *watched) int { return w.worker.Load().Busy })
	gauge("gradestream_results_held_back", "Results that wait for room on the broker.", func(w *watched) int { return w.worker.Load().HeldBack })
	gauge("gradestream_lanes_left", "Lanes that the worker has left because its host fails a test.", func(w *watched) int { return w.worker.Load().LanesLeft })
	gauge("gradestream_broker_connected", "1 while the connection to the broker is up.", func(w *watched) int {
		if w.client.Connected() {
			return 1
		}
		return 0
	})
}

// startAtZero lets an alert see a counter's first increase.
func (m *metrics) startAtZero(lanes []string) {
	for _, verdict := range grading.Verdicts() {
		m.verdicts.WithLabelValues(string(verdict))
	}
	for _, lane := range lanes {
		m.redeliveries.WithLabelValues(lane)
		m.durations.WithLabelValues(lane)
		for _, outcome := range worker.Outcomes() {
			m.tasks.WithLabelValues(lane, label(outcome))
		}
	}
}

func label(outcome worker.Outcome) string { return strings.ReplaceAll(string(outcome), " ", "_") }

// Observe counts a delivery that has ended.
func (m *metrics) Observe(completion worker.Completion) {
	m.tasks.WithLabelValues(completion.Lane, label(completion.Outcome)).Inc()
	if completion.Redelivered {
		m.redeliveries.WithLabelValues(completion.Lane).Inc()
	}
	if completion.Outcome == worker.Done {
		m.durations.WithLabelValues(completion.Lane).Observe(completion.Duration.Seconds())
	}
	for verdict, count := range completion.Verdicts {
		m.verdicts.WithLabelValues(string(verdict)).Add(float64(count))
	}
}

// backlog asks the broker at each scrape. It gives nothing, and no stale figure, while the broker is away.
type backlog struct{ *Monitor }

var backlogTasks = prometheus.NewDesc("gradestream_backlog_tasks",
	"Tasks in a lane, for the whole fleet: every worker reports the same.", []string{"class", "lane", "state"}, nil)

func (backlog) Describe(out chan<- *prometheus.Desc) { out <- backlogTasks }

func (b backlog) Collect(out chan<- prometheus.Metric) {
	w := b.watched.Load()
	if w == nil || !w.client.Connected() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), backlogTimeout)
	defer cancel()
	lanes, _ := w.client.Backlogs(ctx)
	for _, lane := range lanes {
		out <- prometheus.MustNewConstMetric(backlogTasks, prometheus.GaugeValue, float64(lane.Waiting), string(lane.Class), lane.Name, "waiting")
		out <- prometheus.MustNewConstMetric(backlogTasks, prometheus.GaugeValue, float64(lane.Running), string(lane.Class), lane.Name, "running")
	}
}
