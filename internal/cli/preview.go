package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/forecast"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// bytesPerToken is the usual rule of thumb for code and English.
const bytesPerToken = 4

// preview is what --dry-run prints.
type preview struct {
	Type     string                  `json:"type"`
	Command  string                  `json:"command"`
	Seats    run.Seats               `json:"seats"`
	Branches run.List[string]        `json:"branches"`
	Calls    forecast.Calls          `json:"calls"`
	Prompts  run.List[previewPrompt] `json:"prompts"`
	Notes    run.List[string]        `json:"notes"`
}

type previewPrompt struct {
	run.CallKey
	File            string `json:"file,omitempty"`
	Bytes           int    `json:"bytes"`
	EstimatedTokens int    `json:"estimatedTokens"`
}

// preview goes through a run's intake and writes its opening prompts. Nothing else of the run is kept.
func (a *app) preview(ctx context.Context, request intake.Request) (err error) {
	prepared, err := intake.Prepare(ctx, request)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.RemoveAll(prepared.Folder.Dir)) }()
	// A prompt says where the libraries are, which the toolchains tell from the environment.
	shell := proc.ForAgents(request.Shell, request.Source.Root)
	if err := intake.HandOver(prepared.Folder, prepared.Spec, shell, request.Config.Providers); err != nil {
		return err
	}
	if err := prepared.Folder.AddSecrets(ctx, prepared.Secrets.Known); err != nil {
		return err
	}
	spec, dir := prepared.Spec, request.Home.Repository(request.Source.Repository, "dry-run")
	p := preview{Type: spec.Type.Name, Command: spec.Command, Seats: spec.Seats, Branches: branchesOf(spec), Calls: forecast.MaxCalls(spec), Notes: spec.Notes}
	if !a.wizard {
		err = store.RemoveAll(dir)
	}
	for _, opening := range forecast.Openings(spec) {
		prompt, errPrompt := (&activities.Activities{Home: request.Home}).PreviewPrompt(ctx, spec.ID, opening)
		written := previewPrompt{opening.Key, "", len(prompt), len(prompt) / bytesPerToken}
		if err = errors.Join(err, errPrompt); !a.wizard {
			written.File = filepath.Join(dir, opening.Key.String()+".md")
			err = errors.Join(err, store.Write(written.File, prompt))
		}
		p.Prompts = append(p.Prompts, written)
	}
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(a, p)
	}
	return a.printPreview(p)
}

// branchesOf writes RUN for the id, which the real run gets anew.
func branchesOf(spec *frozen.Spec) (branches []string) {
	if !slices.Contains([]string{run.WorkflowShip, run.WorkflowImplement, run.WorkflowSupervise, run.WorkflowHandoff}, spec.RunType().Workflow) {
		return nil
	}
	branches = []string{spec.ResultBranch()}
	for _, node := range spec.Build.Start.Stages {
		if node.Run == spec.ID {
			branches = append(branches, spec.StageBranch(node.ID))
		}
	}
	if spec.RunType().Workflow == run.WorkflowShip {
		branches = append(branches, spec.StageBranch("STAGE"))
	}
	for i := range branches {
		branches[i] = strings.ReplaceAll(branches[i], spec.ID, "RUN")
	}
	return branches
}

func (a *app) printPreview(p preview) error {
	var rows [][]string
	for _, seat := range p.Seats {
		rows = append(rows, []string{string(seat.Role), strings.TrimSuffix(fmt.Sprintf("%s: %s, paid by %s", seat.Name, seat.Written(), seat.Billing), ", paid by ")})
	}
	calls := fmt.Sprint("at most ", p.Calls.Most)
	if p.Calls.PerStage > 0 {
		calls += fmt.Sprintf(", and %d for each stage", p.Calls.PerStage)
	}
	rows = append(rows, []string{"branches", cmp.Or(strings.Join(p.Branches, ", "), "none")},
		[]string{"calls", fmt.Sprintf("%s; one that fails is tried up to %s", calls, text.Count(p.Calls.Tries, "time"))})
	for _, prompt := range p.Prompts {
		rows = append(rows, []string{"prompt", fmt.Sprintf("%s, %s: %d bytes, about %d tokens %s", prompt.Worker, prompt.Label(), prompt.Bytes, prompt.EstimatedTokens, prompt.File)})
	}
	for _, note := range p.Notes {
		rows = append(rows, []string{"note", note})
	}
	return a.printTable(append(rows, []string{"command", p.Command}))
}
