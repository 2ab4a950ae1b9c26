package run

import (
	"cmp"
	"time"
)

// Spec is everything that was frozen when the run was started. It never changes.
type Spec struct {
	Format    int       `json:"format"`
	ID        string    `json:"id"`
	Task      string    `json:"task"`
	Command   string    `json:"command"`
	CreatedAt time.Time `json:"createdAt"`
	// Server names the daemon, and so the Temporal cluster, that the run belongs to.
	Server string   `json:"server"`
	Type   TaskType `json:"type"`

	Repository Repository `json:"repository"`
	Snapshot   Snapshot   `json:"snapshot"`
	Change     *Change    `json:"change,omitempty"`
	Scope      []string   `json:"scope,omitempty"`

	Seats     Seats               `json:"seats"`
	Providers map[string]Provider `json:"providers"`
	Limits    map[Role]Limits     `json:"limits"`
	Lenses    map[string]string   `json:"lenses,omitempty"`
	Policy    Policy              `json:"policy"`

	Brief      string      `json:"brief,omitempty"`
	Directives []string    `json:"directives,omitempty"`
	Inputs     []Document  `json:"inputs,omitempty"`
	Guidance   []Document  `json:"guidance,omitempty"`
	Templates  Ref         `json:"templates"`
	Rules      *RuleFile   `json:"rules,omitempty"`
	Answers    []Exchange  `json:"answers,omitempty"`
	Results    []Result    `json:"results,omitempty"`
	Previous   *Previous   `json:"previous,omitempty"`
	Dismissals []Dismissal `json:"dismissals,omitempty"`
	Notes      []string    `json:"notes,omitempty"`
	Pull       *Pull       `json:"pull,omitempty"`
	// Confined means that nothing may run outside a sandbox. Confinement says which applies.
	Confined    bool        `json:"confined,omitempty"`
	Confinement Confinement `json:"confinement,omitzero"`
	// Works is set for a run that plans, builds or verifies commits.
	Works *Works `json:"works,omitempty"`
	// RuledOut is what the task's earlier runs have tried in vain.
	RuledOut []DeadEnd `json:"ruledOut,omitempty"`
	// UserConfig is the file in which, as in the project's, a provider can be withdrawn.
	UserConfig string `json:"userConfig,omitempty"`
	// Notify is "desktop" or a command, for when the run needs a person or ends.
	Notify string `json:"notify,omitempty"`
	// MaxCalls caps the calls of all providers at once on one machine.
	MaxCalls int `json:"maxCalls,omitempty"`
	// Pool is set for a run that other machines carry out.
	Pool *Pool `json:"pool,omitempty"`

	origin *Repository
}

// LimitsOf returns the limits of one kind of call.
func (s *Spec) LimitsOf(kind Kind) Limits {
	if kind == KindVerify && s.Type.Name == TypeSupervise {
		return s.Limits[Auditor]
	}
	return s.Limits[kind.Role()]
}

// BriefSHA256 is the digest of the brief, if there is one.
func (s *Spec) BriefSHA256() string {
	if s.Brief == "" {
		return ""
	}
	return Digest([]byte(s.Brief))
}

// Base is the commit that the change starts from, if the run is about a change.
func (s *Spec) Base() string {
	if s.Change == nil {
		return ""
	}
	return s.Change.Base
}

// Workflow is the name of the workflow that carries the run out.
func (s *Spec) Workflow() string {
	return cmp.Or(map[string]string{
		TypePlanning: WorkflowPlan, TypeImplementation: WorkflowImplement, TypeFix: WorkflowImplement,
		TypeVerification: WorkflowVerify, TypeShip: WorkflowShip, TypeCheck: WorkflowCheck, TypeHandoff: WorkflowHandoff,
		TypeSupervise: WorkflowSupervise,
	}[s.Type.Name], WorkflowDeliberate)
}

// Builds reports whether the run plans, builds or verifies commits.
func (s *Spec) Builds() bool { return s.Workflow() != WorkflowDeliberate }

// Start is the state in which the run begins.
func (s *Spec) Start() *Progress {
	works := cmp.Or(s.Works, &Works{})
	progress := NewProgress(works.Start)
	progress.Budget = works.Budget
	progress.Budget.Limit = s.Policy.Budget
	return progress
}

// LimitPolicy says what a seat does at a usage limit.
type LimitPolicy string

// The limit policies.
const (
	LimitBrief    LimitPolicy = "" // wait, but not long
	LimitWait     LimitPolicy = "wait"
	LimitSkip     LimitPolicy = "skip"
	LimitFallback LimitPolicy = "fallback"
)

// Grouping says who decides which findings are one issue.
type Grouping string

// The ways to group.
const (
	GroupByLead  Grouping = "lead"
	GroupLocally Grouping = "local"
)

