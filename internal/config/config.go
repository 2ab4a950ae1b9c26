// Package config reads synod's settings from the user's file, the project's file and the environment.
package config

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
)

// File is the name of a config file, the user's and a project's alike.
const File = "config.toml"

// Off turns a seat, a gate or another feature off.
const Off = "off"

// Config is the settings with all their sources merged. docs/configuration.md describes each.
type Config struct {
	Workers      []string    `toml:"workers"`
	Lead         string      `toml:"lead"`
	ReportWriter string      `toml:"report_writer"`
	Critic       string      `toml:"critic"`
	Executor     string      `toml:"executor"`
	TestsBy      string      `toml:"tests_by"`
	Parallel     Count       `toml:"parallel"`
	MaxAttempts  Count       `toml:"max_attempts"`
	RequireProof bool        `toml:"require_proof"`
	Rounds       Count       `toml:"rounds"`
	MaxProofs    Count       `toml:"max_proofs"`
	Attempts     Count       `toml:"attempts"`
	Backoff      Duration    `toml:"backoff"`
	Patience     Duration    `toml:"patience"`
	Timeout      Duration    `toml:"timeout"`
	Deadline     Duration    `toml:"deadline"`
	FailOn       FailOn      `toml:"fail_on"`
	Strict       bool        `toml:"strict"`
	OnLimit      LimitPolicy `toml:"on_limit"`
	Grouping     Grouping    `toml:"grouping"`
	EarlyVotes   bool        `toml:"early_votes"`
	PRTemplate   string      `toml:"pr_template"`
	PoolMB       Count       `toml:"pool_mb"`
	MaxCalls     Count       `toml:"max_calls"`
	Exclude      []string    `toml:"exclude"`
	Auditor      string      `toml:"auditor"`
	MaxTurns     Count       `toml:"max_turns"`
	IdleTurns    Count       `toml:"idle_turns"`
	DriftEvery   Interval    `toml:"drift_every"`
	BudgetUSD    Dollars     `toml:"budget_usd"`
	BudgetTokens Count       `toml:"budget_tokens"`
	// AllowedProviders is read through Consent, since a provider must be in each file's list.
	AllowedProviders []string `toml:"allowed_providers"`

	Limits RoleLimits        `toml:"limits"`
	Lenses map[string]string `toml:"lenses"`
	Models Catalogue         `toml:"models"`
	// Fallback maps a seat's name, or a provider's, to the seat that takes over at a usage limit.
	Fallback map[string]string `toml:"fallback"`
	StopHook StopHook          `toml:"stop_hook"`

	AutoReview AutoReview `toml:"auto_review"`

	Privileged

	// Withheld is what the project's file asks for and does not get until it is trusted.
	Withheld Privileged `toml:"-"`
	// Notes name the files whose encoding had to be assumed.
	Notes []string `toml:"-"`
}

// Privileged is the settings that make synod run a program or talk to a server.
type Privileged struct {
	Sandbox     Sandbox             `toml:"sandbox,omitempty"`
	Temporal    Temporal            `toml:"temporal,omitempty"`
	Providers   map[string]Provider `toml:"providers,omitempty"`
	Checks      map[string]Check    `toml:"checks,omitempty"`
	Workspace   Workspace           `toml:"workspace,omitempty"`
	Confinement SandboxRules        `toml:"confinement,omitempty"`
	Notify      string              `toml:"notify,omitempty"`
}

// Provider adds an agent, or changes how a built-in one is started.
type Provider struct {
	Command  []string          `toml:"command,omitempty"`
	Adapter  string            `toml:"adapter,omitempty"`
	Args     []string          `toml:"args,omitempty"`
	Auth     Auth              `toml:"auth,omitempty"`
	Inherit  bool              `toml:"inherit,omitempty"`
	Env      map[string]string `toml:"env,omitempty"`
	MaxCalls Count             `toml:"max_calls,omitempty"`
	// These are for an agent of the Agent Client Protocol. State is the folders in which it writes, Guarded what
	// stays read-only in there, and DirFlag its flag for a folder that it may use.
	State   []string `toml:"state,omitempty"`
	Guarded []string `toml:"guarded,omitempty"`
	DirFlag string   `toml:"dir_flag,omitempty"`
}

