package plan

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/synod/synod/internal/build"
)

// ownOption is the id of the only option of a plan that lists its stages directly.
const ownOption = "own"

// written is a plan as a person writes it: with options, or as one option.
type written struct {
	build.Plan
	build.Option
}

// Parse reads a plan in JSON or TOML, and refuses one that is not valid.
func Parse(content string) (build.Plan, error) {
	var w written
	decode := decodeTOML
	if strings.HasPrefix(strings.TrimSpace(content), "{") {
		decode = decodeJSON
	}
	if err := decode(content, &w); err != nil {
		return build.Plan{}, err
	}
	for i, option := range w.Options { // one at the top is for each option that has none
		w.Options[i].PullRequest = cmp.Or(option.PullRequest, w.PullRequest)
	}
	if len(w.Stages) > 0 {
		if w.ID == "" {
			w.ID = ownOption
		}
		w.Options = append(w.Options, w.Option)
	}
	if problems := Problems(w.Plan); len(problems) > 0 {
		return build.Plan{}, errors.New(strings.Join(problems, "; "))
	}
	return w.Plan, nil
}

func decodeJSON(content string, w *written) error {
	decoder := json.NewDecoder(strings.NewReader(content))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(w)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", 1+strings.Count(content[:min(int(syntax.Offset), len(content))], "\n"), err)
	}
	if err == nil && strings.TrimSpace(content[decoder.InputOffset():]) != "" {
		return errors.New("there is text after the plan's closing brace")
	}
	return err
}

func decodeTOML(content string, w *written) error {
	err := toml.NewDecoder(strings.NewReader(content)).DisallowUnknownFields().Decode(w)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("line %d: unknown key %q", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return fmt.Errorf("it is no JSON object, and as TOML: line %d: %w", line, err)
	}
	return err
}
