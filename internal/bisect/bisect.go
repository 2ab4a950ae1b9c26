// Package bisect finds the commit with which a command began to fail. `git bisect` chooses the commits; this package
// tests them, and believes a result only once it has seen it twice.
package bisect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/reproduce"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/testrun"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// maxSkips ends a search in which git would go on to try every commit.
const maxSkips = 30

const maxSubject = 72

// Search is one bisection.
type Search struct {
	Source workspace.Source
	// Dir is for git's own state.
	Dir string
	// Good is the commit that should pass, and Bad the code that has failed.
	Good string
	Bad  run.Snapshot
	// Sought is what the test runners said of that failure.
	Sought testrun.Result
	// Test runs the command on a commit.
	Test func(ctx context.Context, commit string) (reproduce.Outcome, error)
	// NewTests are the test files that the uncommitted work adds or changes.
	NewTests []string
	Say      func(format string, args ...any)
	Secrets  secret.Mask

	result run.Bisection
}

// ResolveGood finds the commit that --good names, and refuses one from which no bisection can start.
func ResolveGood(ctx context.Context, source workspace.Source, ref string, bad run.Snapshot) (string, error) {
	const next = "name an earlier commit, on which the command passes"
	good, err := source.Resolve(ctx, "--good", ref)
	if err != nil {
		return "", err
	}
	_, related := source.ForkPoint(ctx, good, bad.Commit)
	switch {
	case good == bad.Commit:
		return "", fault.Usage("--good %s is the very code that fails", ref).Next(next)
	case source.Descends(ctx, good, bad.Commit):
		return "", fault.Usage("--good %s is later than the code that fails", ref).Next(next)
	case !related:
		return "", fault.Usage("--good %s shares no history with the code that fails", ref).
			Next("%s; in a shallow clone, first run `git fetch --unshallow`", next)
	default:
		return good, nil
	}
}

// Run fails if the good commit does not pass. Whatever else keeps it from an answer makes the result inconclusive.
func (s *Search) Run(ctx context.Context) (*run.Bisection, error) {
	s.result = run.Bisection{Outcome: run.BisectInconclusive, Good: s.Good}
	if err := s.carryNewTests(ctx); err != nil {
		return nil, err
	}
	if err := s.confirmGood(ctx); err != nil {
		return nil, err
	}
	bad, err := s.confirmBad(ctx)
	if err != nil || bad == "" {
		return &s.result, err
	}
	first, err := s.narrow(ctx, bad)
	if err != nil || first == "" {
		return &s.result, err
	}
	return &s.result, s.confirmFirst(ctx, first)
}

// carryNewTests has each commit tested with the uncommitted tests, if those are what shows a fault that HEAD has.
// The commits would otherwise pass only because they lack the test.
func (s *Search) carryNewTests(ctx context.Context) error {
	if len(s.NewTests) == 0 || s.Bad.Head == "" {
		return nil
	}
	plain := s.Test
	withTests := func(ctx context.Context, commit string) (reproduce.Outcome, error) {
		overlaid, err := s.Source.Overlay(ctx, commit, s.Bad.Commit, s.NewTests, s.Dir+".index")
		if err != nil {
			return reproduce.Outcome{}, err
		}
		return plain(ctx, overlaid)
	}
	s.Say("Testing HEAD, to see whether the failure needs your uncommitted tests.")
	outcome, err := plain(ctx, s.Bad.Head)
	if mark, _ := judge(outcome, s.Sought); err != nil || mark == run.MarkBad {
		return err
	}
	outcome, err = withTests(ctx, s.Bad.Head)
	if mark, _ := judge(outcome, s.Sought); err != nil || mark != run.MarkBad {
		return err
	}
	s.Test = withTests
	s.result.Tests = s.NewTests
	s.Say("It does, so each commit is tested with your %s.", text.Line(text.Capped(s.NewTests, 5)))
	return nil
}

func (s *Search) confirmGood(ctx context.Context) error {
	step, outcome, err := s.test(ctx, s.Good, "which should pass")
	if err != nil || step.Mark == run.MarkGood {
		return err
	}
	const next = "name a commit on which it passes, or leave out --good; if it needs files that git ignores, " +
		"set workspace.setup or workspace.include"
	if step.Mark == run.MarkBad {
		return fault.Usage("the command fails on the good commit %.10s too: %s%s",
			s.Good, outcome.Ending(), outcome.LastLines()).Next(next)
	}
	return fault.Usage("the good commit %.10s cannot be tested: %s%s", s.Good, step.Reason, outcome.LastLines()).Next(next)
}

// confirmBad returns HEAD if that fails in the private checkout, or else the uncommitted work if that does.
func (s *Search) confirmBad(ctx context.Context) (string, error) {
	var last run.BisectStep
	for _, commit := range slices.Compact([]string{s.Bad.Head, s.Bad.Commit}) {
		if commit == s.Good {
			continue
		}
		step, _, err := s.test(ctx, commit, "which may fail")
		if err != nil || step.Mark == run.MarkBad {
			return commit, err
		}
		last = step
	}
	s.result.Reason = "the code that failed cannot be tested in a private checkout, since " + last.Reason
	if last.Mark == run.MarkGood {
		s.result.Reason = "the same code passes in a private checkout, " +
			"so the failure depends on ignored files, on the environment or on chance"
	}
	return "", nil
}