// Policy is the part of the settings that steers the workflow.
type Policy struct {
	Rounds   int           `json:"rounds"`
	Attempts int           `json:"attempts"`
	Backoff  time.Duration `json:"backoff"`
	Deadline time.Duration `json:"deadline,omitempty"`
	OnLimit  LimitPolicy   `json:"onLimit,omitempty"`
	// Patience is how long one request waits out overload and rate limits. Runs of earlier releases have none.
	Patience time.Duration `json:"patience,omitempty"`
	Grouping Grouping      `json:"grouping"`
	Repro    bool          `json:"repro,omitempty"`
	FailOn   Severity      `json:"failOn,omitempty"`
	// Furnish has an analysis run the set-up in its checkouts, so that agents can read the dependencies.
	Furnish bool `json:"furnish,omitempty"`
	Strict  bool `json:"strict,omitempty"`
	// In an Unattended run no question blocks, the recommended plan is approved, and a missing login is final.
	Unattended bool `json:"unattended,omitempty"`
	// In a CI run only congestion is waited for: what would need a person fails it.
	CI bool `json:"ci,omitempty"`
	// Post publishes a review on its pull request. Handoff ends the run with one, of the stages in Group or else of all.
	Post    bool     `json:"post,omitempty"`
	Handoff bool     `json:"handoff,omitempty"`
	Group   []string `json:"group,omitempty"`
	// Parallel bounds the stages that are built at once, and Tries the executor's attempts at each.
	Parallel int    `json:"parallel,omitempty"`
	Tries    int    `json:"tries,omitempty"`
	Budget   Amount `json:"budget,omitzero"`
	// A supervised run ends after MaxTurns, or after IdleTurns in a row without progress. Stepwise pauses it after each.
	MaxTurns  int  `json:"maxTurns,omitempty"`
	IdleTurns int  `json:"idleTurns,omitempty"`
	Stepwise  bool `json:"stepwise,omitempty"`
}

// Limits bound one call: in all, and between two signs of life.
type Limits struct {
	Timeout time.Duration `json:"timeout"`
	Stall   time.Duration `json:"stall"`
}

// Provider says how to start one vendor's agent.
type Provider struct {
	Adapter string   `json:"adapter"`
	Command []string `json:"command"`
	Args    []string `json:"args,omitempty"`
	// Unset names variables that would change who pays.
	Unset []string `json:"unset,omitempty"`
	// Inherit lets it use the user's hooks, skills and MCP servers.
	Inherit bool `json:"inherit,omitempty"`
	// Prices are those of its models that the catalogue knows.
	Prices map[string]Price `json:"prices,omitempty"`
	// MaxCalls caps its calls at once on one machine.
	MaxCalls int `json:"maxCalls,omitempty"`
	// State, Guarded and DirFlag describe an agent of the Agent Client Protocol, as in the config.
	State   []string `json:"state,omitempty"`
	Guarded []string `json:"guarded,omitempty"`
	DirFlag string   `json:"dirFlag,omitempty"`
}

// Repository is the user's checkout.
type Repository struct {
	Root string `json:"root"`
	// GitDir is shared by all worktrees, so it identifies the repository.
	GitDir string `json:"gitDir"`
	Branch string `json:"branch,omitempty"`
	// Disarmed overrides the settings by which an untrusted repository's git config would run a program.
	Disarmed []GitSetting `json:"disarmed,omitempty"`
}

// GitSetting is a key of git's config with its value.
type GitSetting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Key names the repository's folder in synod's home.
func (r Repository) Key() string { return ShortDigest(r.GitDir) }

// Snapshot is the commit that every seat reads.
type Snapshot struct {
	Commit string `json:"commit"`
	Head   string `json:"head,omitempty"`
	// At is the revision that the user named; empty means the working tree.
	At        string         `json:"at,omitempty"`
	Untracked List[string]   `json:"untracked"`
	Omitted   List[Omission] `json:"omitted"`
}

// Omission is a path that was left out, and why.
type Omission struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Change is the difference under review.
type Change struct {
	Base     string            `json:"base"`
	BaseName string            `json:"baseName"`
	Files    List[ChangedFile] `json:"files"`
	Excluded List[Omission]    `json:"excluded"`
	// Unreadable lists the changes in scope whose content no seat can read, and that the base does not excuse.
	Unreadable []Omission `json:"unreadable,omitempty"`
	// Inline is the part of the diff that goes into prompts, Overflow the rest.
	Inline   Ref `json:"inline,omitzero"`
	Overflow Ref `json:"overflow,omitzero"`
}

// ChangedFile is one file of a Change.
type ChangedFile struct {
	Path    string `json:"path"`
	OldPath string `json:"oldPath,omitempty"`
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
	// Overflow means that its diff is in no prompt; ReadBy names the seats that say they read it.
	Overflow bool     `json:"overflow,omitempty"`
	ReadBy   []string `json:"readBy,omitempty"`
}

// Document is a frozen text and the name under which agents know it.
type Document struct {
	Name string `json:"name"`
	File Ref    `json:"file"`
}

// RuleFile is a project's rules as they stood at intake.
type RuleFile struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
	Rules  []Rule `json:"rules"`
}

// Rule is one standard that the work is held to.
type Rule struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// Result is what an earlier run of this task, or of a related one, has settled.
type Result struct {
	Task     string    `json:"task"`
	Run      string    `json:"run"`
	Type     string    `json:"type"`
	Summary  string    `json:"summary"`
	Sections []Section `json:"sections,omitempty"`
	Findings []Item    `json:"findings,omitempty"`
}

// Mechanism is what confines a process.
type Mechanism string

// The mechanisms.
const (
	Unconfined Mechanism = "none"
	Bubblewrap Mechanism = "bubblewrap"
	Landlock   Mechanism = "landlock"
	Seatbelt   Mechanism = "seatbelt"
	// OwnSandbox is the one that a provider's CLI brings along.
	OwnSandbox Mechanism = "the provider's own"
)

// Confinement is synod's sandbox on one machine, and what the user lets through it.
type Confinement struct {
	Mechanism Mechanism `json:"mechanism"`
	Program   string    `json:"program,omitempty"`
	Writable  []string  `json:"writable,omitempty"`
	Sockets   []string  `json:"sockets,omitempty"`
	// Offline cuts checks off from the network.
	Offline bool `json:"offline,omitempty"`
}
