package activities

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/answer"
	"github.com/synod/synod/internal/agent/prompt"
	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// commandInput is the `input` of the command protocol.
type commandInput struct {
	agent.CallInput
	Directives []string             `json:"directives,omitempty"`
	Lens       string               `json:"lens,omitempty"`
	Rules      []run.Rule           `json:"rules,omitempty"`
	Earlier    []run.Item           `json:"earlier,omitempty"`
	Dismissals []analysis.Dismissal `json:"dismissals,omitempty"`
	Results    []analysis.Result    `json:"results,omitempty"`
	Inputs     []prompt.Text        `json:"inputs,omitempty"`
	Intent     string               `json:"intent,omitempty"`
	Base       string               `json:"base,omitempty"`
	Commit     string               `json:"commit"`

	OtherDismissals []analysis.BranchDismissal `json:"otherDismissals,omitempty"`
	PastFindings    []analysis.PastFinding     `json:"pastFindings,omitempty"`
	Linters         []prompt.Text              `json:"linters,omitempty"`
}

// storePrompt writes the call's prompt to its file, and returns the same content as the command protocol's input.
func (c *call) storePrompt(ctx context.Context, form answer.Form, request provider.Request) (json.RawMessage, error) {
	templates, err := store.GetJSON[prompt.Templates](c.folder, c.spec.Templates)
	if err != nil {
		return nil, err
	}
	callInput, err := store.GetJSON[agent.CallInput](c.folder, c.Input)
	if err != nil {
		return nil, err
	}
	data, err := c.promptData(callInput, form, request)
	if err != nil {
		return nil, err
	}
	if err := c.addMaterial(ctx, &data); err != nil {
		return nil, err
	}
	rendered, err := templates.Render(c.Key.Kind, data)
	if err != nil {
		return nil, fmt.Errorf("a template fails, and the run keeps its own copy, so a resume alone will not help: "+
			"start a new run once the file is fixed, or go on with `synod resume %s --without %s` (%w)",
			c.Run, c.seat.Name, err)
	}
	secrets := c.folder.Secrets()
	if err := store.Write(c.file(store.PromptFile), []byte(withoutSecrets(secrets, rendered))); err != nil {
		return nil, err
	}
	input, err := json.Marshal(commandInput{
		CallInput: callInput, Directives: data.Directives, Lens: data.Lens, Rules: data.Rules, Earlier: data.Earlier,
		Dismissals: data.Dismissals, Results: data.Results, Inputs: data.Inputs, Intent: data.Intent,
		Base: c.Base, Commit: c.Commit,
		OtherDismissals: data.OtherDismissals, PastFindings: data.PastFindings, Linters: data.Linters,
	})
	return secrets.Hide(input), err
}

// promptData is what the templates get, apart from what addMaterial adds.
func (c *call) promptData(callInput agent.CallInput, form answer.Form, request provider.Request) (prompt.Data, error) {
	dependencies, err := store.ReadOptional[run.Dependencies](c.file(store.DependenciesFile))
	if err != nil {
		return prompt.Data{}, err
	}
	resumed := request.Session != "" && !request.Fork
	data := prompt.Data{
		Docket:       callInput,
		Title:        c.spec.Type.Title,
		Directives:   c.spec.Directives,
		Scope:        c.spec.Scope,
		Results:      c.results(),
		Scratch:      c.scratch(),
		Schema:       string(form.StrictSchema()),
		Repro:        c.spec.Policy.Repro,
		Unattended:   c.spec.Policy.Unattended,
		Sequel:       c.Reason,
		Resumed:      resumed,
		Writes:       c.Key.Kind.Access() == run.AccessWrite,
		Commands:     request.Commands(c.adapter.Capabilities()),
		Libraries:    request.Libraries,
		Dependencies: dependencies,
	}
	if adopted := c.adopted(); adopted != nil && !resumed {
		data.Moved = &prompt.Move{From: adopted.Dir, To: request.Checkout}
	}
	if c.Key.Kind.Analyses() || c.Key.Kind == run.KindReverify || c.spec.Type.Name == run.TypeFix {
		data.Dismissals = c.spec.Dismissals
	}
	if c.Key.Kind.Analyses() {
		c.addAnalyserData(&data)
	} else if callInput.Order != nil {
		data.Rules = c.rulesOfBuild(callInput.Criteria)
	}
	if c.Reason == agent.AfterInvalidAnswer || c.Reason == agent.AfterMissingQuotes {
		problem, _ := os.ReadFile(c.before(store.ProblemFile)) // the request to repair stands without it
		data.Problem = string(problem)
	}
	return data, nil
}

// addMaterial adds the documents, diffs and files that the agent is to read.
func (c *call) addMaterial(ctx context.Context, data *prompt.Data) error {
	if err := c.addDocuments(data); err != nil {
		return err
	}
	if err := c.addLearned(data); err != nil {
		return err
	}
	if err := c.addChange(data); err != nil {
		return err
	}
	if err := c.addWork(ctx, data); err != nil {
		return err
	}
	if err := c.addAnalysis(data); err != nil {
		return err
	}
	return c.addBaseFiles(ctx, data)
}

// results are those of earlier runs. A voter is not told how those runs judged what may be the same findings.
func (c *call) results() []analysis.Result {
	if c.Key.Kind == run.KindVerify {
		return nil // an earlier run's account of the work is no evidence
	}
	if c.Key.Kind != run.KindReverify {
		return c.spec.Results
	}
	sameType := func(r analysis.Result) bool { return r.Type == c.spec.Type.Name }
	results := slices.DeleteFunc(slices.Clone(c.spec.Results), sameType)
	for i := range results {
		results[i].Summary = ""
		results[i].Findings = slices.Clone(results[i].Findings)
		for j := range results[i].Findings {
			item := &results[i].Findings[j]
			item.Status, item.Aside, item.Unchallenged = "", "", false
		}
	}
	return results
}

// addAnalysis gives an executor what its own run has settled before the plan was drafted.
func (c *call) addAnalysis(data *prompt.Data) error {
	if c.Key.Kind != run.KindExecute || !c.spec.RunType().Plans {
		return nil
	}
	own, err := c.folder.Recent()
	if err != nil {
		return err
	}
	result := own.Result()
	if len(result.Findings)+len(result.Sections) > 0 {
		result.Summary = own.Plan.Summary
		data.Results = append(slices.Clone(data.Results), result)
	}
	return nil
}

// addAnalyserData gives an analyser its lens and the open findings of the last review.
func (c *call) addAnalyserData(data *prompt.Data) {
	data.Lens = c.spec.Lenses[c.seat.Name]
	if c.spec.Previous == nil || c.diffPart() > 0 {
		return
	}
	for _, earlier := range c.spec.Previous.Findings {
		if earlier.Open() {
			data.Earlier = append(data.Earlier, earlier.Item())
		}
	}
}

func (c *call) addDocuments(data *prompt.Data) error {
	for _, document := range c.spec.Guidance {
		content, err := c.folder.Get(document.File)
		if err != nil {
			return err
		}
		data.Guidance = append(data.Guidance, prompt.Text{Name: document.Name, Text: string(content)})
	}
	return c.addInputs(data)
}
