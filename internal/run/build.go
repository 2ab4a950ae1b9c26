package run

import (
	"cmp"
	"slices"
	"time"
)

// The task types that build or verify commits.
const (
	TypePlanning       = "implementation-planning"
	TypeImplementation = "implementation"
	TypeVerification   = "final-verification"
	TypeShip           = "ship"
	TypeFix            = "fix"
	TypeCheck          = "check"
)

// BriefCriterion is the id under which a final verification judges the brief itself.
const BriefCriterion = "brief"

// Works is what a run that builds or verifies has frozen beside the rest of its Spec.
type Works struct {
	Checks  []Check  `json:"checks,omitempty"`
	Protect []string `json:"protect,omitempty"`
	// Hooks is the folder of the commit hooks to run, in a repository that is trusted.
	Hooks string `json:"hooks,omitempty"`
	// Criteria are the user's own, for a final verification.
	Criteria []Rule `json:"criteria,omitempty"`
	// Rules are the project's. Each is a criterion of every stage and of the result.
	Rules *RuleFile `json:"rules,omitempty"`
	// Budget is the part of the budget that came with the task's plan, as the earlier runs left it.
	Budget Budget `json:"budget,omitzero"`
	// Only narrows a final verification to one stage.
	Only  string `json:"only,omitempty"`
	Route *Route `json:"route,omitempty"`
	// Built holds the stages as the task's earlier runs left them.
	Built []StageRecord `json:"built,omitempty"`
	// Rejections are the verdicts of the task's earlier runs against their commits.
	Rejections []Rejection `json:"rejections,omitempty"`
	// BuildsOn is the run from whose result a fix starts, if the working tree lacked that result.
	BuildsOn string `json:"buildsOn,omitempty"`
	// Slug is the readable part of the branches' names.
	Slug string `json:"slug"`
	// Start is the state in which the run begins: what the task's earlier runs have approved and built.
	Start   Foundation `json:"start"`
	Adopted *Adoption  `json:"adopted,omitempty"`
}

// ProjectRules lists the rules, of which a run that builds nothing has none here.
func (w *Works) ProjectRules() []Rule {
	if w == nil || w.Rules == nil {
		return nil
	}
	return w.Rules.Rules
}

// ResultBranch is the branch that holds a run's result.
func (s *Spec) ResultBranch() string {
	if s.Works.Route != nil {
		return s.Works.Route.Branch
	}
	return "synod/" + s.Works.Slug + "-" + s.ID
}

// StageBranch is the branch of one stage.
func (s *Spec) StageBranch(stage string) string { return "synod/stages/" + s.ID + "/" + stage }

