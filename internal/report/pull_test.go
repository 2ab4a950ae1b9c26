package report

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/supervise"
)

func criterionThatIs(status run.RuleStatus, id, words string) build.Criterion {
	return build.Criterion{Ruling: run.Ruling{Rule: run.Rule{ID: id, Text: words}, Status: status}}
}

// shipped is a run with two stages against which nothing stands.
func shipped() *record.Record {
	option := build.Option{
		ID: "a",
		Stages: []build.Stage{
			{ID: "bucket", Title: "Add a token bucket", Goal: "Refill at a fixed rate."},
			{ID: "api", Title: "Limit the API", Goal: "Answer 429."},
		},
		PullRequest: build.PullText{Title: "Limit requests per client", Description: "One client could starve the others."},
	}
	r := &record.Record{
		Brief: "add rate limiting", Dir: "/data/synod/runs/r1", Repository: run.Repository{Root: "/src/shop"},
		Plan: &build.PlanRecord{
			Plan: build.Plan{Summary: "I revised the draft.", Options: []build.Option{option}}, Approval: &build.Approval{Option: "a"},
		},
		Handoff:      &handoff.Record{Stages: []string{"bucket", "api"}, Base: "main"},
		Verification: &build.Verification{Verdict: build.Accepted, Commit: "api"},
		Receipts:     []run.Receipt{{Command: "go test ./...", Commit: "api", Output: "a secret"}},
	}
	for _, stage := range option.Stages {
		criterion := criterionThatIs(run.RuleSatisfied, stage.ID+".1", "The "+stage.ID+" works.")
		r.Criteria = append(r.Criteria, criterion)
		r.Stages = append(r.Stages, build.StageRecord{
			Node: build.Node{ID: stage.ID}, Title: stage.Title, Commit: stage.ID, Criteria: []build.Criterion{criterion},
			Receipts: []run.Receipt{{Command: "go test ./...", Commit: stage.ID, Stage: stage.ID}},
			Proof:    &build.Proof{Status: build.Proven, Reason: "On the starting commit, a test ran and failed."},
		})
	}
	return r
}

func writtenFor(r *record.Record) *build.PullText { return &r.Plan.Options[0].PullRequest }

func TestAPullRequestHasThePlannersTextAndTheProofs(t *testing.T) {
	r := shipped()
	r.Issue = 7
	require.Equal(t, strings.ReplaceAll(`Limit requests per client

One client could starve the others.

The work is in these steps:

- Add a token bucket
- Limit the API

Closes #7.

## Verification

These checks passed:

- 'go test ./...' on 'api'

The new tests were also run without the change:

- Add a token bucket: On the starting commit, a test ran and failed.
- Limit the API: On the starting commit, a test ran and failed.

An agent read the code and found these criteria met:

- The bucket works.
- The api works.
`, "'", "`"), Proposal(r, ""))
}

func TestAPullRequestWithoutAWrittenTextHasTheBriefAndTheGoals(t *testing.T) {
	r := shipped()
	*writtenFor(r) = build.PullText{}
	proposal := Proposal(r, "")
	require.True(t, strings.HasPrefix(proposal, "add rate limiting\n"), proposal)
	require.Contains(t, proposal, "- Limit the API: Answer 429.")
	require.NotContains(t, proposal, "I revised")
}

func TestAPartOfThePlanClaimsOnlyItself(t *testing.T) {
	r := shipped()
	r.Issue, r.Handoff.Stages, r.Criteria = 7, []string{"bucket"}, r.Criteria[:1]
	r.Waivers = []run.Waiver{{ID: "api.1", Reason: "It stays behind."}}
	proposal := Proposal(r, "")
	require.Regexp(t, `^Add a token bucket\n\nThis has 1 of the 2 steps of a larger change: Limit requests per client`+
		`\n\nRefill at a fixed rate.\n\nPart of #7.`, proposal)
	require.NotRegexp(t, "starve|Closes|stays behind|api works", proposal)
}

