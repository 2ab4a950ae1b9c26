package config

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

//go:embed models.toml
var builtinModels string

// Model is what is known of one model. All of it is optional.
type Model struct {
	Aliases run.List[string] `toml:"aliases" json:"aliases"`
	// Roles and Efforts are those that it may have; with none, any.
	Roles   run.List[run.Role] `toml:"roles" json:"roles"`
	Efforts run.List[string]   `toml:"efforts" json:"efforts"`
	Price   *run.Price         `toml:"price" json:"price"`
}

// Catalogue maps provider:model to what is known of it.
type Catalogue map[string]Model

// Catalogue is the built-in one, with the config's entries in place of those of the same name.
func (c *Config) Catalogue() (Catalogue, error) {
	var builtin Catalogue
	if err := Decode("models.toml", builtinModels, &builtin); err != nil {
		return nil, err
	}
	for name, model := range c.Models {
		if err := model.check(name); err != nil {
			return nil, fault.Usage("models.%q: %w", name, err).Next("see the catalogue in docs/providers.md")
		}
	}
	return merged(builtin, c.Models), nil
}

func (m Model) check(name string) error {
	if seat, valid := run.ParseSeat(name); !valid || seat.Model == "" {
		return errors.New("the name must be provider:model")
	}
	roles := []run.Role{run.Worker, run.Lead, run.Critic, run.ReportWriter, run.Executor, run.Auditor, run.TestWriter}
	for _, role := range m.Roles {
		if !slices.Contains(roles, role) {
			return notOneOf(string(role), text.Strings(roles)...)
		}
	}
	if m.Price == nil {
		return nil
	}
	_, err := time.Parse(time.DateOnly, m.Price.Date)
	if err != nil || min(m.Price.Input, m.Price.Cached, m.Price.Output) < 0 {
		return errors.New(`a price is not below zero, and has a date such as "2026-12-25"`)
	}
	return nil
}

// Resolve gives a seat the model that its alias stands for, and checks the seat's role and effort against
// that model. An unknown model passes.
func (c Catalogue) Resolve(seat run.Seat) (run.Seat, error) {
	if _, known := c[seat.Provider+":"+seat.Model]; !known {
		for _, name := range slices.Sorted(maps.Keys(c)) {
			id, ours := strings.CutPrefix(name, seat.Provider+":")
			if ours && slices.Contains(c[name].Aliases, seat.Model) {
				seat.Model = id
			}
		}
	}
	model := c[seat.Provider+":"+seat.Model]
	switch {
	case len(model.Roles) > 0 && !slices.Contains(model.Roles, seat.Role):
		roles := strings.Join(text.Strings(model.Roles), ", ")
		return seat, fmt.Errorf("the catalogue keeps %s to the roles %s", seat.Model, roles)
	case len(model.Efforts) > 0 && seat.Effort != "" && !slices.Contains(model.Efforts, seat.Effort):
		return seat, fmt.Errorf("the efforts of %s are %s", seat.Model, strings.Join(model.Efforts, ", "))
	default:
		return seat, nil
	}
}

// Prices are those of one provider's models.
func (c Catalogue) Prices(provider string) map[string]run.Price {
	prices := map[string]run.Price{}
	for name, model := range c {
		if id, ours := strings.CutPrefix(name, provider+":"); ours && model.Price != nil {
			prices[id] = *model.Price
		}
	}
	return prices
}
