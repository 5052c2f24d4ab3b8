package worker

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"gradestream/internal/jobs"
	"gradestream/internal/wait"
)

const (
	// pollInterval finds the tasks that come with no wake event, such as redeliveries.
	pollInterval = time.Second
	// Every reverseEvery-th task is looked for in the largest class first, so that none starves.
	reverseEvery = 8
)

// lanePicker chooses the lane to pull from. All but wake, renew and open is for one goroutine.
type lanePicker struct {
	lanes []*lane
	// names keeps the order in which the lanes were given.
	names  []jobs.Lane
	byName map[jobs.Lane]*lane
	woken  chan struct{}
	// hasLeft tells the lanes that are not to be pulled from just now.
	hasLeft func(name string) bool
	// failed tells that a pull has failed.
	failed   chan struct{}
	taken    int
	nextPoll time.Time
	log      zerolog.Logger
}

type lane struct {
	// queue is nil until a later lane is taken.
	queue   atomic.Pointer[jobs.Queue]
	urgency int
	// mayHaveTasks is set when the lane may hold a task.
	mayHaveTasks atomic.Bool
	lastTaken    int
	failing      bool
}

func newLanePicker(queues []*jobs.Queue, later []jobs.Lane, hasLeft func(string) bool, log zerolog.Logger) *lanePicker {
	p := &lanePicker{byName: map[jobs.Lane]*lane{}, woken: make(chan struct{}, 1), hasLeft: hasLeft, failed: make(chan struct{}, 1), log: log}
	for _, queue := range queues {
		p.names = append(p.names, queue.Lane)
	}
	p.names = append(p.names, later...)
	for _, name := range p.names {
		p.byName[name] = &lane{urgency: -slices.Index(jobs.Classes(), name.Class)}
		p.lanes = append(p.lanes, p.byName[name])
	}
	p.renew(queues)
	return p
}

// open lists the lanes without the later ones that are not taken yet.
func (p *lanePicker) open() []jobs.Lane {
	return slices.DeleteFunc(slices.Clone(p.names), func(name jobs.Lane) bool { return p.byName[name].queue.Load() == nil })
}

// renew takes the lanes as they are now: one that was made anew may have another ack wait.
func (p *lanePicker) renew(queues []*jobs.Queue) {
	for _, queue := range queues {
		p.byName[queue.Lane].queue.Store(queue)
		p.wake(queue.Lane)
	}
}

func (p *lanePicker) wake(name jobs.Lane) {
	if l := p.byName[name]; l != nil {
		l.mayHaveTasks.Store(true)
		wait.Notify(p.woken)
	}
}

// pull returns the most urgent task, or nil. Lanes of one class take turns.
func (p *lanePicker) pull(ctx context.Context) *jobs.Delivery {
	if now := time.Now(); !now.Before(p.nextPoll) {
		p.nextPoll = now.Add(pollInterval)
		for _, l := range p.lanes {
			l.mayHaveTasks.Store(true)
		}
	}
	direction := -1
	if p.taken%reverseEvery == reverseEvery-1 {
		direction = 1
	}
	slices.SortFunc(p.lanes, func(a, b *lane) int {
		return cmp.Or(direction*cmp.Compare(a.urgency, b.urgency), cmp.Compare(a.lastTaken, b.lastTaken))
	})
	for _, l := range p.lanes {
		// Cleared before the pull, so that a wake during it is kept.
		if ctx.Err() != nil || !l.mayHaveTasks.Swap(false) {
			continue
		}
		queue := l.queue.Load()
		if queue == nil || p.hasLeft(queue.Name) {
			continue
		}
		delivery, err := queue.Pull()
		if err != nil {
			wait.Notify(p.failed)
		}
		if err != nil && !l.failing {
			p.log.Debug().Err(err).Stringer("lane", queue.Lane).Msg("pull failed")
		}
		l.failing = err != nil
		if delivery != nil {
			p.taken++
			l.lastTaken = p.taken
			l.mayHaveTasks.Store(true)
			return delivery
		}
	}
	return nil
}

// wait returns when another pull is worth trying.
func (p *lanePicker) wait(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-p.woken:
	case <-time.After(time.Until(p.nextPoll)):
	}
}
