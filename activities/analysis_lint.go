package activities

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/synod/synod/internal/agent/prompt"
	"github.com/synod/synod/internal/analysis/lint"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

const (
	// lintersDir has a file for each check that has reported something on the changed lines.
	lintersDir = "linters"
	// maxSARIF bounds what is read into memory.
	maxSARIF = 64 << 20
)

// LintRequest names one of a review's checks that print SARIF.
type LintRequest struct {
	Step
	Index int `json:"index"`
}

// Lint runs that check in the build checkout which Setup has just restored, and stores its results on the changed
// lines for the prompts. It returns a note for the report. A check that fails is no error.
func (a *Activities) Lint(ctx context.Context, in LintRequest) (string, error) {
	return withStep(ctx, a, in.Step, func(s *step) (string, error) {
		if err := s.requireCheckout(); err != nil {
			return "", err
		}
		exit, err := s.runCommand(ctx, s.spec.Linters[in.Index], false)
		if err != nil {
			return "", err
		}
		checkout, changed, err := s.lintSubject(ctx)
		if err != nil {
			return "", err
		}
		name := s.spec.Policy.Linters[in.Index]
		log, problem := readSARIF(s.job, exit, checkout)
		if problem != nil {
			return s.lintFailure(name, exit, problem), nil
		}
		found := log.On(changed, s.folder.Secrets())
		if found.Text != "" {
			err = store.Write(linterFile(s.folder, in.Index), []byte(found.Text))
		}
		return found.Note(name, exit.Code), err
	})
}

func linterFile(folder store.Folder, index int) string {
	return folder.Path(lintersDir, fmt.Sprint(index+1, ".txt"))
}

// lintSubject gives the files that a result can be about, and the lines that are under review.
func (s *step) lintSubject(ctx context.Context) (lint.Checkout, lint.Changed, error) {
	files, err := s.source.Files(ctx, s.Commit)
	if err != nil {
		return lint.Checkout{}, nil, err
	}
	diffs, err := s.source.FileDiffs(ctx, s.Base, s.Commit)
	if err != nil {
		return lint.Checkout{}, nil, err
	}
	reviewed := map[string]bool{}
	for _, file := range s.spec.Change.Files {
		reviewed[file.Path] = true
	}
	changed := lint.Changed{}
	for _, diff := range diffs {
		if reviewed[diff.Path] {
			changed.Add(diff.Path, diff.Patch)
		}
	}
	roots := []string{s.checkout.Work()}
	resolved, err := filepath.EvalSymlinks(roots[0])
	if err == nil {
		roots = append(roots, resolved)
	}
	return lint.NewCheckout(files, roots...), changed, nil
}

// readSARIF goes by the output alone, since a linter that has found something exits with an error.
func readSARIF(job proc.Folder, exit proc.Exit, checkout lint.Checkout) (lint.Log, error) {
	if exit.Ending == proc.TimedOut {
		return lint.Log{}, errors.New("it reached its time limit")
	}
	if exit.Ending != proc.Exited {
		return lint.Log{}, fmt.Errorf("it did not run to its end (%s)", exit.Ending)
	}
	output := proc.Tail(job.Stdout(), maxSARIF+1)
	if len(output) > maxSARIF {
		return lint.Log{}, fmt.Errorf("it printed more than %d MB", maxSARIF>>20)
	}
	return lint.Read([]byte(output), checkout)
}

func (s *step) lintFailure(name string, exit proc.Exit, problem error) string {
	const maxSaid = 300
	note := fmt.Sprintf("The agents are given nothing from the check %s, since %s.",
		name, text.Clip(text.Line(problem.Error()), maxSaid))
	if exit.Ending == proc.Exited {
		note += fmt.Sprintf(" It exited with %d.", exit.Code)
	}
	for _, stream := range []string{s.job.Stderr(), s.job.Stdout()} {
		said := text.Line(strings.ToValidUTF8(proc.Tail(stream, maxSaid), ""))
		if said != "" {
			note += fmt.Sprintf(" Its output, in %s, ends: %q.", stream, said)
			break
		}
	}
	return s.folder.Secrets().Text(note)
}

// linterTexts reads what Lint has stored, under the names by which agents quote it.
func linterTexts(folder store.Folder, spec *frozen.Spec) ([]prompt.Text, error) {
	var texts []prompt.Text
	for i, name := range spec.Policy.Linters {
		content, err := os.ReadFile(linterFile(folder, i))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		texts = append(texts, prompt.Text{Name: run.LinterInput + name, Text: string(content)})
	}
	return texts, nil
}
