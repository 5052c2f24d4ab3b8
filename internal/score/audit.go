package score

import (
	"fmt"
	"slices"

	"gradestream/internal/grading"
)

// Review is what became of a package's own submission.
type Review struct {
	Submission *grading.Submission
	Spans      []grading.Span
	Standing   Standing
	Why        string
	// Scored is the root's outcome, where a contest scores the problem and all tests are judged.
	Scored   *Outcome
	Findings []grading.Finding
}

// ReviewOf holds a submission's spans, one for each test, against all of its promise.
func ReviewOf(problem *grading.Problem, submission *grading.Submission, spans []grading.Span) Review {
	p := submission.Promise
	r := Review{Submission: submission, Spans: spans}
	r.Standing, r.Why = CheckPromise(p, spans)
	if r.Standing == Kept && p.Label == grading.NoPromise {
		r.Standing, r.Why = Unchecked, "nothing is promised"
	}
	if slices.ContainsFunc(spans, func(s grading.Span) bool { return !s.Verdict.Clean() }) {
		return r
	}
	r.Findings = thinMargins(problem, submission, spans)
	if problem.Scoring == nil {
		return r
	}
	got := scored{ScorecardOf(problem.Scoring, spans), problem.Scoring, spans}
	r.Scored = new(got.Outcome)
	if problem.Scoring.Root.Verdict == grading.AlwaysAccept {
		// That root's verdict says nothing.
		var tally Tally
		for i := range spans {
			tally.Add(spans[i].Verdict, 1)
		}
		r.Scored.Verdict = tally.Verdict()
	}
	if standing, why := got.check(p); r.Standing != Broken && standing != Kept {
		r.Standing, r.Why = standing, why
	}
	passesAll := got.Verdict.Passed() && got.rejectedTest(true) == nil
	if full, isKnown := Full(problem.Scoring, &problem.Scoring.Root); isKnown && passesAll && p.Share == grading.FullShare && Round(full) != Round(got.Score) {
		message := fmt.Sprintf("%s passes every test that counts, and scores %g where the full score is %g", submission.Name, Round(got.Score), Round(full))
		r.Findings = append(r.Findings, grading.Finding{Level: grading.Warning, Message: message})
	}
	if ignored := got.rejectedTest(false); ignored != nil && p.Share == grading.FullShare && r.Standing == Kept {
		message := fmt.Sprintf("%s fails a test that does not count: %s", submission.Name, failureOf(ignored))
		r.Findings = append(r.Findings, grading.Finding{Level: grading.Warning, Message: message})
	}
	return r
}

// Audit gathers what a verifying batch shows, so that the text, the page and the exit code agree.
type Audit struct {
	// Packages has the batch's problems in their order, and then the packages that did not become one.
	Packages []*PackageAudit
	manifest *grading.Manifest
}

// PackageAudit is the part of an audit that is about one package.
type PackageAudit struct {
	Name     string
	Promises map[Standing]int
	NotRun   []grading.NotRun
	// Passed names the checks that found no fault, and left nothing out.
	Passed   []string
	Findings []grading.Finding
}

// NewAudit starts with what planning found.
func NewAudit(manifest *grading.Manifest) *Audit {
	a := &Audit{manifest: manifest}
	for i := range manifest.Problems {
		a.Packages = append(a.Packages, &PackageAudit{Name: manifest.Problems[i].Name, Promises: map[Standing]int{}})
	}
	for _, left := range manifest.NotRun {
		a.Packages[left.Problem].NotRun = append(a.Packages[left.Problem].NotRun, left)
	}
	for _, finding := range manifest.Findings {
		at := slices.IndexFunc(a.Packages, func(p *PackageAudit) bool { return p.Name == finding.Problem })
		if at < 0 {
			at, a.Packages = len(a.Packages), append(a.Packages, &PackageAudit{Name: finding.Problem})
		}
		a.Packages[at].Findings = append(a.Packages[at].Findings, finding)
	}
	return a
}

// Add takes the next task's result, and reviews its submissions.
func (a *Audit) Add(result *grading.Result) (reviews []Review) {
	if check := a.manifest.CheckOf(result.Task); check != nil {
		a.Packages[check.Problem].addCheck(check, &result.Spans[0])
	}
	for submission, spans := range a.manifest.BySubmission(result) {
		review, own := ReviewOf(&a.manifest.Problems[submission.Problem], submission, spans), a.Packages[submission.Problem]
		own.Promises[review.Standing]++
		own.Findings, reviews = append(own.Findings, review.Findings...), append(reviews, review)
	}
	return reviews
}

func (p *PackageAudit) addCheck(check *grading.Check, span *grading.Span) {
	switch {
	case span.Verdict == grading.Pending:
		p.Findings = append(p.Findings, grading.Finding{Level: grading.NotChecked, Message: "whether " + check.Name + ": not judged"})
	case !span.Verdict.Clean():
		p.Findings = append(p.Findings, grading.Finding{Level: grading.NotChecked, Message: "whether " + check.Name + ": " + firstLine(span.Message)})
	case len(span.Findings) == 0:
		p.Passed = append(p.Passed, check.Name)
	}
	for _, finding := range span.Findings {
		// Each check of a validator that does not compile says so.
		if !slices.Contains(p.Findings, finding) {
			p.Findings = append(p.Findings, finding)
		}
	}
}

// Messages lists the findings of a level.
func (p *PackageAudit) Messages(level grading.Level) (messages []string) {
	for _, finding := range p.Findings {
		if finding.Level == level {
			messages = append(messages, finding.Message)
		}
	}
	return messages
}

// IsContest reports whether the audit is about several packages.
func (a *Audit) IsContest() bool { return len(a.Packages) > 1 }

// Whole joins the packages. In a contest, each name and message then starts with its package's name.
func (a *Audit) Whole() *PackageAudit {
	whole := &PackageAudit{Promises: map[Standing]int{}}
	for _, p := range a.Packages {
		prefix := ""
		if a.IsContest() {
			prefix = p.Name + ": "
		}
		for standing, count := range p.Promises {
			whole.Promises[standing] += count
		}
		for _, left := range p.NotRun {
			left.Name = prefix + left.Name
			whole.NotRun = append(whole.NotRun, left)
		}
		for _, name := range p.Passed {
			whole.Passed = append(whole.Passed, prefix+name)
		}
		for _, finding := range p.Findings {
			finding.Message = prefix + finding.Message
			whole.Findings = append(whole.Findings, finding)
		}
	}
	return whole
}
