package cli

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/text"
)

// readFiles puts the contents of the files that the flags name into the request.
func (a *app) readFiles(ctx context.Context, o *startOptions, request *intake.Request) (err error) {
	if err := a.readBrief(ctx, o, request); err != nil {
		return err
	}
	request.Rules, err = a.readNamed(ctx, request, o.rulesFile, config.RulesLimit)
	if err != nil {
		return err
	}
	request.Plan, err = a.readNamed(ctx, request, o.planFile, config.FileLimit)
	if err != nil {
		return err
	}
	for _, file := range o.inputFiles {
		content, err := a.openInput(ctx, request, file)
		if err != nil {
			return err
		}
		request.Inputs = append(request.Inputs, intake.Input{Name: inputName(file, request.Inputs), Content: content})
	}
	if o.takesTrace {
		return a.takeTrace(ctx, o, request)
	}
	return nil
}

func (a *app) readBrief(ctx context.Context, o *startOptions, request *intake.Request) (err error) {
	if request.Brief == stdinName && o.briefFile == "" {
		o.briefFile = stdinName
		request.Brief = ""
	}
	if o.briefFile == "" {
		return nil
	}
	if request.Brief != "" {
		return fault.Usage("there are two briefs, the argument and --brief").
			Next("give the file with --input, or the sentence with --directive")
	}
	request.Brief, err = a.readForRun(ctx, request, o.briefFile, intake.BriefLimit)
	if err != nil {
		return err
	}
	if strings.TrimSpace(request.Brief) == "" {
		return fault.Usage("the brief in %s is empty", o.briefFile).Next("write it, or leave out --brief")
	}
	return nil
}

// inputName is the file's base name, unless an earlier input has that.
func inputName(file string, earlier []intake.Input) string {
	if file == stdinName {
		return client.StdinInput
	}
	name := filepath.Base(file)
	if slices.ContainsFunc(earlier, func(other intake.Input) bool { return other.Name == name }) {
		return file
	}
	return name
}

// readForRun reads a FILE. If its encoding was assumed, the run's notes say so.
func (a *app) readForRun(
	ctx context.Context, request *intake.Request, file string, limit config.Limit,
) (string, error) {
	decoded, err := a.readFile(ctx, file, limit)
	request.Notes = append(request.Notes, decoded.Notes(shownName(file))...)
	return decoded.Text, err
}

// openInput is readForRun for an input.
func (a *app) openInput(ctx context.Context, request *intake.Request, file string) (*text.File, error) {
	content, err := a.openFile(ctx, file, intake.InputLimit)
	if err != nil {
		return nil, err
	}
	request.Notes = append(request.Notes, content.Notes(shownName(file))...)
	return content, nil
}

// readNamed gives nil for a flag that was left out.
func (a *app) readNamed(
	ctx context.Context, request *intake.Request, file string, limit config.Limit,
) (*intake.Text, error) {
	if file == "" {
		return nil, nil
	}
	content, err := a.readForRun(ctx, request, file, limit)
	return &intake.Text{Name: file, Content: content}, err
}
