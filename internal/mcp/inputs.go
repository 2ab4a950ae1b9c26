package mcp

// The tools' inputs. The SDK makes their JSON Schemas from these types.

type startInput struct {
	Type string `json:"type" jsonschema:"review, error-analysis, requirements-discovery, improvement-discovery, implementation-planning, implementation, final-verification, ship or supervise"`

	Brief string `json:"brief,omitempty" jsonschema:"what the user wants; for supervise, the objective"`

	Base string `json:"base,omitempty" jsonschema:"review the change since this git ref; by default the default branch"`

	Paths []string `json:"paths,omitempty" jsonschema:"globs that narrow the scope"`

	Workers []string `json:"workers,omitempty" jsonschema:"seats, each provider[:model][@effort]; by default the user's roster"`

	Checks []string `json:"checks,omitempty" jsonschema:"shell commands that prove built work"`

	Criteria []string `json:"criteria,omitempty" jsonschema:"for supervise and final-verification, what must be true"`

	TestsBy string `json:"testsBy,omitempty" jsonschema:"a seat that writes acceptance tests before the executor starts"`

	RequireProof bool `json:"requireProof,omitempty" jsonschema:"for ship, implementation and supervise, send work back unless it has a test that fails without it"`

	Task string `json:"task,omitempty" jsonschema:"a key that ties runs into one task"`

	BudgetUSD float64 `json:"budgetUSD,omitempty" jsonschema:"start no call once this much is spent; only if the user has named it"`

	Host string `json:"host,omitempty" jsonschema:"your own provider, to take part yourself through request and submit"`

	Prove bool `json:"prove,omitempty" jsonschema:"for review and error-analysis, prove findings with a test and a fix"`

	DryRun bool `json:"dryRun,omitempty" jsonschema:"only show seats, calls and context size"`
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
}

type submitInput struct {
	Named
	Request string `json:"request" jsonschema:"the request's id"`
	Answer  string `json:"answer" jsonschema:"one JSON object that fits the request's schema, as text"`
}

// namesRun is any input that embeds Named.
type namesRun interface{ runName() string }

func (n Named) runName() string { return n.Run }
