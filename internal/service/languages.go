package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gradestream/internal/jobs"
	"gradestream/internal/language"
)

// checkedLanguages gives languages of which the optional ones know whether they can be run.
// Nothing is probed or asked until a program is in one of them.
func (s *Service) checkedLanguages(ctx context.Context) language.Set {
	if s.Embedded() {
		return s.Languages.WithCheck(func(lang *language.Definition) error {
			if _, err := lang.Detect(ctx); errors.Is(err, language.ErrMissing) {
				return err
			}
			// Any other fault is ours, and shows as JE.
			return nil
		})
	}
	lanes := sync.OnceValues(func() ([]jobs.Backlog, error) { return s.fleetLanes(ctx) })
	return s.Languages.WithCheck(func(lang *language.Definition) error {
		// A lane outlives its workers, so a fleet that is scaled to zero still has its languages.
		known, err := lanes()
		if err == nil && !slices.ContainsFunc(known, func(lane jobs.Backlog) bool { return lane.Name == lang.Name }) {
			return fmt.Errorf("no worker has taken %s; install %s on one", lang.Name, lang.WhatToInstall())
		}
		// A broker that does not answer fails the command when the batch is stored.
		return nil
	})
}

func (s *Service) fleetLanes(ctx context.Context) (lanes []jobs.Backlog, err error) {
	err = s.withBroker(ctx, func(c *connection) error {
		lanes, err = c.client.Backlogs(ctx)
		return err
	})
	return lanes, err
}
