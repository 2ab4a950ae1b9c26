package client

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/workspace"
)

// Options are what a program can ask of a run. Each stands for a flag of the commands, and an empty one is left out.
type Options struct {
	Type, Brief, Base, Task string
	// After is the run for whose result a ship waits.
	After string
	// Paths are globs, from the working directory.
	Paths                     []string
	Workers, Checks, Criteria []string
	BudgetUSD                 float64
	TestsBy                   string
	// Caller is the provider of the calling agent, if that takes seats in the run.
	Caller       string
	Unattended   bool
	RequireProof bool
	Prove        bool
	// Subject says which change a review is about, if that is not the whole branch.
	intake.Subject
	// ForgeItems names a pull request to review, on which Post publishes the review, and an issue that is the brief.
	ForgeItems
	Post bool
	// DryRun means that the request is only to be previewed, so nothing may be fetched for it.
	DryRun bool
}

// Request turns options into the request that the same flags would make.
func (c Client) Request(ctx context.Context, o Options) (intake.Request, error) {
	source, err := c.Source(ctx)
	if err != nil {
		return intake.Request{}, err
	}
	if o.Pull != 0 && o.Type != run.TypeReview {
		return intake.Request{}, fault.Usage("only a review is about a pull request").Next("use the type review")
	}
	request := o.request()
	issue, err := c.ConsultForge(ctx, source, &request, o.ForgeItems)
	if err != nil {
		return request, err
	}
	request.Brief += "\n\n" + issue
	line := o.commandLine()
	request, err = c.Configure(source, request, line)
	if err != nil {
		return request, err
	}
	return c.Complete(request, line)
}

// request has the options that are no settings.
func (o Options) request() intake.Request {
	request := intake.Request{
		Type: o.Type, Brief: o.Brief, Base: o.Base, Task: o.Task, Paths: withoutEmpty(o.Paths), Caller: o.Caller,
		Subject: o.Subject, Prove: o.Prove, Post: o.Post, DryRun: o.DryRun,
	}
	request.Checks = withoutEmpty(o.Checks)
	request.Criteria = withoutEmpty(o.Criteria)
	request.Unattended = o.Unattended
	request.After = o.After
	return request
}

func withoutEmpty(values []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" })
}

func (o Options) commandLine() CommandLine {
	line := CommandLine{Command: "synod run", Args: []string{o.Type}}
	// A type's own command will do if its argument is the brief, and some flags only `synod review` has.
	row := run.TypeOf(o.Type)
	ownFlags := o.Type == run.TypeReview && (o.Pull != 0 || o.Subject != intake.Subject{})
	if row.HasCommand && row.NeedsBrief || ownFlags {
		line = CommandLine{Command: "synod " + o.Type}
	}
	if o.Brief != "" {
		line.Args = append(line.Args, o.Brief)
	}
	line.Flags = o.flags()
	return line
}

func (o Options) flags() []Flag {
	var flags []Flag
	add := func(name string, values ...string) {
		for _, value := range withoutEmpty(values) {
			flags = append(flags, Flag{Name: name, Value: value})
		}
	}
	addNumber := func(name string, value float64) {
		if value != 0 {
			add(name, strconv.FormatFloat(value, 'f', -1, 64))
		}
	}
	addSwitch := func(name string, on bool) {
		if on {
			flags = append(flags, Flag{Name: name, Value: "true", Switch: true})
		}
	}
	add("base", o.Base)
	add("after", o.After)
	add("commit", o.Commit)
	add("range", o.Range)
	addSwitch("staged", o.Staged)
	add("since", o.Since)
	addNumber("pr", float64(o.Pull))
	addSwitch("post", o.Post)
	addNumber("issue", float64(o.Issue))
	add("path", o.Paths...)
	add("workers", strings.Join(o.Workers, ","))
	add("tests-by", o.TestsBy)
	add("check", o.Checks...)
	add("criterion", o.Criteria...)
	add("task", o.Task)
	add("host", o.Caller)
	addNumber("budget-usd", o.BudgetUSD)
	addSwitch("prove", o.Prove)
	addSwitch("require-proof", o.RequireProof)
	addSwitch("unattended", o.Unattended)
	return flags
}

// Configure gives a request its repository, its settings as the line's flags override them, and its server.
func (c Client) Configure(source workspace.Source, request intake.Request, line CommandLine) (intake.Request, error) {
	home, cfg, err := c.Settings(cmp.Or(request.Project, config.Project{Root: source.Root}))
	if err != nil {
		return request, err
	}
	for _, setting := range cfg.AllSettings() {
		value, given := line.lookup(setting.Flag)
		if !given {
			continue
		}
		if err := setting.Set(value); err != nil {
			return request, fault.Usage("--%s: %w", setting.Flag, err).Next("see `%s --help`", line.Command)
		}
	}
	var server daemonctl.Server
	if request.Pool.Name != "" {
		server, err = daemonctl.Pooled(home, request.Pool.Name)
	} else {
		server, err = daemonctl.Configured(home, cfg)
	}
	request.Source = source
	request.Shell = c.Shell
	request.Home = home
	request.Config = cfg
	request.Server = server.Name
	return request, err
}

// Complete is the last step before a configured request is started. It reads the paths from the working directory,
// and records what the user has asked for in so many words.
func (c Client) Complete(request intake.Request, line CommandLine) (_ intake.Request, err error) {
	request.Brief = strings.TrimSpace(request.Brief)
	request.Command = line.Repeat
	request.OwnBudget.USD = line.has("budget-usd")
	request.OwnBudget.Tokens = line.has("budget-tokens")
	request.LeadGiven = line.has("lead")
	request.TestsByGiven = line.has("tests-by") && request.Config.TestsBy != config.Off
	request.Paths, err = c.fromRoot(request.Source.Root, request.Paths)
	return request, err
}

// fromRoot makes globs relative to the repository's root. Like git's paths, they are given from the working directory.
func (c Client) fromRoot(root string, globs []string) ([]string, error) {
	dir, err := c.workingDir()
	if err != nil {
		return nil, err
	}
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	var rooted []string
	for _, glob := range globs {
		path := glob
		if !filepath.IsAbs(glob) {
			path = filepath.Join(dir, glob)
		}
		if !workspace.Within(root, path) {
			return nil, fault.Usage("--path %s is outside the repository", glob).Next("give a path under %s", root)
		}
		rel, _ := filepath.Rel(root, path) // it is within
		rooted = append(rooted, rel)
	}
	return rooted, nil
}
