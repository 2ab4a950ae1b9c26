package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// methodSetModel is how agents took a model before the protocol had config options. The SDK no longer has it.
const methodSetModel = "session/set_model"

// maxChoices bounds the values that an error lists.
const maxChoices = 20

type (
	category = sdk.SessionConfigOptionCategory
	choice   = sdk.SessionConfigSelectOption
)

// settings are what an agent says of a session when that is opened or changed.
type settings struct {
	Session sdk.SessionId             `json:"sessionId"`
	Options []sdk.SessionConfigOption `json:"configOptions"`
	Models  *struct {
		Current string `json:"currentModelId"`
	} `json:"models"`
}

// selector is the option of a category, if the agent has one.
func (s settings) selector(of category) *sdk.SessionConfigOptionSelect {
	for _, option := range s.Options {
		if option.Select != nil && option.Select.Category != nil && *option.Select.Category == of {
			return option.Select
		}
	}
	return nil
}

func (s settings) model() string {
	if selector := s.selector(sdk.SessionConfigOptionCategoryModel); selector != nil {
		return string(selector.CurrentValue)
	}
	if s.Models != nil {
		return s.Models.Current
	}
	return ""
}

// configure sets what the plan names, and returns the model that will answer, if that is known.
func (b *bridge) configure(ctx context.Context, offered settings) (string, error) {
	if mode := b.plan.ReadOnlyMode; mode != "" {
		params := sdk.SetSessionModeRequest{SessionId: b.session, ModeId: sdk.SessionModeId(mode)}
		if _, err := request[json.RawMessage](ctx, b, sdk.AgentMethodSessionSetMode, params); err != nil {
			return "", explain(err, run.CodeNotStarted, "its read-only mode, "+mode+", cannot be set")
		}
	}
	offered, err := b.setModel(ctx, offered)
	if err != nil {
		return "", explain(err, run.CodeUnknownModel, "the model "+b.plan.Model+" cannot be set")
	}
	if b.plan.Effort != "" { // after the model, on which the efforts depend
		if _, err := b.choose(ctx, offered, sdk.SessionConfigOptionCategoryThoughtLevel, b.plan.Effort); err != nil {
			return "", explain(err, run.CodeUnknownModel, "the effort "+b.plan.Effort+" cannot be set")
		}
	}
	return cmp.Or(b.plan.Model, offered.model()), nil
}

func (b *bridge) setModel(ctx context.Context, offered settings) (settings, error) {
	wanted, current := b.plan.Model, offered.model()
	// An agent may decorate the name that it was started with, as in "name(provider)".
	passed := b.plan.ModelPassed && (current == "" || strings.Contains(current, wanted))
	switch {
	case wanted == "" || wanted == current || passed:
		return offered, nil
	case offered.Models == nil || offered.selector(sdk.SessionConfigOptionCategoryModel) != nil:
		return b.choose(ctx, offered, sdk.SessionConfigOptionCategoryModel, wanted)
	}
	_, err := request[json.RawMessage](ctx, b, methodSetModel, struct {
		Session sdk.SessionId `json:"sessionId"`
		Model   string        `json:"modelId"`
	}{b.session, wanted})
	return offered, err
}

// choose sets an option to one of its values, given by id or by name, and makes sure that the agent has taken it.
func (b *bridge) choose(ctx context.Context, offered settings, of category, wanted string) (settings, error) {
	selector := offered.selector(of)
	if selector == nil {
		return offered, failf("", "the agent offers no such choice; set it in the provider's args, not in the seat")
	}
	choices := choicesOf(selector)
	i := slices.IndexFunc(choices, func(c choice) bool { return string(c.Value) == wanted })
	if i < 0 {
		i = slices.IndexFunc(choices, func(c choice) bool { return strings.EqualFold(c.Name, wanted) })
	}
	if i < 0 {
		var values []string
		for _, c := range choices {
			values = append(values, string(c.Value))
		}
		return offered, failf("", "the agent offers %s", text.Capped(values, maxChoices))
	}
	value := sdk.SetSessionConfigOptionValueId{SessionId: b.session, ConfigId: selector.Id, Value: choices[i].Value}
	params := sdk.SetSessionConfigOptionRequest{ValueId: &value}
	changed, err := request[settings](ctx, b, sdk.AgentMethodSessionSetConfigOption, params)
	if err != nil {
		return offered, err
	}
	if now := changed.selector(of); now != nil && now.CurrentValue != value.Value {
		return offered, failf("", "the agent stays with %s", now.CurrentValue)
	}
	return changed, nil
}

func choicesOf(selector *sdk.SessionConfigOptionSelect) []choice {
	var choices []choice
	if list := selector.Options.Ungrouped; list != nil {
		choices = append(choices, *list...)
	}
	if groups := selector.Options.Grouped; groups != nil {
		for _, group := range *groups {
			choices = append(choices, group.Options...)
		}
	}
	return choices
}

// explain gives a failure that has no code yet the step at which it came.
func explain(err error, code run.ErrorCode, step string) error {
	if failure, reported := errors.AsType[*Failure](err); reported && failure.Code == "" {
		return failf(code, "%s: %s", step, failure)
	}
	return err
}
