package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/workspace"
)

// stdinInput is the name of an input that came from standard input.
const stdinInput = "stdin"

// startOptions are the flags of the commands that start a run.
type startOptions struct {
	cmd     *cobra.Command
	request intake.Request
	// args replace the command's own when the run is repeated.
	args []string

	briefFile, rulesFile, planFile string
	inputFiles                     []string
	pr, issue                      int
	detach, panes                  bool
	// takesTrace makes whatever is on standard input an input.
	takesTrace bool
}

// addSettingFlags gives a command the flags that override the config.
func addSettingFlags(cmd *cobra.Command) { addFlagsFor(cmd, new(config.Config).Settings()) }

func addFlagsFor(cmd *cobra.Command, settings []config.Setting) {
	for _, setting := range settings {
		switch {
		case setting.Help == "":
		case setting.Value == "":
			cmd.Flags().Bool(setting.Flag, false, setting.Help)
		default:
			cmd.Flags().Var(&flagText{kind: setting.Value}, setting.Flag, setting.Help)
		}
	}
	cmd.Flags().SortFlags = false
}

// flagText is a string flag whose help names what it takes.
type flagText struct{ kind, value string }

func (f *flagText) String() string     { return f.value }
func (f *flagText) Set(s string) error { f.value = s; return nil }
func (f *flagText) Type() string       { return f.kind }

func applySettingFlags(cmd *cobra.Command, cfg *config.Config) error {
	for _, setting := range cfg.AllSettings() {
		if flag := cmd.Flags().Lookup(setting.Flag); flag != nil && flag.Changed {
			if err := setting.Set(flag.Value.String()); err != nil {
				return fault.Usage("--%s: %w", setting.Flag, err).Next("see `%s --help`", cmd.CommandPath())
			}
		}
	}
	return nil
}

func (a *app) startFlags(cmd *cobra.Command) *startOptions {
	return a.addStartFlags(&startOptions{cmd: cmd})
}

func (a *app) addStartFlags(o *startOptions) *startOptions {
	cmd := o.cmd
	flags, r := cmd.Flags(), &o.request
	flags.StringArrayVar(&r.Paths, "path", nil, "look only at files that match `GLOB` (repeatable; also --scope)")
	flags.StringVar(&r.At, "at", "", "look at `REF` instead of the working tree")
	flags.StringVar(&o.briefFile, "brief", "", "read the brief from `FILE` (- is standard input)")
	flags.StringArrayVar(&o.inputFiles, "input", nil, "a `FILE` of evidence that agents can quote (repeatable)")
	flags.StringVar(&r.Task, "task", "", "share a record with the other runs of `KEY`, written [[project:]group:]id")
	flags.StringArrayVar(&r.Directives, "directive", nil, "an instruction, `TEXT`, for this and all later runs of the task (repeatable)")
	flags.StringSliceVar(&r.Related, "related", nil, "give the agents what the task `KEY` has settled (repeatable)")
	addSettingFlags(cmd)
	flags.StringSliceVar(&r.Lenses, "lens", nil, "deal a `LENS` to the next worker, or write SEAT=LENS: security, concurrency, tests, …")
	flags.StringVar(&o.rulesFile, "rules", "", "hold the work to the rules in `FILE` (default .synod/rules.md)")
	flags.BoolVar(&r.Repro, "repro", false, "run each finding's repro command in a sandbox")
	flags.IntVar(&o.issue, "issue", 0, "take the brief from GitHub issue `N`")
	flags.BoolVar(&r.CI, "ci", false, "never wait, and take config, prompts, rules and dismissals from the base")
	flags.BoolVar(&o.detach, "detach", false, "print the run's id and leave it running")
	flags.BoolVar(&r.DryRun, "dry-run", false, "show the seats, branches, calls and prompts, and start nothing")
	flags.BoolVar(&o.panes, "panes", false, panesHelp)
	flags.StringVar(&r.Caller, "host", "", "the `PROVIDER` of the agent that is calling, which then takes the lead's seat and its own")
	flags.StringVar(&r.Pool.Name, "pool", "", "have a worker of the pool `NAME` carry it out")
	flags.StringVar(&r.Remote, "pool-remote", "", "let the pool fetch from the git remote `NAME`, and send it only the rest")
	flags.DurationVar(&r.Pool.Timeout, "pool-timeout", 30*time.Second, "move the run when its host has been silent for this `DURATION`")
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "scope" {
			name = "path"
		}
		return pflag.NormalizedName(name)
	})
	a.jsonFlag(cmd)
	return o
}

func (o *startOptions) changeFlags() {
	o.cmd.Flags().StringVar(&o.request.Base, "base", "", "the change since it left `REF` (default: the default branch)")
	o.cmd.Flags().BoolVar(&o.request.Generated, "include-generated", false, "look at lockfiles and generated files too")
}

func (o *startOptions) criterionFlag() {
	o.cmd.Flags().StringArrayVar(&o.request.Criteria, "criterion", nil,
		"a `TEXT` that a final verification must find true (repeatable)")
}

func (o *startOptions) checkFlag() {
	o.cmd.Flags().StringArrayVar(&o.request.Checks, "check", nil, "a `COMMAND` to run on every commit, beside the configured ones (repeatable)")
}

