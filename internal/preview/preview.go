// Package preview works out what a run would do, for a dry run. It starts no daemon and no agent.
package preview

import (
	"context"
	"errors"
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
)

// bytesPerToken is the usual rule of thumb for code and English.
const bytesPerToken = 4

// Preview is what a dry run shows.
type Preview struct {
	Type     string           `json:"type"`
	Command  string           `json:"command"`
	Change   *Change          `json:"change,omitempty"`
	Seats    run.Seats        `json:"seats"`
	Branches run.List[string] `json:"branches"`
	Calls    forecast.Calls   `json:"calls"`
	Prompts  run.List[Prompt] `json:"prompts"`
	Notes    run.List[string] `json:"notes"`

	// dir is where SavePrompts writes.
	dir string
}

// Change is what a review would be about.
type Change struct {
	Base     string `json:"base"`
	BaseName string `json:"baseName"`
	// Since is the review after which the Files have changed, under --since.
	Since string `json:"since,omitempty"`
	// Files are those whose diffs the agents would get, and LeftOut the other changes.
	Files   run.List[run.ChangedFile] `json:"files"`
	LeftOut run.List[run.Omission]    `json:"leftOut"`
}

func changeOf(change *run.Change) *Change {
	if change == nil {
		return nil
	}
	shown := &Change{Base: change.Base, BaseName: change.BaseName, Files: change.Shown()}
	if change.Since != nil {
		shown.Since = change.Since.Run
	}
	named := map[string]bool{}
	for _, omitted := range slices.Concat(change.Unreadable, change.Excluded) {
		if !named[omitted.Path] {
			shown.LeftOut = append(shown.LeftOut, omitted)
		}
		named[omitted.Path] = true
	}
	return shown
}

// Prompt is the prompt of one of the run's opening calls.
type Prompt struct {
	run.CallKey
	// File is empty until the prompts are saved.
	File            string `json:"file,omitempty"`
	Bytes           int    `json:"bytes"`
	EstimatedTokens int    `json:"estimatedTokens"`

	content []byte
}

// Of goes through a run's intake and renders its opening prompts. Nothing of the run is kept.
func Of(ctx context.Context, request intake.Request) (_ *Preview, err error) {
	request.DryRun = true
	prepared, err := intake.Prepare(ctx, request)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, store.RemoveAll(prepared.Folder.Dir)) }()
	spec := prepared.Spec
	// A prompt says where the libraries are, which the toolchains tell from the environment.
	shell := proc.ForAgents(request.Shell, request.Source.Root)
	if err := intake.HandOver(prepared.Folder, spec, shell, request.Config.Providers); err != nil {
		return nil, err
	}
	if err := prepared.Folder.AddSecrets(ctx, prepared.Secrets.Known); err != nil {
		return nil, err
	}
	p := &Preview{
		Type: spec.Type.Name, Command: spec.Command, Seats: spec.Seats, Notes: spec.Notes,
		Change: changeOf(spec.Change), Branches: branchesOf(spec), Calls: forecast.MaxCalls(spec),
		dir: request.Home.Repository(request.Source.Repository, "dry-run"),
	}
	renderer := &activities.Activities{Home: request.Home}
	for _, opening := range forecast.Openings(spec) {
		content, err := renderer.PreviewPrompt(ctx, spec.ID, opening)
		if err != nil {
			return nil, err
		}
		p.Prompts = append(p.Prompts, Prompt{
			CallKey: opening.Key, Bytes: len(content), EstimatedTokens: len(content) / bytesPerToken, content: content,
		})
	}
	return p, nil
}

// SavePrompts writes the prompts to files, in place of those of the repository's last dry run.
func (p *Preview) SavePrompts() error {
	if err := store.RemoveAll(p.dir); err != nil {
		return err
	}
	for i, prompt := range p.Prompts {
		file := filepath.Join(p.dir, prompt.String()+".md")
		if err := store.Write(file, prompt.content); err != nil {
			return err
		}
		p.Prompts[i].File = file
	}
	return nil
}

// branchesOf writes RUN for the id, since the real run gets another.
func branchesOf(spec *frozen.Spec) []string {
	row := spec.RunType()
	if !row.MakesBranch {
		return nil
	}
	branches := []string{spec.ResultBranch()}
	for _, node := range spec.Build.Start.Stages {
		if node.Run == spec.ID {
			branches = append(branches, spec.StageBranch(node.ID))
		}
	}
	if row.Plans { // its stages have no names yet
		branches = append(branches, spec.StageBranch("STAGE"))
	}
	for i := range branches {
		branches[i] = strings.ReplaceAll(branches[i], spec.ID, "RUN")
	}
	return branches
}
