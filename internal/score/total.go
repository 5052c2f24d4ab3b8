package score

// Total is one person's mark over the exercises of an assignment.
type Total struct {
	Mark
	// Missing names the exercises that were not handed in, which earn nothing.
	// Open names those whose points are not known; while there is one, Points is only what is certain.
	Missing, Open []string
}

// Add counts one exercise.
func (t *Total) Add(exercise string, mark Mark, isMissing bool) {
	t.Max += mark.Max
	switch {
	case isMissing:
		t.Missing = append(t.Missing, exercise)
	case mark.Known:
		t.Points += mark.Points
	default:
		t.Open = append(t.Open, exercise)
	}
	t.Known = len(t.Open) == 0
}