// opposed has one caveat of each kind that a stage can have.
func opposed() (*record.Record, []string) {
	r := shipped()
	bucket := &r.Stages[0]
	bucket.Proof = &build.Proof{Status: build.Vacuous, Reason: "They pass anyway.", Waiver: "A refactoring."}
	bucket.Receipts = append(bucket.Receipts,
		run.Receipt{Check: "lint", Command: "make lint", Commit: "bucket", ExitCode: 2, Waiver: "Broken on main."},
		run.Receipt{Check: "hook:pre-commit", Command: "/opt/hooks/pre-commit", Commit: "bucket", Flaky: true})
	bucket.OutOfPlan = []build.OutOfPlanChange{{Path: "go.mod", Reason: "A new library."}}
	bucket.Suspects = []string{"api_test.go is deleted"}
	bucket.Acceptance = &build.Acceptance{Check: "acceptance:bucket", Worker: "beta", Released: "They are wrong."}
	r.Stages[1].Proof = &build.Proof{Status: build.NoTests, Reason: "No test was added."}
	r.Criteria[1].Status, r.Criteria[1].Waiver = run.RuleUnverified, "It needs a cluster."
	r.Verification.Findings = []run.Member{{Statement: run.Statement{ID: "f1", Title: "It leaks", Severity: run.Medium}}}
	r.Waivers = []run.Waiver{{ID: "lint", Reason: "Broken on main."}, {ID: "f0", Reason: "That is meant."}}
	r.Rejections = []build.Rejection{{Commit: "old", Reason: "1 serious finding"}}
	r.Handoff.MergeReceipts = []run.Receipt{{Command: "go test ./...", Commit: "merge", Flaky: true}}
	r.Handoff.Conflicts = []string{"main.go"}
	return r, []string{
		"Add a token bucket: They pass anyway. **Waived:** A refactoring.", "Limit the API: No test was added.",
		"`make lint` on `bucket` failed with exit code 2. **Waived:** Broken on main.", "`hook:pre-commit` on `bucket`",
		"`go.mod`: A new library.", "api_test.go is deleted", "did not have to pass. They are wrong.",
		"Unverified: The api works. **Waived:** It needs a cluster.", "**medium**: It leaks", "`f0`: That is meant.",
		"`old`: 1 serious finding.", "`main.go`", "`go test ./...` on `merge`",
	}
}

func TestAllThatStandsAgainstTheWorkComesBeforeTheProofs(t *testing.T) {
	r, caveats := opposed()
	before, proofs, _ := strings.Cut(Proposal(r, ""), verificationHeading)
	for _, caveat := range caveats {
		require.Equal(t, 1, strings.Count(before, caveat), caveat)
	}
	require.Equal(t, 1, strings.Count(before, "Broken on main"))
	require.NotRegexp(t, "api works|lint|pre-commit|without the change", proofs)
}

func TestNoAmountOfTextPushesOutACaveatOrAProof(t *testing.T) {
	r, caveats := opposed()
	long := strings.Repeat("word @bob ", 10_000)
	writtenFor(r).Description = long
	for i := range 2000 {
		r.Stages[1].Suspects = append(r.Stages[1].Suspects, fmt.Sprint(i, long[:1000]))
		r.Criteria = append(r.Criteria, criterionThatIs(run.RuleSatisfied, fmt.Sprint("c", i), fmt.Sprint(i, long[:100])))
	}
	_, body, _ := strings.Cut(Proposal(r, ""), "\n\n")
	require.LessOrEqual(t, utf8.RuneCountInString(body), forge.MaxBody)
	for _, kept := range append(caveats, "`go test ./...` on `api`", "more of this kind") {
		require.Contains(t, body, kept)
	}
}

func TestAHandoffShowsTheEarlierVerificationThatItRestsOn(t *testing.T) {
	r, _ := opposed()
	r.EarlierPass = &build.EarlierPass{Verification: *r.Verification, Criteria: r.Criteria, Receipts: r.Receipts}
	want := Proposal(r, "")
	r.Verification, r.Criteria, r.Receipts = nil, nil, nil
	require.Equal(t, want, Proposal(r, ""))
}

