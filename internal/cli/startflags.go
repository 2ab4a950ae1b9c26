package cli

import (
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/intake"
)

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

func (a *app) startFlags(cmd *cobra.Command) *startOptions {
	return a.addStartFlags(&startOptions{cmd: cmd})
}

func (a *app) addStartFlags(o *startOptions) *startOptions {
	cmd := o.cmd
	flags := cmd.Flags()
	r := &o.request
	flags.StringArrayVar(&r.Paths, "path", nil, "look only at files that match `GLOB` (repeatable; also --scope)")
	flags.StringVar(&r.At, "at", "", "look at `REF` instead of the working tree")
	flags.StringVar(&o.briefFile, "brief", "", "read the brief from `FILE` (- is standard input)")
	flags.StringArrayVar(&o.inputFiles, "input", nil, "a `FILE` of evidence that agents can quote (repeatable)")
	flags.StringVar(&r.Task, "task", "", "share a record with the other runs of `KEY`, written [[project:]group:]id")
	flags.StringArrayVar(&r.Directives, "directive", nil,
		"an instruction, `TEXT`, for this and all later runs of the task (repeatable)")
	flags.StringSliceVar(&r.Related, "related", nil, "give the agents what the task `KEY` has settled (repeatable)")
	addSettingFlags(cmd)
	flags.StringSliceVar(&r.Lenses, "lens", nil,
		"give the next worker the focus `LENS`, such as security, concurrency or tests; or write SEAT=LENS")
	flags.StringVar(&o.rulesFile, "rules", "", "check the work against the rules in `FILE` (default .synod/rules.md)")
	flags.BoolVar(&r.Repro, "repro", false, "run each finding's repro command in a sandbox")
	flags.BoolVar(&r.Prove, "prove", false,
		"have a test and a fix written for each of the most severe findings, and run them in a sandbox")
	flags.IntVar(&o.issue, "issue", 0, "take the brief from GitHub or GitLab issue `N`")
	flags.BoolVar(&r.CI, "ci", false, "never wait, and take config, prompts, rules and dismissals from the base")
	flags.BoolVar(&o.detach, "detach", false, "print the run's id and leave it running")
	flags.BoolVar(&r.DryRun, "dry-run", false, "show the seats, branches, calls and prompts, and start nothing")
	flags.BoolVar(&o.panes, "panes", false, panesHelp)
	flags.StringVar(&r.Caller, "host", "",
		"the `PROVIDER` of the agent that is calling, which then answers for the lead and for its own worker seat")
	flags.StringVar(&r.Pool.Name, "pool", "", "run it on a worker of the pool `NAME`")
	flags.StringVar(&r.Remote, "pool-remote", "",
		"let the pool fetch from the git remote `NAME`, and send it only the rest")
	flags.DurationVar(&r.Pool.Timeout, "pool-timeout", 30*time.Second,
		"move the run when its host has been silent for this `DURATION`")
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
	flags := o.cmd.Flags()
	r := &o.request
	flags.StringVar(&r.Base, "base", "", "the change since it left `REF` (default: the default branch)")
	flags.StringVar(&r.Commit, "commit", "", "the change that the one commit `REF` makes")
	flags.StringVar(&r.Range, "range", "", "the change that the commits `A..B` make")
	flags.BoolVar(&r.Staged, "staged", false, "what is staged for the next commit")
	flags.StringVar(&r.Since, "since", "",
		"with the word `last`, give the agents only what changed after the branch's last review")
	flags.BoolVar(&r.Generated, "include-generated", false, "look at lockfiles and generated files too")
}

func (o *startOptions) criterionFlag() {
	o.cmd.Flags().StringArrayVar(&o.request.Criteria, "criterion", nil,
		"a `TEXT` that a final verification must find true (repeatable)")
}

func (o *startOptions) checkFlag() {
	o.cmd.Flags().StringArrayVar(&o.request.Checks, "check", nil,
		"a `COMMAND` to run on every commit, beside the configured ones (repeatable)")
}

func (o *startOptions) planFlags() {
	o.cmd.Flags().StringVar(&o.planFile, "plan", "", "start from your own plan in `FILE`, JSON or TOML")
	o.cmd.Flags().BoolVar(&o.request.Unattended, "unattended", false,
		"ask nothing, and approve a plan that has no serious objection left; needs a sandbox")
}
