// Package config reads synod's settings from the user's file, the project's file and the environment.
package config

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// File is the name of a config file, the user's and a project's alike.
const File = "config.toml"

// Off leaves a seat empty, or a gate open.
const Off = "off"

// Config is the settings with all their sources merged. docs/configuration.md describes each.
type Config struct {
	Workers      []string    `toml:"workers"`
	Lead         string      `toml:"lead"`
	ReportWriter string      `toml:"report_writer"`
	Critic       string      `toml:"critic"`
	Executor     string      `toml:"executor"`
	Parallel     Count       `toml:"parallel"`
	MaxAttempts  Count       `toml:"max_attempts"`
	Rounds       Count       `toml:"rounds"`
	Attempts     Count       `toml:"attempts"`
	Backoff      Duration    `toml:"backoff"`
	Timeout      Duration    `toml:"timeout"`
	Deadline     Duration    `toml:"deadline"`
	FailOn       FailOn      `toml:"fail_on"`
	Strict       bool        `toml:"strict"`
	OnLimit      LimitPolicy `toml:"on_limit"`
	Grouping     Grouping    `toml:"grouping"`
	PRTemplate   string      `toml:"pr_template"`
	PoolMB       Count       `toml:"pool_mb"`
	Exclude      []string    `toml:"exclude"`

	Limits RoleLimits        `toml:"limits"`
	Lenses map[string]string `toml:"lenses"`

	Privileged

	// Withheld is what the project's file asks for and does not get until it is trusted.
	Withheld Privileged `toml:"-"`
}

// Privileged is the settings that make synod run a program or talk to a server.
type Privileged struct {
	Sandbox   Sandbox             `toml:"sandbox,omitempty"`
	Temporal  Temporal            `toml:"temporal,omitempty"`
	Providers map[string]Provider `toml:"providers,omitempty"`
	Checks    map[string]Check    `toml:"checks,omitempty"`
	Workspace Workspace           `toml:"workspace,omitempty"`
}

// Provider adds an agent, or changes how a built-in one is started.
type Provider struct {
	Command []string `toml:"command,omitempty"`
	Adapter string   `toml:"adapter,omitempty"`
	Args    []string `toml:"args,omitempty"`
	Auth    Auth     `toml:"auth,omitempty"`
}

// Workspace prepares a checkout for building.
type Workspace struct {
	Setup       string   `toml:"setup,omitempty"`
	SetupInputs []string `toml:"setup_inputs,omitempty"`
	Include     []string `toml:"include,omitempty"`
	Protect     []string `toml:"protect,omitempty"`
}

// Furnishing is the part that makes a checkout ready.
func (w Workspace) Furnishing() run.Furnishing {
	return run.Furnishing{Setup: w.Setup, SetupInputs: w.SetupInputs, Include: w.Include}
}

// RoleLimits bound one call in each role.
type RoleLimits struct {
	Worker       Limits `toml:"worker"`
	Lead         Limits `toml:"lead"`
	Critic       Limits `toml:"critic"`
	ReportWriter Limits `toml:"report_writer"`
	Executor     Limits `toml:"executor"`
}

// Limits are run.Limits as a file gives them.
type Limits struct {
	Timeout Duration `toml:"timeout"`
	Stall   Duration `toml:"stall"`
}

// Default is the settings before any source has spoken.
func Default() Config {
	return Config{
		Critic: Off, Rounds: Count{2}, Attempts: Count{3}, Backoff: Duration{2 * time.Second}, Grouping: Grouping{run.GroupByLead},
		Parallel: Count{4}, MaxAttempts: Count{3}, PoolMB: Count{10 << 10},
	}
}

// LimitsByRole gives each role its own limit, or else the general one, or else the default.
func (c *Config) LimitsByRole() map[run.Role]run.Limits {
	of := func(own Limits, timeout, stall time.Duration) run.Limits {
		return run.Limits{Timeout: cmp.Or(own.Timeout.Duration, c.Timeout.Duration, timeout), Stall: cmp.Or(own.Stall.Duration, stall)}
	}
	return map[run.Role]run.Limits{
		run.Worker:       of(c.Limits.Worker, 30*time.Minute, 10*time.Minute),
		run.Critic:       of(c.Limits.Critic, 30*time.Minute, 10*time.Minute),
		run.Executor:     of(c.Limits.Executor, time.Hour, 20*time.Minute),
		run.Lead:         of(c.Limits.Lead, 10*time.Minute, 5*time.Minute),
		run.ReportWriter: of(c.Limits.ReportWriter, 10*time.Minute, 5*time.Minute),
	}
}

