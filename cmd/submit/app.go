package main

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"gradestream/internal/broker"
	"gradestream/internal/config"
	"gradestream/internal/jobs"
	"gradestream/internal/language"
	"gradestream/internal/report"
	"gradestream/internal/runner"
	"gradestream/internal/tuning"
)

const (
	// patience is how long a command outlasts an absent broker before it fails, to be resumed later.
	patience = 2 * time.Minute
	// embeddedAckWait is short because it is how long a resumed command waits for a killed one's tasks.
	embeddedAckWait = 6 * time.Second
)

// app is what all verbs share.
type app struct {
	settings   *config.Settings
	formatName string
	format     report.Format
	console    *console
	log        zerolog.Logger
	languages  language.Set

	// roles are those that may run the verb.
	roles []broker.Role

	command *cobra.Command
	// started is set once the command line has been understood.
	started bool
	// typing is set when input is read from a terminal.
	typing bool
	// hasLocalWorker is set once this process has a worker of its own.
	hasLocalWorker bool
	// advice follows an error that leaves a batch unfinished.
	advice []string
}

func newApp(ctx context.Context) *app { return &app{console: newConsole(ctx), format: report.Text} }

// rolesFor puts the lesser role first, so that the server has no refusal to log for a reader.
func rolesFor(verb string) []broker.Role {
	switch verb {
	case "replay", "status", "diff", cobra.ShellCompRequestCmd:
		return []broker.Role{broker.Reader, broker.Submitter}
	}
	return []broker.Role{broker.Submitter}
}

func (a *app) setUp(verb string) (err error) {
	a.started, a.roles = true, rolesFor(verb)
	if err := a.settings.Check(); err != nil {
		return err
	}
	a.log = a.settings.Logger(a.console.stderr, zerolog.WarnLevel)
	a.languages, err = language.Load(a.settings.LanguageFile)
	if err != nil {
		return err
	}
	if a.formatName != "" {
		a.format, err = report.ParseFormat(a.formatName)
	}
	return err
}

func (a *app) embedded() bool { return a.settings.NatsURL == "" }

func (a *app) reportOptions(filter report.Filter) report.Options {
	return report.Options{Format: a.format, Filter: filter, Terminal: a.console.stdout.terminal, Color: a.console.color()}
}

// connection is an open broker.
type connection struct {
	*jobs.Client
	// where names the broker without its secrets.
	where string
	// programs serves the worker in this process.
	programs *runner.Runner
}

// withBroker connects to the URL, or opens the store, for as long as use runs.
func (a *app) withBroker(ctx context.Context, use func(*connection) error) error {
	conn, err := a.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	opts := jobs.Options{Replicas: a.settings.Replicas, AckWait: a.settings.AckWait, RetryFor: patience, Fault: conn.Fault, Log: a.log}
	if a.embedded() {
		opts.Replicas = 1
		if opts.AckWait == 0 {
			opts.AckWait = embeddedAckWait
		}
	}
	client, err := jobs.New(conn.Conn, opts)
	if err != nil {
		return err
	}
	defer client.Close()
	programs := runner.New(runner.Options{Languages: a.languages, Cache: a.settings.Cache, Private: []string{a.settings.Store}})
	defer programs.Close()
	return use(&connection{Client: client, where: conn.Where(), programs: programs})
}

func (a *app) connect(ctx context.Context) (*broker.Conn, error) {
	opts := broker.Options{Name: "gradestream submit", Roles: a.roles, Log: a.log}
	if !a.embedded() {
		return broker.Dial(ctx, a.settings.Broker(), opts)
	}
	store, err := a.settings.StoreDir()
	if err != nil {
		return nil, badInput(err)
	}
	tuning.AllowForSyncs()
	return broker.Embed(ctx, store, opts)
}

// readInput blames the input for read's error.
func readInput(ctx context.Context, read func() error) error {
	return untilInterrupted(ctx, func() error { return badInput(read()) })
}

// untilInterrupted abandons work that cannot be cancelled, such as reading a terminal, when ctx ends.
func untilInterrupted(ctx context.Context, work func() error) error {
	outcome := make(chan error, 1)
	go func() { outcome <- work() }()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case err := <-outcome:
		return err
	}
}

// withPlan is readInput, then withBroker. The embedded server starts meanwhile, since the one waits for the CPU and the other for the disk.
func (a *app) withPlan(ctx context.Context, plan func() error, use func(*connection) error) error {
	opening, giveUp := context.WithCancel(ctx)
	defer giveUp()
	planned := sync.OnceValue(func() error {
		err := readInput(ctx, plan)
		if err != nil {
			giveUp()
		}
		return err
	})
	// A command that waits for its user must not hold the store.
	if a.embedded() && !a.typing {
		go func() { _ = planned() }()
	} else if err := planned(); err != nil {
		return err
	}
	err := a.withBroker(opening, func(s *connection) error {
		if a.embedded() {
			_, _ = s.Prepare(opening, nil) // A failure comes again when the batch is stored.
		}
		if err := planned(); err != nil {
			return err
		}
		return use(s)
	})
	return cmp.Or(planned(), err)
}
