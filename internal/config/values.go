package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// The types here check their own values, so that the decoder can name the line of a wrong one.
// A number that is large enough to overflow a sum or a timer means "no limit", and is lowered to one that does not.

func notOneOf(value string, allowed ...string) error {
	return fmt.Errorf("%q is not one of %s", value, strings.Join(allowed, ", "))
}

func choose[T ~string](target *T, value []byte, allowed ...T) error {
	if !slices.Contains(allowed, T(value)) {
		return notOneOf(string(value), text.Strings(allowed)...)
	}
	*target = T(value)
	return nil
}

// Count is a whole number from 1 up.
type Count struct{ Value int }

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Count) UnmarshalText(value []byte) error {
	number, err := strconv.Atoi(string(value))
	if err != nil || number < 1 {
		return fmt.Errorf("%q is not a whole number from 1 up", value)
	}
	c.Value = min(number, run.MaxNumber)
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (c Count) MarshalText() ([]byte, error) { return strconv.AppendInt(nil, int64(c.Value), 10), nil }

// Interval is a whole number of steps between two events. 0 means that there are none.
type Interval struct{ Value int }

// UnmarshalText implements encoding.TextUnmarshaler.
func (i *Interval) UnmarshalText(value []byte) error {
	number, err := strconv.Atoi(string(value))
	if err != nil || number < 0 {
		return fmt.Errorf("%q is not a whole number from 0 up", value)
	}
	i.Value = min(number, run.MaxNumber)
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (i Interval) MarshalText() ([]byte, error) { return Count(i).MarshalText() }

// Dollars is an amount above zero.
type Dollars struct{ Value float64 }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Dollars) UnmarshalText(value []byte) error {
	amount, err := strconv.ParseFloat(strings.TrimPrefix(string(value), "$"), 64)
	if err != nil || amount <= 0 || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return fmt.Errorf("%q is not an amount above zero, such as 2.50", value)
	}
	d.Value = min(amount, run.MaxNumber)
	return nil
}

// Duration is a positive length of time.
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(value []byte) error {
	length, err := time.ParseDuration(string(value))
	if err != nil || length <= 0 {
		return fmt.Errorf("%q is not a length of time such as 90s, 20m or 2h", value)
	}
	d.Duration = min(length, run.MaxDuration)
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// FailOn is the severity from which findings fail the gate; empty for no gate.
type FailOn struct{ Value run.Severity }

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *FailOn) UnmarshalText(value []byte) error {
	err := choose(&f.Value, value, append(slices.Clone(run.Severities), Off)...)
	if f.Value == Off {
		f.Value = ""
	}
	return err
}

// LimitPolicy is what a seat does at a usage limit.
type LimitPolicy struct{ Value run.LimitPolicy }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *LimitPolicy) UnmarshalText(value []byte) error {
	return choose(&p.Value, value, run.LimitWait, run.LimitFallback, run.LimitSkip)
}

// Grouping says who merges duplicates.
type Grouping struct{ Value run.Grouping }

// UnmarshalText implements encoding.TextUnmarshaler.
func (g *Grouping) UnmarshalText(value []byte) error {
	return choose(&g.Value, value, run.GroupByLead, run.GroupLocally)
}

// word is a choice among fixed words.
type word struct{ Value string }

// MarshalText implements encoding.TextMarshaler.
func (w word) MarshalText() ([]byte, error) { return []byte(w.Value), nil }

// The words of the choices below.
const (
	SandboxAuto      = "auto"
	SandboxRequired  = "required"
	TemporalEmbedded = "embedded"
	TemporalExternal = "external"
	AuthLogin        = "login"
	AuthAPIKey       = "api-key"
)

// Sandbox says how much confinement a run needs.
type Sandbox struct{ word }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Sandbox) UnmarshalText(value []byte) error {
	return choose(&s.Value, value, SandboxAuto, SandboxRequired, Off)
}

// Temporal says which server runs the workflows.
type Temporal struct{ word }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Temporal) UnmarshalText(value []byte) error {
	return choose(&t.Value, value, TemporalEmbedded, TemporalExternal)
}

// Auth says who pays for a provider's calls.
type Auth struct{ word }

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Auth) UnmarshalText(value []byte) error {
	return choose(&a.Value, value, AuthLogin, AuthAPIKey)
}

// Check is a command that proves a commit: a string in the file, or a table.
type Check struct {
	Run      string   `toml:"run"`
	Paths    []string `toml:"paths,omitempty"`
	Parallel bool     `toml:"parallel,omitempty"`
	Timeout  Duration `toml:"timeout,omitempty"`
	// SARIF means that it prints SARIF, and that reviews are to run it.
	SARIF bool `toml:"sarif,omitempty"`
}

// Named is the check as a run keeps it.
func (c Check) Named(name string) build.Check {
	return build.Check{Name: name, Run: c.Run, Paths: c.Paths, Parallel: c.Parallel, Timeout: c.Timeout.Duration}
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Check) UnmarshalText(command []byte) error {
	c.Run = string(command)
	if strings.TrimSpace(c.Run) == "" {
		return errors.New("a check needs a command")
	}
	return nil
}

// String is the settings as TOML, and empty if there are none.
func (p Privileged) String() string {
	data, _ := toml.Marshal(p) // it holds nothing that TOML cannot express
	return strings.TrimSpace(string(data))
}
