package config

import (
	"slices"
	"strconv"
	"strings"
)

// Setting is a key that a flag and a variable can set too, so that all three are read alike.
type Setting struct {
	Flag, Value, Help string
	Set               func(string) error
}

// Variable is the setting's name in the environment.
func (s Setting) Variable() string {
	return "SYNOD_" + strings.ToUpper(strings.ReplaceAll(s.Flag, "-", "_"))
}

// Settings lists what can be set in c from outside a file. Those with no Help have no flag.
func (c *Config) Settings() []Setting {
	return []Setting{
		{
			"workers", "SEAT,...",
			"who analyses and votes; a seat is provider[:model][@effort] (default: the providers that can answer)",
			c.setWorkers,
		},
		{"lead", "SEAT", "who groups findings and drafts plans (default: the first worker)", trimmed(&c.Lead)},
		{"report-writer", "SEAT|off", "who writes the summary (default: the first worker)", trimmed(&c.ReportWriter)},
		{"critic", "SEAT|off", "who looks for what everyone missed (default off)", trimmed(&c.Critic)},
		{"executor", "SEAT", "the worker that writes code (default: the first)", trimmed(&c.Executor)},
		{"tests-by", "SEAT|off", "who writes acceptance tests before the executor starts (default off)", trimmed(&c.TestsBy)},
		{"parallel", "N", "the most stages that are built at once (default 4)", from(c.Parallel.UnmarshalText)},
		{"max-attempts", "N", "the executor's attempts at one stage (default 3)", from(c.MaxAttempts.UnmarshalText)},
		{"require-proof", "", "send work back unless it has a test that fails without it", boolean(&c.RequireProof)},
		{"rounds", "N", "the most rounds of votes, or of attacks on a plan (default 2)", from(c.Rounds.UnmarshalText)},
		{"max-proofs", "N", "the most findings that --prove tries (default 5)", from(c.MaxProofs.UnmarshalText)},
		{
			"timeout", "DURATION",
			"the limit for one agent call (default 30m; 1h to write code, 10m to group or summarise)",
			c.setTimeout,
		},
		{"deadline", "DURATION", "fail the run if it has not ended by then", from(c.Deadline.UnmarshalText)},
		{"budget-usd", "DOLLARS", "start no call once this much is spent, and wait", from(c.BudgetUSD.UnmarshalText)},
		{"budget-tokens", "N", "the same in tokens, input and output together", from(c.BudgetTokens.UnmarshalText)},
		{
			"on-limit", "wait|fallback|skip",
			"what a seat does at a usage limit (default: wait, in an analysis for ten minutes)",
			from(c.OnLimit.UnmarshalText),
		},
		{
			"fail-on", "SEVERITY",
			"exit 4 on a confirmed finding at or above low, medium, high or critical",
			from(c.FailOn.UnmarshalText),
		},
		{"strict", "", "let contested findings fail the gate too", boolean(&c.Strict)},
		{
			"grouping", "lead|local",
			"who merges duplicates: the lead, or synod with no model (default lead)",
			from(c.Grouping.UnmarshalText),
		},
		{Flag: "early-votes", Set: boolean(&c.EarlyVotes)},
		{Flag: "patience", Set: from(c.Patience.UnmarshalText)},
		{Flag: "notify", Set: trimmed(&c.Notify)},
		{Flag: "sandbox", Set: from(c.Sandbox.UnmarshalText)},
		{Flag: "temporal", Set: from(c.Temporal.UnmarshalText)},
	}
}

// SupervisionSettings are those that only a supervised run has flags for.
func (c *Config) SupervisionSettings() []Setting {
	return []Setting{
		{
			"auditor", "SEAT|off",
			"who audits the work and gives opinions (default: the next worker)",
			trimmed(&c.Auditor),
		},
		{"max-turns", "N", "the most turns (default 25)", from(c.MaxTurns.UnmarshalText)},
		{"idle-turns", "N", "the most turns in a row with no progress (default 3)", from(c.IdleTurns.UnmarshalText)},
		{
			"drift-every", "N",
			"have the auditor look for drift every N turns; 0 means never (default 5)",
			from(c.DriftEvery.UnmarshalText),
		},
		{
			"audit-timeout", "DURATION",
			"the limit for an audit (default 5m)",
			from(c.Limits.Audit.Timeout.UnmarshalText),
		},
		{
			"opinion-timeout", "DURATION",
			"the limit for an opinion (default 2m)",
			from(c.Limits.Opinion.Timeout.UnmarshalText),
		},
	}
}

// AllSettings lists every kind.
func (c *Config) AllSettings() []Setting {
	return slices.Concat(c.Settings(), c.SupervisionSettings(), c.AutoReview.Settings())
}

func (c *Config) setWorkers(seats string) error {
	c.Workers = strings.Split(seats, ",")
	return nil
}

// setTimeout also clears each role's own timeout, since a flag or a variable overrides the files.
func (c *Config) setTimeout(value string) error {
	for _, limits := range c.Limits.byRole() {
		limits.Timeout = Duration{}
	}
	return c.Timeout.UnmarshalText([]byte(value))
}

func boolean(target *bool) func(string) error {
	return func(s string) error {
		value, err := strconv.ParseBool(s)
		if err != nil {
			return notOneOf(s, "true", "false")
		}
		*target = value
		return nil
	}
}

func trimmed(target *string) func(string) error {
	return func(s string) error {
		*target = strings.TrimSpace(s)
		return nil
	}
}

func from(unmarshal func([]byte) error) func(string) error {
	return func(s string) error { return unmarshal([]byte(s)) }
}