func (o *startOptions) planFlags() {
	o.cmd.Flags().StringVar(&o.planFile, "plan", "", "start from your own plan in `FILE`, JSON or TOML")
	o.cmd.Flags().BoolVar(&o.request.Unattended, "unattended", false, "approve a plan in advance unless something serious speaks against it, and ask nothing; needs a sandbox")
}

// start runs a task type and follows it. brief is the command's optional argument.
func (a *app) start(ctx context.Context, o *startOptions, taskType string, brief []string) error {
	source, err := a.source(ctx)
	if err != nil {
		return err
	}
	return a.startIn(ctx, source, o, taskType, brief)
}

func (a *app) startIn(ctx context.Context, source workspace.Source, o *startOptions, taskType string, brief []string) error {
	if o.request.DryRun && o.pr != 0 {
		return fault.Usage("--pr fetches into the repository, which --dry-run leaves as it is").Next("check the pull request out, and use --base")
	}
	issue, err := a.consultForge(ctx, source, o)
	if err != nil {
		return err
	}
	project, discard, err := settingsProject(ctx, source, o.request)
	defer discard()
	if err != nil {
		return err
	}
	o.request.Project = project
	request, err := a.request(o.cmd, source, o.request)
	if err != nil {
		return err
	}
	if request.Type = taskType; len(brief) > 0 {
		request.Brief = brief[0]
	}
	if err := a.readFiles(ctx, o, &request); err != nil {
		return err
	}
	request.Brief = strings.TrimSpace(request.Brief + "\n\n" + issue)
	if request.Paths, err = fromRoot(source.Root, request.Paths); err != nil {
		return err
	}
	request.Command = o.commandLine
	request.OwnBudget.USD = o.cmd.Flags().Changed("budget-usd")
	request.OwnBudget.Tokens = o.cmd.Flags().Changed("budget-tokens")
	if request.LeadGiven = o.cmd.Flags().Changed("lead"); request.DryRun {
		return a.preview(ctx, request)
	}
	if _, err := a.tmux(); err != nil && o.panes {
		return err
	}
	r, err := client.Start(ctx, request)
	if err != nil {
		return err
	}
	defer r.Close()
	if a.Introduce(r.Spec); o.panes {
		if err := a.openPanes(ctx, r); err != nil {
			a.Say("%s", err)
		}
	}
	if r.Unserved(ctx) {
		a.Say("No worker of the pool %s is running now.", r.Spec.Pool.Name)
	}
	if !o.detach {
		return a.own(ctx, r)
	}
	if !a.json {
		a.Print("%s", r.ID)
	}
	return a.acknowledge(r, "It runs in the background.")
}

// request completes what the flags asked for with the settings of a repository.
func (a *app) request(cmd *cobra.Command, source workspace.Source, request intake.Request) (_ intake.Request, err error) {
	request.Source, request.Shell = source, a.shell
	if request.Home, request.Config, err = a.settings(cmp.Or(request.Project, config.Project{Root: source.Root})); err != nil {
		return request, err
	}
	if err := applySettingFlags(cmd, &request.Config); err != nil {
		return request, err
	}
	server, err := daemonctl.Configured(request.Home, request.Config)
	if request.Pool.Name != "" {
		server, err = daemonctl.Pooled(request.Home, request.Pool.Name)
	}
	request.Server = server.Name
	return request, err
}

func (a *app) readFiles(ctx context.Context, o *startOptions, request *intake.Request) (err error) {
	if request.Brief == stdinName && o.briefFile == "" {
		o.briefFile, request.Brief = stdinName, ""
	}
	if o.briefFile != "" && request.Brief != "" {
		return fault.Usage("there are two briefs, the argument and --brief").Next("give the file with --input, or the sentence with --directive")
	}
	if o.briefFile != "" {
		if request.Brief, err = a.readForRun(ctx, request, o.briefFile, intake.BriefLimit); err != nil {
			return err
		}
		if strings.TrimSpace(request.Brief) == "" {
			return fault.Usage("the brief in %s is empty", o.briefFile).Next("write it, or leave out --brief")
		}
	}
	if request.Rules, err = a.readNamed(ctx, request, o.rulesFile, config.RulesLimit); err != nil {
		return err
	}
	if request.Plan, err = a.readNamed(ctx, request, o.planFile, config.FileLimit); err != nil {
		return err
	}
	for _, file := range o.inputFiles {
		input := intake.Text{Name: filepath.Base(file)}
		if file == stdinName {
			input.Name = stdinInput
		} else if slices.ContainsFunc(request.Inputs, func(other intake.Text) bool { return other.Name == input.Name }) {
			input.Name = file
		}
		if input.Content, err = a.readForRun(ctx, request, file, intake.InputLimit); err != nil {
			return err
		}
		request.Inputs = append(request.Inputs, input)
	}
	if o.takesTrace {
		return a.takeTrace(ctx, o, request)
	}
	return nil
}

// readForRun reads a FILE. If its encoding was assumed, the run's notes say so.
func (a *app) readForRun(ctx context.Context, request *intake.Request, file string, limit config.Limit) (string, error) {
	decoded, err := a.readFile(ctx, file, limit)
	request.Notes = append(request.Notes, decoded.Notes(shownName(file))...)
	return decoded.Text, err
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

// fromRoot reads globs as git reads paths: from the working directory.
func fromRoot(root string, globs []string) ([]string, error) {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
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
		rel, _ := filepath.Rel(root, path)
		rooted = append(rooted, rel)
	}
	return rooted, err
}
