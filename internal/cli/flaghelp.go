package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/synod/synod/internal/run"
)

// flagGroup is a heading in a command's help, with its flags in the order in which they are shown.
type flagGroup struct {
	title string
	flags []string
}

var flagGroups = []flagGroup{
	{"What it is about", []string{
		"base", "commit", "range", "staged", "since", "pr", "at", "path", "include-generated", "good",
		"after", "plan", "stage", "stages", "adopt", "access", "from-pr", "sync",
	}},
	{"What the agents are told", []string{"brief", "issue", "input", "lens", "rules", "task", "directive", "related"}},
	{"What must hold", []string{
		"fail-on", "strict", "check", "criterion", "prove", "max-proofs", "repro", "require-proof", "tests-by",
	}},
	{"Who does it", []string{
		"workers", "executor", "auditor", "lead", "critic", "report-writer", "grouping", "host",
	}},
	{"Limits", []string{
		"budget-usd", "budget-tokens", "rounds", "max-attempts", "max-turns", "idle-turns", "drift-every", "parallel",
		"timeout", "audit-timeout", "opinion-timeout", "deadline", "on-limit",
	}},
	{"How it runs", []string{
		"dry-run", "detach", "json", "post", "handoff", "unattended", "no-auto-continue", "ci", "panes",
		"follow", "push", "max-revisions", "poll", "pool", "pool-remote", "pool-timeout", "help",
	}},
}

// groupedFrom is how many flags a command must show before headings help.
const groupedFrom = 12

// groupFlagsInHelp has cobra's own help text list a command's flags under headings.
func groupFlagsInHelp(root *cobra.Command) {
	cobra.AddTemplateFunc("groupedFlags", groupedFlags)
	const ungrouped = "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}"
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), ungrouped, "{{groupedFlags .LocalFlags}}", 1))
}

func groupedFlags(all *pflag.FlagSet) string {
	var shown []*pflag.Flag
	all.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			shown = append(shown, flag)
		}
	})
	if len(shown) < groupedFrom {
		return flagSection("Flags", shown)
	}
	var sections []string
	for _, group := range flagGroups {
		var members []*pflag.Flag
		for _, name := range group.flags {
			i := slices.IndexFunc(shown, func(flag *pflag.Flag) bool { return flag.Name == name })
			if i >= 0 {
				members = append(members, shown[i])
				shown = slices.Delete(shown, i, i+1)
			}
		}
		sections = append(sections, flagSection(group.title, members))
	}
	sections = append(sections, flagSection("Other flags", shown))
	sections = slices.DeleteFunc(sections, func(section string) bool { return section == "" })
	return strings.Join(sections, "\n\n")
}

func flagSection(title string, flags []*pflag.Flag) string {
	if len(flags) == 0 {
		return ""
	}
	set := pflag.NewFlagSet(title, pflag.ContinueOnError)
	set.SortFlags = false
	for _, flag := range flags {
		set.AddFlag(flag)
	}
	return title + ":\n" + strings.TrimRight(set.FlagUsages(), "\n ")
}

// hideIdleFlags leaves out of a command's help the flags that do nothing for its run type. It still accepts them.
func hideIdleFlags(cmd *cobra.Command, runType run.Type) {
	analyses := !runType.Builds() || runType.Plans
	revises := runType.Name == run.TypeRevise || runType.Follows
	hasStages := runType.Plans || runType.Workflow == run.WorkflowImplement || revises
	handsOff := runType.Name == run.TypeHandoff || revises
	takesBrief := runType.Name != run.TypeHandoff
	for name, useful := range map[string]bool{
		"at":            runType.TakesFlag(run.FlagAt),
		"path":          runType.TakesFlag(run.FlagPath),
		"host":          runType.TakesFlag(run.FlagHost),
		"prove":         runType.TakesFlag(run.FlagProve),
		"max-proofs":    runType.TakesFlag(run.FlagProve),
		"repro":         runType.TakesFlag(run.FlagRepro),
		"lead":          runType.HasRole(run.Lead),
		"critic":        runType.HasRole(run.Critic),
		"report-writer": runType.HasRole(run.ReportWriter),
		"executor":      runType.HasRole(run.Executor),
		"require-proof": runType.HasRole(run.Executor),
		"tests-by":      runType.HasRole(run.TestWriter),
		"fail-on":       !runType.Builds(),
		"strict":        !runType.Builds(),
		"rounds":        analyses,
		"grouping":      analyses,
		"lens":          analyses,
		"max-attempts":  hasStages,
		"parallel":      hasStages && !runType.ForWorkingTree && !revises,
		"brief":         takesBrief,
		"issue":         takesBrief,
		"ci":            !handsOff,
		"pool":          !handsOff,
		"pool-remote":   !handsOff,
		"pool-timeout":  !handsOff,
	} {
		if flag := cmd.Flags().Lookup(name); flag != nil && !useful {
			flag.Hidden = true
		}
	}
}

// commandTypes has the run type of each command that starts runs of only one.
var commandTypes = map[string]string{
	"review": run.TypeReview, "debug": run.TypeErrorAnalysis, "eval": run.TypeReview, "ship": run.TypeShip,
	"supervise": run.TypeSupervise, "fix": run.TypeFix, "handoff": run.TypeHandoff, "check": run.TypeCheck,
	"revise": run.TypeRevise, "follow": run.TypeFollow,
}
