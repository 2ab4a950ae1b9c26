package cli

import (
	_ "embed"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// examples has one command line a line. Each is shown in the help of its command, and a test parses them all.
//
//go:embed examples.txt
var examples string

// addExamplesAndCompletion gives each command its examples, and the completion of its RUN.
func (a *app) addExamplesAndCompletion(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		var own []string
		for line := range strings.SplitSeq(examples, "\n") {
			if strings.Contains(line+" ", cmd.CommandPath()+" ") {
				own = append(own, "  "+line)
			}
		}
		cmd.Example = strings.Join(own, "\n")
		if strings.Contains(cmd.Use, "RUN") {
			cmd.ValidArgsFunction = a.completeRun
		}
		a.addExamplesAndCompletion(cmd)
	}
}

func (a *app) completeRun(
	_ *cobra.Command, args []string, typed string,
) (found []cobra.Completion, _ cobra.ShellCompDirective) {
	const most = 50
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	begun := func(name string) bool { return strings.HasPrefix(name, typed) }
	if begun(store.LastRun) {
		found = append(found, cobra.CompletionWithDesc(store.LastRun, "the latest run"))
	}
	entries, _ := a.Entries() // after an error there is less to offer
	for _, r := range entries {
		if begun(r.ID) && len(found) < most {
			found = append(found, cobra.CompletionWithDesc(r.ID, r.Type+", "+text.Line(r.Headline)))
		}
	}
	return found, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