func TestAModelsTextActsOnNothingAndNamesNoLocalFolder(t *testing.T) {
	t.Setenv("HOME", "/home/ann")
	r := shipped()
	*writtenFor(r) = build.PullText{
		Title: "Fixes #12, GH-3 and https://x.test/o/r/issues/4 for @@bob\nin /src/shop/api",
		Description: "Closes #12, cc @bob\n/merge\n  /close\n```\n/usr/bin\n```\n<!-- #/src/shop/9\n" +
			"See /data/synod/repos/k/workshops/2/work/a.go, /data/synod/runs/r1, /home/ann/x, /src/shop and /src/shopping.",
	}
	title, body, _ := strings.Cut(Proposal(r, ""), "\n\n")
	require.Equal(t, "Fixes no. 12, no. 3 and x.test/o/r/issues/4 for bob in api", title)
	require.Contains(t, body, "Closes `#12`, cc `@bob`\n\\/merge\n  \\/close\n```\n/usr/bin\n```\n`<!--` `#9`\n")
	require.Contains(t, body, "See a.go, $SYNOD_HOME/runs/r1, ~/x, . and /src/shopping.")
}

func TestTheBodyIsSetIntoTheRepositorysTemplate(t *testing.T) {
	body := pullBody{description: "TEXT", caveats: "CAVEATS", verification: "PROOFS"}
	const described, verified = "TEXT\n\n## Before you merge\n\nCAVEATS", "## Verification\n\nPROOFS"
	for template, want := range map[string]string{
		"":                       described + "\n\n" + verified,
		"Who reviews?\n":         described + "\n\nWho reviews?\n\n" + verified,
		"## Summary\n<!-- open":  described + "\n\n" + verified + "\n\n## Summary\n<!-- open",
		"<!--\n## Summary\n-->":  described + "\n\n<!--\n## Summary\n-->\n\n" + verified,
		"~~~\n# Tests\n~~~\nEnd": described + "\n\n~~~\n# Tests\n~~~\nEnd\n\n" + verified,

		"## Type of changes\n- [ ] Fix\n## What and why\n<!-- Say. -->\n\n## How was it tested?\n\n## Checklist\n- [ ] Tests": "" +
			"## Type of changes\n\n- [ ] Fix\n\n## What and why\n\n<!-- Say. -->\n\n" + described +
			"\n\n## How was it tested?\n\nPROOFS\n\n## Checklist\n\n- [ ] Tests",
	} {
		require.Equal(t, want, body.within(template))
	}
}

func TestASupervisedRunsPullRequest(t *testing.T) {
	finding := func(title string, status supervise.FindingState) supervise.TrackedFinding {
		return supervise.TrackedFinding{Statement: run.Statement{Title: title, Severity: run.Low}, Status: status, Reason: "No."}
	}
	r := &record.Record{
		Handoff: &handoff.Record{}, Commit: "c",
		Receipts: []run.Receipt{{Check: "t", Command: "make", Commit: "old", ExitCode: 1}, {Check: "t", Command: "make", Commit: "c"}},
		Supervision: &supervise.Record{
			Contract: supervise.Contract{Objective: "Stream the import\n\nMemory must stay flat."},
			Journal: supervise.Journal{Findings: []supervise.TrackedFinding{
				finding("Gone", supervise.FindingFixed), finding("Slow", supervise.FindingOpen),
				finding("Odd", supervise.FindingDisputed),
			}},
		},
	}
	proposal := Proposal(r, "")
	require.Regexp(t, "(?s)^Stream the import\n.*stay flat.*Slow.*Odd \\*\\*Disputed.*No auditor.*`make` on `c`", proposal)
	require.NotRegexp(t, "Gone|did not pass", proposal)

	r.Supervision.PullRequest = build.PullText{Title: "Import row by row", Description: "It ran out of memory."}
	require.Regexp(t, "^Import row by row\n\nIt ran out of memory.\n\n## Before", Proposal(r, ""))
}
