package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/preview"
	"github.com/synod/synod/internal/text"
)

// preview is --dry-run.
func (a *app) preview(ctx context.Context, request intake.Request) error {
	p, err := preview.Of(ctx, request)
	if err != nil {
		return err
	}
	if !a.wizard {
		if err := p.SavePrompts(); err != nil {
			return err
		}
	}
	if a.json {
		return printJSON(a, p)
	}
	return a.printTable(previewRows(p))
}

func previewRows(p *preview.Preview) [][]string {
	rows := changeRows(p.Change)
	row := func(label, format string, args ...any) {
		rows = append(rows, []string{label, fmt.Sprintf(format, args...)})
	}
	for _, seat := range p.Seats {
		billing := ""
		if seat.Billing != "" {
			billing = fmt.Sprint(", paid by ", seat.Billing)
		}
		after := ""
		if seat.After != "" {
			after = ", after " + seat.After
		}
		row(string(seat.Role), "%s: %s%s%s", seat.Name, seat.Written(), billing, after)
	}
	row("branches", "%s", cmp.Or(strings.Join(p.Branches, ", "), "none"))
	calls := fmt.Sprint("at most ", p.Calls.Most)
	if p.Calls.Proofs > 0 {
		calls += fmt.Sprintf(", of which %d are for proofs", p.Calls.Proofs)
	}
	if p.Calls.PerStage > 0 {
		calls += fmt.Sprintf(", and %d for each stage", p.Calls.PerStage)
	}
	row("calls", "%s; one that fails is tried up to %s", calls, text.Count(p.Calls.Tries, "time"))
	for _, prompt := range p.Prompts {
		row("prompt", "%s, %s: %d bytes, about %d tokens %s",
			prompt.Worker, prompt.Label(), prompt.Bytes, prompt.EstimatedTokens, prompt.File)
	}
	for _, note := range p.Notes {
		row("note", "%s", note)
	}
	row("command", "%s", p.Command)
	return rows
}

// changeRows name the base and the files. Only --json lists all those of a large change.
func changeRows(change *preview.Change) [][]string {
	const most = 50
	if change == nil {
		return nil
	}
	rows := [][]string{{"base", fmt.Sprintf("%s, at %.10s", change.BaseName, change.Base)}}
	if change.Since != "" {
		changed := text.Count(len(change.Files), "file")
		rows = append(rows, []string{"since", fmt.Sprintf("run %s: %s changed after it", change.Since, changed)})
	}
	var files [][]string
	for _, file := range change.Files {
		name := file.Path
		if file.OldPath != "" {
			name = file.OldPath + " → " + name
		}
		files = append(files, []string{"file", fmt.Sprintf("%s, +%d −%d", text.Line(name), file.Added, file.Deleted)})
	}
	for _, omitted := range change.LeftOut {
		files = append(files, []string{"left out", fmt.Sprintf("%s (%s)", text.Line(omitted.Path), omitted.Reason)})
	}
	if more := len(files) - most; more > 0 {
		files = append(files[:most], []string{"", fmt.Sprintf("and %d more, which --json lists", more)})
	}
	return append(rows, files...)
}
