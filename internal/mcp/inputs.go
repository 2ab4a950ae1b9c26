package mcp

import (
	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/intake"
)

// The tools' inputs. The SDK makes their JSON Schemas from these types.

// Starting has what every tool that starts a run takes.
type Starting struct {
	Workers []string `json:"workers,omitempty" jsonschema:"seats, each provider[:model][@effort]; by default the user's roster"`

	Checks []string `json:"checks,omitempty" jsonschema:"shell commands that prove built work"`

	TestsBy string `json:"testsBy,omitempty" jsonschema:"a seat that writes acceptance tests before the executor starts"`

	RequireProof bool `json:"requireProof,omitempty" jsonschema:"for a run that builds, send work back unless it has a test that fails without it"`

	Task string `json:"task,omitempty" jsonschema:"a key that ties runs into one task"`

	BudgetUSD float64 `json:"budgetUSD,omitempty" jsonschema:"start no call once this much is spent; only if the user has named it"`

	Host string `json:"host,omitempty" jsonschema:"your own provider, to take part yourself through request and submit"`

	DryRun bool `json:"dryRun,omitempty" jsonschema:"only show seats, calls and context size"`
}

func (in Starting) options() client.Options {
	return client.Options{
		Workers: in.Workers, Checks: in.Checks, TestsBy: in.TestsBy, RequireProof: in.RequireProof, Task: in.Task,
		BudgetUSD: in.BudgetUSD, Caller: in.Host, DryRun: in.DryRun,
	}
}

type startInput struct {
	Type string `json:"type" jsonschema:"review, error-analysis, requirements-discovery, improvement-discovery, implementation-planning, implementation, final-verification, ship or supervise"`

	Brief string `json:"brief,omitempty" jsonschema:"what the user wants; for supervise, the objective"`

	Base string `json:"base,omitempty" jsonschema:"review the change since this git ref; by default the default branch"`

	Commit string `json:"commit,omitempty" jsonschema:"review only the commit with this git ref"`

	Range string `json:"range,omitempty" jsonschema:"review only the commits A..B"`

	Staged bool `json:"staged,omitempty" jsonschema:"review only what is staged"`

	Since string `json:"since,omitempty" jsonschema:"last, to review only what has changed after the branch's last review"`

	PR int `json:"pr,omitempty" jsonschema:"review the GitHub pull request or GitLab merge request with this number, without switching branches"`

	Post bool `json:"post,omitempty" jsonschema:"publish the review on that pull request; only if the user has asked for that"`

	Issue int `json:"issue,omitempty" jsonschema:"take the brief from the GitHub or GitLab issue with this number"`

	After string `json:"after,omitempty" jsonschema:"for ship, a run to wait for and build on"`

	Paths []string `json:"paths,omitempty" jsonschema:"globs that narrow the scope"`

	Criteria []string `json:"criteria,omitempty" jsonschema:"for supervise and final-verification, what must be true"`

	Prove bool `json:"prove,omitempty" jsonschema:"for review and error-analysis, prove findings with a test and a fix"`

	Starting
}

func (in startInput) options() client.Options {
	o := in.Starting.options()
	o.Type, o.Brief, o.Base = in.Type, in.Brief, in.Base
	o.Subject = intake.Subject{Commit: in.Commit, Range: in.Range, Staged: in.Staged, Since: in.Since}
	o.ForgeItems = client.ForgeItems{Pull: in.PR, Issue: in.Issue}
	o.Post = in.Post
	o.Paths, o.Criteria = in.Paths, in.Criteria
	o.Prove = in.Prove
	o.After = in.After
	return o
}

// Named is the input of a tool that is about one run.
type Named struct {
	Run string `json:"run" jsonschema:"a run's id, or last"`
}

type statusInput struct {
	Named
	WaitSeconds int `json:"waitSeconds,omitempty" jsonschema:"wait at most this long, up to 50, for the run to end or need something"`
}

type answerInput struct {
	Named
	Question string `json:"question" jsonschema:"the question's id, such as q1"`
	Text     string `json:"text"`
}

type messageInput struct {
	Named
	Text string `json:"text"`

	Stage string `json:"stage,omitempty" jsonschema:"the id of the stage, if several could take it"`
}

type submitInput struct {
	Named
	Request string `json:"request" jsonschema:"the request's id"`
	Answer  string `json:"answer" jsonschema:"one JSON object that fits the request's schema, as text"`
}

type fixInput struct {
	Named
	Findings []string `json:"findings,omitempty" jsonschema:"their ids; by default a review's confirmed ones, or a build's open ones"`
	Starting
}

type reverifyInput struct {
	Named
	Findings []string `json:"findings,omitempty" jsonschema:"their ids; by default the unsettled ones or, with prove, the most severe"`

	Note string `json:"note,omitempty" jsonschema:"the user's words for the voters, or for the seats that write the proofs"`

	Prove bool `json:"prove,omitempty" jsonschema:"prove the findings with a test and a fix, instead of voting"`
}

type diffInput struct {
	Named
	Stage    string   `json:"stage,omitempty" jsonschema:"only the stage with this id, verified or not"`
	Findings []string `json:"findings,omitempty" jsonschema:"the ids of proven findings, for their tests and fixes"`
	Offset   int      `json:"offset,omitempty" jsonschema:"where to go on in a long patch, as its last part has said"`
}

type askInput struct {
	Finding  string `json:"finding" jsonschema:"a finding's id, or the start of one"`
	Question string `json:"question"`
	Seat     string `json:"seat,omitempty" jsonschema:"the seat to ask; by default one that raised the finding"`
	Run      string `json:"run,omitempty" jsonschema:"a run's id; by default the latest that has the finding"`

	WaitSeconds *int `json:"waitSeconds,omitempty" jsonschema:"wait at most this long for the answer; 50 is the default and the most"`
}

// namesRun is any input that embeds Named.
type namesRun interface{ runName() string }

func (n Named) runName() string { return n.Run }