// Environment is Env as pairs, in which $NAME stands for the shell's variable.
func (p Provider) Environment(shell proc.Environment) (pairs proc.Environment) {
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		pairs = append(pairs, name+"="+os.Expand(p.Env[name], func(variable string) string {
			if variable == "$" {
				return variable
			}
			return shell.Get(variable)
		}))
	}
	return pairs
}

// SandboxRules widens or narrows synod's sandbox.
type SandboxRules struct {
	Writable []string `toml:"writable,omitempty"`
	Sockets  []string `toml:"sockets,omitempty"`
	// Network is for checks; agents and the set-up cannot do without.
	Network *bool `toml:"network,omitempty"`
}

// Workspace prepares a checkout for building.
type Workspace struct {
	Setup       string   `toml:"setup,omitempty"`
	SetupInputs []string `toml:"setup_inputs,omitempty"`
	Include     []string `toml:"include,omitempty"`
	Protect     []string `toml:"protect,omitempty"`
}

// SetupConfig is the part that makes a checkout ready.
func (w Workspace) SetupConfig() run.SetupConfig {
	return run.SetupConfig{Setup: w.Setup, SetupInputs: w.SetupInputs, Include: w.Include}
}

// RoleLimits bound one call in each role.
type RoleLimits struct {
	Worker       Limits `toml:"worker"`
	Lead         Limits `toml:"lead"`
	Critic       Limits `toml:"critic"`
	ReportWriter Limits `toml:"report_writer"`
	Executor     Limits `toml:"executor"`
	Audit        Limits `toml:"audit"`
	Opinion      Limits `toml:"opinion"`
}

func (l *RoleLimits) byRole() map[run.Role]*Limits {
	return map[run.Role]*Limits{
		run.Worker:       &l.Worker,
		run.Lead:         &l.Lead,
		run.Critic:       &l.Critic,
		run.ReportWriter: &l.ReportWriter,
		run.Executor:     &l.Executor,
		run.Auditor:      &l.Audit,
		run.Adviser:      &l.Opinion,
	}
}

// Limits are run.Limits as a file gives them.
type Limits struct {
	Timeout Duration `toml:"timeout"`
	Stall   Duration `toml:"stall"`
}

// Default is the settings before any file or variable is read.
func Default() Config {
	return Config{
		Critic:      Off,
		Rounds:      Count{2},
		MaxProofs:   Count{5},
		Attempts:    Count{3},
		Backoff:     Duration{2 * time.Second},
		Grouping:    Grouping{run.GroupByLead},
		EarlyVotes:  true,
		Parallel:    Count{4},
		MaxAttempts: Count{3},
		PoolMB:      Count{10 << 10},
		MaxTurns:    Count{25},
		IdleTurns:   Count{3},
		DriftEvery:  Interval{5},
		Patience:    Duration{10 * time.Minute},
		StopHook:    DefaultStopHook,
		AutoReview:  defaultAutoReview(),
	}
}

// LimitsByRole gives each role its own limit, or else the general one, or else the default.
func (c *Config) LimitsByRole() map[run.Role]run.Limits {
	of := func(own Limits, timeout, stall time.Duration) run.Limits {
		return run.Limits{
			Timeout: cmp.Or(own.Timeout.Duration, c.Timeout.Duration, timeout),
			Stall:   cmp.Or(own.Stall.Duration, stall),
		}
	}
	// A general limit only ever shortens those that are meant to be short.
	brief := func(own Limits, timeout time.Duration) run.Limits {
		general := min(cmp.Or(c.Timeout.Duration, timeout), timeout)
		return run.Limits{Timeout: cmp.Or(own.Timeout.Duration, general), Stall: own.Stall.Duration}
	}
	return map[run.Role]run.Limits{
		run.Auditor:      brief(c.Limits.Audit, 5*time.Minute),
		run.Adviser:      brief(c.Limits.Opinion, 2*time.Minute),
		run.Worker:       of(c.Limits.Worker, 30*time.Minute, 10*time.Minute),
		run.Critic:       of(c.Limits.Critic, 30*time.Minute, 10*time.Minute),
		run.Executor:     of(c.Limits.Executor, time.Hour, 20*time.Minute),
		run.Lead:         of(c.Limits.Lead, 10*time.Minute, 5*time.Minute),
		run.ReportWriter: of(c.Limits.ReportWriter, 10*time.Minute, 5*time.Minute),
	}
}
