package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// liveType is the task type of the live check, which the sample repository holds as its own.
//
//go:embed livetype
var liveType embed.FS

const (
	liveTypeName = "doctor"
	sampleFile   = "sample.txt"
	liveTimeout  = 3 * time.Minute
	livePatience = 30 * time.Second
	// These are the sections that the task type asks for.
	commitSection = "commit"
	quoteSection  = "quote"
)

var liveFixes = map[run.ErrorCode]string{
	run.CodeLogin:        "log it in, or correct its key",
	run.CodeUsageLimit:   "check its quota or credit, and try again later",
	run.CodeServer:       "check the network and the provider's status page, and try again later",
	run.CodeUnknownModel: "name a model that it has",
}

// Live is an ordinary run on a sample repository, in which each seat makes one small call.
// No prompt has the two random words, so only an agent whose tools work can return them.
type Live struct {
	Request              intake.Request
	fileWord, commitWord string
}

// LiveSeats lists the seats that read code: the workers, or else the default roster, and the critic.
func LiveSeats(ctx context.Context, machine intake.Machine) ([]string, error) {
	seats := machine.Workers(ctx)
	if len(seats) == 0 {
		return nil, fault.Usage("there is no seat to call").Next("fix one of the providers, or name a seat with --workers")
	}
	if critic := machine.Config.Critic; critic != "" && critic != config.Off {
		return text.Union(seats, []string{critic}), nil
	}
	return seats, nil
}

// PrepareLive makes the sample, and turns the user's settings into a request that gets one answer from each seat.
func PrepareLive(ctx context.Context, settings intake.Request, machine intake.Machine, seats []string) (Live, error) {
	live := Live{Request: settings, fileWord: rand.Text(), commitWord: rand.Text()}
	source, err := live.makeSample(ctx, settings.Home.Path("doctor", "sample"))
	if err != nil {
		return Live{}, fmt.Errorf("make a sample repository: %w", err)
	}
	r := &live.Request
	r.Source = source
	r.Type = liveTypeName
	r.Isolated = true
	r.Command = func(store.Folder, *frozen.Spec) string { return "synod doctor --live" }
	cfg := &r.Config
	cfg.Workers = seats
	cfg.ReportWriter = config.Off
	cfg.Critic = config.Off
	cfg.Attempts.Value = 1
	cfg.Rounds.Value = 0
	cfg.Patience.Duration = min(cfg.Patience.Duration, livePatience)
	cfg.OnLimit.Value = run.LimitSkip
	cfg.Grouping.Value = run.GroupLocally
	cfg.Limits.Worker.Timeout.Duration = liveTimeout
	cfg.Workspace = config.Workspace{}
	cfg.Providers = withAbsoluteCommands(machine)
	return live, nil
}

// withAbsoluteCommands keeps a provider that is a file of the user's project usable from the sample.
func withAbsoluteCommands(machine intake.Machine) map[string]config.Provider {
	providers := maps.Clone(machine.Config.Providers)
	for name, own := range providers {
		installed, err := machine.Installation(name)
		if err == nil && len(own.Command) > 0 && machine.AdapterName(name) == provider.Command {
			own.Command = installed.Command
			providers[name] = own
		}
	}
	return providers
}

// makeSample adds a commit to the sample repository. That is kept, since synod's checkouts borrow its objects.
func (l Live) makeSample(ctx context.Context, dir string) (workspace.Source, error) {
	typeDir := filepath.Join(dir, config.ProjectPath("types", liveTypeName))
	if err := os.RemoveAll(typeDir); err != nil {
		return workspace.Source{}, err
	}
	files, _ := fs.Sub(liveType, "livetype") // the name is valid
	if err := os.CopyFS(typeDir, files); err != nil {
		return workspace.Source{}, err
	}
	line := "The word in this file is " + l.fileWord + ".\n"
	if err := store.Write(filepath.Join(dir, sampleFile), []byte(line)); err != nil {
		return workspace.Source{}, err
	}
	repo := git.In(dir).Isolated().Anonymous()
	for _, args := range [][]string{
		{"init", "--quiet", "--initial-branch=main"},
		{"add", "--all"},
		{"commit", "--quiet", "--message", "The word in this commit is " + l.commitWord},
	} {
		if err := repo.Run(ctx, args...); err != nil {
			return workspace.Source{}, err
		}
	}
	return workspace.Discover(ctx, dir)
}

// Findings says of each seat what the run has shown.
func (l Live) Findings(rec *record.Record) []Finding {
	var findings []Finding
	for _, seat := range rec.Seats.In(run.Worker) {
		f := l.finding(rec, seat)
		f.Part = seat.Name + " (live)"
		findings = append(findings, f)
	}
	return findings
}

func (l Live) finding(final *record.Record, seat run.Seat) Finding {
	var call record.Dispatch
	for _, d := range final.Dispatches {
		if d.Worker == seat.Name {
			call = d
		}
	}
	logs := fmt.Sprintf("see what it did with `synod logs %s --seat %s`", final.ID, seat.Name)
	quoted, usedGit := l.returned(final, seat)
	switch {
	case call.Worker == "":
		return Finding{Health: Broken, Detail: "it was never called", Fix: "see `synod status " + final.ID + "`"}
	case call.Error != nil:
		detail := fmt.Sprintf("it gave no answer (%s): %s", call.Error.Code, text.Line(call.Error.Message))
		return Finding{Health: Broken, Detail: detail, Fix: cmp.Or(liveFixes[call.Error.Code], logs)}
	case !quoted:
		return Finding{Health: Broken, Detail: "it returned no quote from the file" + toolTrouble(call), Fix: logs}
	case !usedGit && call.Commands == run.CommandsNone:
		const detail = "it read a file and returned a quote, but has no git, since there is no sandbox for its commands"
		return Finding{Health: Warning, Detail: detail, Fix: "fix the sandbox"}
	case !usedGit:
		return Finding{Health: Broken, Detail: "it read a file, but returned nothing from git" + toolTrouble(call), Fix: logs}
	}
	took := call.EndedAt.Sub(call.StartedAt).Round(time.Second)
	return Finding{Health: Healthy, Detail: fmt.Sprintf("it read a file, used git and returned a quote in %s", took)}
}

// returned reports which of the two words a seat has given back.
func (l Live) returned(final *record.Record, seat run.Seat) (quoted, usedGit bool) {
	hasFileWord := func(e run.Evidence) bool { return strings.Contains(e.Quote, l.fileWord) }
	for _, section := range final.Sections {
		if section.Worker != seat.Name {
			continue
		}
		switch section.Name {
		case quoteSection:
			quoted = slices.ContainsFunc(run.Checked(section.Evidence), hasFileWord)
		case commitSection:
			usedGit = strings.Contains(section.Text, l.commitWord)
		}
	}
	return quoted, usedGit
}

func toolTrouble(call record.Dispatch) string {
	if call.Tools == nil || call.ToolProblem == "" {
		return ""
	}
	return fmt.Sprintf("; of %d tool calls, %d were denied and %d failed: %s",
		call.Tools.Calls, call.Tools.Denied, call.Tools.Failed, call.ToolProblem)
}