// Foundation is what a loop that builds or verifies starts from.
type Foundation struct {
	// Draft is the user's own plan, from which planning starts.
	Draft    Ref       `json:"draft,omitzero"`
	Approval *Approval `json:"approval,omitempty"`
	Stages   []Node    `json:"stages,omitempty"`
	Waivers  []Waiver  `json:"waivers,omitempty"`
	Contract Ref       `json:"contract,omitzero"`
	// Base and Commit bound the work that is to be verified or, for a stage, has been done so far.
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// Check is a command that proves a commit.
type Check struct {
	// Name is the key in the config; a stage's own check has none.
	Name     string        `json:"name,omitempty"`
	Run      string        `json:"run"`
	Paths    []string      `json:"paths,omitempty"`
	Parallel bool          `json:"parallel,omitempty"`
	Timeout  time.Duration `json:"timeout,omitempty"`
	// Hook marks a commit hook, which can fail a commit and proves nothing by passing.
	Hook bool `json:"hook,omitempty"`
	// FormerID is the id that the check had while a secret stood in its command.
	FormerID string `json:"formerId,omitempty"`
}

// HookPrefix starts the name of a check that is a commit hook.
const HookPrefix = "hook:"

// ID is the word by which a check is waived.
func (c Check) ID() string {
	if c.Name != "" {
		return c.Name
	}
	return cmp.Or(c.FormerID, ShortDigest(c.Run))
}

// Furnishing says how a checkout is made ready to build in. Unlike the Spec, `resume` renews it.
type Furnishing struct {
	Setup       string   `json:"setup,omitempty"`
	SetupInputs []string `json:"setupInputs,omitempty"`
	Include     []string `json:"include,omitempty"`
}

// StageState says where a stage stands.
type StageState string

// The states of a stage.
const (
	StagePending  StageState = "pending"
	StageRunning  StageState = "running"
	StageVerified StageState = "verified"
	StageFailed   StageState = "failed"
	StageBlocked  StageState = "blocked"
)

// Node is a stage as the scheduler sees it.
type Node struct {
	ID        string     `json:"id"`
	DependsOn []string   `json:"dependsOn,omitempty"`
	State     StageState `json:"state"`
	// Run is the one that builds it or has built it; empty if none has taken it.
	Run    string `json:"run,omitempty"`
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Undecided means that it has failed only because its verifiers could not check it.
	Undecided bool `json:"undecided,omitempty"`
	// Reason says why it failed or is blocked.
	Reason string `json:"reason,omitempty"`
}

// Build is the state of the build loop for one stage, or of the judging of one commit.
type Build struct {
	Purpose Purpose `json:"purpose,omitempty"`
	Stage   string  `json:"stage,omitempty"`
	// Parents are the commits from which the stage starts, and Base is their merge.
	Parents []string `json:"parents,omitempty"`
	Base    string   `json:"base,omitempty"`
	Commit  string   `json:"commit,omitempty"`
	// Attempts counts the executor's turns, and Steps everything that has a folder of its own.
	Attempts int `json:"attempts,omitempty"`
	Steps    int `json:"steps,omitempty"`
	// Executions are the calls whose work is in Commit; Violation is the last one, if its work was thrown away.
	Executions []CallKey `json:"executions,omitempty"`
	Violation  *CallKey  `json:"violation,omitempty"`
	// LastWork is the call with which the executor's last attempt ended.
	LastWork *CallKey `json:"lastWork,omitempty"`
	// Stuck means that the last attempt changed nothing.
	Stuck bool `json:"stuck,omitempty"`
	// GaveUp means that the executor gets no further attempt, although the work falls short.
	GaveUp bool `json:"gaveUp,omitempty"`
	// HandEdits are the paths that the user changed.
	HandEdits []string `json:"handEdits,omitempty"`
	// HookEdits are the files that commit hooks have rewritten.
	HookEdits []HookEdit `json:"hookEdits,omitempty"`

	// These are about Commit, and start afresh with each new one.
	Receipts []Proof      `json:"receipts,omitempty"`
	Reviews  []Review     `json:"reviews,omitempty"`
	Criteria []string     `json:"criteria,omitempty"`
	Suspects Ref          `json:"suspects,omitzero"`
	Verdict  FinalVerdict `json:"verdict,omitempty"`
	Tree     string       `json:"tree,omitempty"`
	// Objections are the ids of the criteria and findings for which earlier runs have rejected Tree.
	Objections []string `json:"objections,omitempty"`
	// Repeated means that Reviews are those of an earlier attempt with the same tree.
	Repeated bool `json:"repeated,omitempty"`
	// Rewritten counts how often hooks have rewritten the attempt's work to make Commit.
	Rewritten int `json:"rewritten,omitempty"`

	// Rejected are the latest trees that this build's own verifiers have rejected.
	Rejected []RejectedTree `json:"rejected,omitempty"`
	// Failures are digests of the latest checks that failed, each with its tree.
	Failures []string `json:"failures,omitempty"`
	// Earlier are the receipts of the commits that Commit has replaced.
	Earlier []Ref `json:"earlier,omitempty"`
	// Reason says why the work falls short, and Log names the output of a set-up that failed.
	Reason string `json:"reason,omitempty"`
	Log    string `json:"log,omitempty"`
}

// Purpose is why a commit is checked.
type Purpose string

// The purposes.
const (
	OfBaseline Purpose = "baseline"
	OfStage    Purpose = "stage"
	OfResult   Purpose = "result"
	OfContract Purpose = "contract"
)

// Head is the commit on which the next work is done.
func (b *Build) Head() string { return cmp.Or(b.Commit, b.Base) }

// ReviewedBlind reports whether the commit has reviews, and all of them are blind.
func (b *Build) ReviewedBlind() bool {
	return len(b.Reviews) > 0 && !slices.ContainsFunc(b.Reviews, func(r Review) bool { return !r.Blind })
}

// MoveTo makes commit the one that is judged.
func (b *Build) MoveTo(commit string) {
	for _, proof := range b.Receipts {
		b.Earlier = append(b.Earlier, proof.File)
	}
	b.Commit, b.Receipts, b.Reviews, b.Suspects, b.Stuck = commit, nil, nil, Ref{}, false
	b.Tree, b.Objections, b.Repeated, b.Rewritten = "", nil, false, 0
}

// Proof is a receipt without its text.
type Proof struct {
	Check  string `json:"check"`
	Passed bool   `json:"passed"`
	Flaky  bool   `json:"flaky,omitempty"`
	Hook   bool   `json:"hook,omitempty"`
	File   Ref    `json:"file"`
	// Rewrite is set for a hook that has changed files.
	Rewrite *Rewrite `json:"rewrite,omitempty"`
}

// Review is a verifier's answer without its text.
type Review struct {
	Call      CallKey  `json:"call"`
	Satisfied []string `json:"satisfied,omitempty"`
	Failed    []string `json:"failed,omitempty"`
	// Uncheckable are the criteria of which it said that it cannot check them.
	Uncheckable []string `json:"uncheckable,omitempty"`
	// Unquoted are those of Satisfied for which it gave no quote.
	Unquoted []string `json:"unquoted,omitempty"`
	// Serious counts its grounded findings of high severity or above, Lesser the other grounded ones.
	Serious int `json:"serious,omitempty"`
	Lesser  int `json:"lesser,omitempty"`
	// Blind means that none of the verifier's tools worked. It satisfies nothing then.
	Blind bool `json:"blind,omitempty"`
}

// FinalVerdict is the outcome of a final verification.
type FinalVerdict string

// The verdicts.
const (
	Accepted    FinalVerdict = "accepted"
	Conditional FinalVerdict = "conditional"
	Blocked     FinalVerdict = "blocked"
)

// Waiver is the user's decision that a criterion or a check need not be met.
type Waiver struct {
	// ID is a criterion's or a check's. Stage narrows a check's waiver to one stage.
	ID     string `json:"id"`
	Stage  string `json:"stage,omitempty"`
	Reason string `json:"reason"`
}

// Waived returns the waiver that covers a criterion or a check in a stage.
func Waived(waivers []Waiver, stage, id string) (Waiver, bool) {
	if i := slices.IndexFunc(waivers, func(w Waiver) bool { return w.ID == id && (w.Stage == "" || w.Stage == stage) }); i >= 0 {
		return waivers[i], true
	}
	return Waiver{}, false
}

// Excursion is a change outside a stage's paths, with the executor's reason for it.
type Excursion struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// StageRecord is a stage as a run's record shows it.
type StageRecord struct {
	Node
	Title    string `json:"title"`
	Branch   string `json:"branch"`
	Commit   string `json:"commit"`
	Attempts int    `json:"attempts"`
	// Summaries are what the executor said of its work, the last attempt's last.
	Summaries []string `json:"summaries,omitempty"`
	// Receipts are those on Commit.
	Receipts  List[Receipt]   `json:"receipts"`
	Criteria  List[Criterion] `json:"criteria"`
	Findings  List[Member]    `json:"findings"`
	OutOfPlan List[Excursion] `json:"outOfPlan"`
	Suspects  List[string]    `json:"suspects"`
	Carry     List[string]    `json:"carry"`
}

// Criterion is something that must hold, with its outcome.
type Criterion struct {
	Ruling
	// Waiver is the user's reason why it need not.
	Waiver string `json:"waiver,omitempty"`
}

// Verification is a final verdict with the commit that it is about.
type Verification struct {
	Verdict  FinalVerdict `json:"verdict"`
	Commit   string       `json:"commit"`
	Reason   string       `json:"reason,omitempty"`
	Findings List[Member] `json:"findings"`
	Suspects List[string] `json:"suspects"`
}

// The names of a ship's child workflows.
const (
	PartPlan      = "plan"
	PartImplement = "implement"
	PartHandoff   = "handoff"
	PartVerify    = "verify"
)

// StagePart is the name of a stage's child workflow.
func StagePart(id string) string { return "stage-" + id }