// Load merges the sources, the weakest first.
func Load(home store.Home, project Project, shell proc.Environment) (Config, error) {
	c := Default()
	content, err := ReadText(home.ConfigFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	if err := Decode(home.ConfigFile, content, &c); err != nil {
		return c, err
	}
	if err := c.addProject(home, project); err != nil {
		return c, err
	}
	for _, setting := range c.Settings() {
		if value := shell.Get(setting.Variable()); value != "" {
			if err := setting.Set(value); err != nil {
				return c, fault.Usage("%s: %w", setting.Variable(), err).Next("correct or unset the variable")
			}
		}
	}
	return c, nil
}

func (c *Config) addProject(home store.Home, project Project) error {
	content, err := project.Read(File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	users := c.Privileged
	c.Privileged = Privileged{}
	if err := Decode(ProjectPath(File), content, c); err != nil {
		return err
	}
	asked := c.Privileged
	if c.Privileged = users; trusted(home, project, asked) {
		c.overlay(asked)
	} else {
		c.Withheld = asked
	}
	if asked.Sandbox.Value == SandboxRequired { // asking for more confinement needs no trust
		c.Sandbox = asked.Sandbox
	}
	return nil
}

func (p *Privileged) overlay(over Privileged) {
	p.Sandbox, p.Temporal = cmp.Or(over.Sandbox, p.Sandbox), cmp.Or(over.Temporal, p.Temporal)
	p.Providers, p.Checks = merged(p.Providers, over.Providers), merged(p.Checks, over.Checks)
	p.Workspace.Setup = cmp.Or(over.Workspace.Setup, p.Workspace.Setup)
	p.Workspace.SetupInputs = slices.Concat(p.Workspace.SetupInputs, over.Workspace.SetupInputs)
	p.Workspace.Include = slices.Concat(p.Workspace.Include, over.Workspace.Include)
	p.Workspace.Protect = slices.Concat(p.Workspace.Protect, over.Workspace.Protect)
}

func merged[V any](under, over map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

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
	seat := func(target *string) func(string) error {
		return func(s string) error { *target = strings.TrimSpace(s); return nil }
	}
	from := func(unmarshal func([]byte) error) func(string) error {
		return func(s string) error { return unmarshal([]byte(s)) }
	}
	return []Setting{
		{"workers", "SEAT,...", "who analyses and votes; a seat is provider[:model][@effort] (default: the installed providers)",
			func(s string) error { c.Workers = strings.Split(s, ","); return nil }},
		{"lead", "SEAT", "who groups findings and drafts plans (default: the first worker)", seat(&c.Lead)},
		{"report-writer", "SEAT|off", "who writes the summary (default: the first worker)", seat(&c.ReportWriter)},
		{"critic", "SEAT|off", "who looks for what everyone missed (default off)", seat(&c.Critic)},
		{"executor", "SEAT", "the worker that writes code (default: the first)", seat(&c.Executor)},
		{"parallel", "N", "the most stages that are built at once (default 4)", from(c.Parallel.UnmarshalText)},
		{"max-attempts", "N", "the executor's attempts at one stage (default 3)", from(c.MaxAttempts.UnmarshalText)},
		{"rounds", "N", "the most rounds of votes, or of attacks on a plan (default 2)", from(c.Rounds.UnmarshalText)},
		{"timeout", "DURATION", "the limit for one agent call (default 30m; 1h to write code, 10m to group or summarise)", func(s string) error {
			for _, l := range []*Limits{&c.Limits.Worker, &c.Limits.Lead, &c.Limits.Critic, &c.Limits.ReportWriter, &c.Limits.Executor} {
				l.Timeout = Duration{}
			}
			return c.Timeout.UnmarshalText([]byte(s))
		}},
		{"deadline", "DURATION", "fail the run if it has not ended by then", from(c.Deadline.UnmarshalText)},
		{"on-limit", "wait|skip", "what a seat does at a usage limit (default: wait, in an analysis for ten minutes)", from(c.OnLimit.UnmarshalText)},
		{"fail-on", "SEVERITY", "exit 4 on a confirmed finding at or above low, medium, high or critical", from(c.FailOn.UnmarshalText)},
		{"strict", "", "let contested findings fail the gate too", func(s string) (err error) {
			if c.Strict, err = strconv.ParseBool(s); err != nil {
				return notOneOf(s, "true", "false")
			}
			return nil
		}},
		{"grouping", "lead|local", "who merges duplicates: the lead, or synod with no model (default lead)", from(c.Grouping.UnmarshalText)},
		{Flag: "sandbox", Set: from(c.Sandbox.UnmarshalText)},
		{Flag: "temporal", Set: from(c.Temporal.UnmarshalText)},
	}
}