// narrow lets git choose commits until one suspect is left. It returns nothing if the suspects cannot be told apart.
func (s *Search) narrow(ctx context.Context, bad string) (string, error) {
	bisection, err := s.Source.Bisect(ctx, s.Dir, bad, s.Good)
	if err != nil {
		return "", err
	}
	// Git fails when it has come to an end without an answer, which the suspects then show.
	var errMark error
	for _, step := range s.result.Steps[1:] {
		if step.Commit != bad {
			errMark = bisection.Mark(ctx, step.Commit, step.Mark)
		}
	}
	for {
		suspects, err := bisection.Suspects(ctx)
		switch {
		case err != nil:
			return "", err
		case len(suspects) == 1:
			return suspects[0], nil
		case s.givesUp(suspects):
			return "", nil
		case errMark != nil:
			return "", errMark
		}
		commit, err := bisection.Next(ctx)
		if err != nil {
			return "", err
		}
		step, _, err := s.test(ctx, commit, fmt.Sprintf("with %s left", text.Count(len(suspects), "suspect")))
		if err != nil {
			return "", err
		}
		errMark = bisection.Mark(ctx, commit, step.Mark)
	}
}

// givesUp reports whether there is no use in going on, and records why.
func (s *Search) givesUp(suspects []string) bool {
	if len(suspects) == 0 {
		last := s.result.Steps[len(s.result.Steps)-1]
		s.result.Reason = fmt.Sprintf("the command already fails on %.10s, where this branch left the good commit's, "+
			"so that branch has a fix which this one lacks", last.Commit)
		return true
	}
	var skipped []string
	for _, step := range s.result.Steps {
		if step.Mark == run.MarkSkip {
			skipped = append(skipped, step.Commit)
		}
	}
	untested := func(commit string) bool { return !slices.Contains(skipped, commit) }
	if len(skipped) < maxSkips && slices.ContainsFunc(suspects[1:], untested) {
		return false
	}
	s.result.Reason = text.Count(len(skipped), "commit") + " could not be tested"
	s.result.Candidates = suspects
	return true
}

// confirmFirst tests the commit and its parents once more, since git takes a command that fails by chance at its word.
func (s *Search) confirmFirst(ctx context.Context, first string) error {
	parents, err := s.Source.ParentsOf(ctx, first)
	if err != nil {
		return err
	}
	if len(parents) == 0 {
		s.result.Reason = fmt.Sprintf("the command fails on %.10s, which has no parent in this clone", first)
		return nil
	}
	for _, commit := range append([]string{first}, parents...) {
		step, _, err := s.test(ctx, commit, "to confirm")
		if err != nil {
			return err
		}
		s.result.Reason = contradiction(step, first)
		if s.result.Reason != "" {
			return nil
		}
	}
	s.result.Outcome = run.BisectFound
	s.result.Commit = first
	s.result.Merge = len(parents) > 1
	if s.uncommitted(first) {
		s.result.Outcome = run.BisectUncommitted
	} else {
		s.result.Subject = s.subject(ctx, first)
	}
	return nil
}

func contradiction(step run.BisectStep, first string) string {
	switch {
	case step.Commit == first && step.Mark != run.MarkBad:
		return fmt.Sprintf("the command failed on %.10s once and not the next time, so it may be flaky", first)
	case step.Commit == first, step.Mark == run.MarkGood:
		return ""
	case step.Mark == run.MarkSkip:
		return fmt.Sprintf("the command fails on %.10s, but its parent %.10s cannot be tested, since %s",
			first, step.Commit, step.Reason)
	default:
		return fmt.Sprintf("git arrived at %.10s, but the command fails on its parent %.10s too, "+
			"so it is flaky, or it was fixed and broken again", first, step.Commit)
	}
}

func (s *Search) test(ctx context.Context, commit, why string) (run.BisectStep, reproduce.Outcome, error) {
	name := "your uncommitted work"
	if !s.uncommitted(commit) {
		name = fmt.Sprintf("%.10s (%s)", commit, s.subject(ctx, commit))
	}
	s.Say("Testing %s, %s.", name, why)
	outcome, err := s.Test(ctx, commit)
	if err != nil {
		return run.BisectStep{}, outcome, err
	}
	step := run.BisectStep{Commit: commit}
	step.Mark, step.Reason = judge(outcome, s.Sought)
	s.result.Steps = append(s.result.Steps, step)
	switch step.Mark {
	case run.MarkGood:
		s.Say("  It passes.")
	case run.MarkBad:
		s.Say("  It fails.")
	default:
		s.Say("  It is skipped: %s.", step.Reason)
	}
	return step, outcome, nil
}

func (s *Search) uncommitted(commit string) bool {
	return commit == s.Bad.Commit && commit != s.Bad.Head
}

func (s *Search) subject(ctx context.Context, commit string) string {
	message, _ := s.Source.Message(ctx, commit) // the id alone will do
	subject, _, _ := strings.Cut(s.Secrets.Text(message), "\n")
	return text.Clip(text.Line(subject), maxSubject)
}
