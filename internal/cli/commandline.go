package cli

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/synod/synod/internal/client"
)

// displayFlags say how a command shows a run, so the command that repeats the run leaves them out.
var displayFlags = []string{"json", "detach", "dry-run", "panes"}

// commandLine is what cmd was given. args replace its own arguments, unless they are nil.
func commandLine(cmd *cobra.Command, args []string) client.CommandLine {
	if args == nil {
		args = cmd.Flags().Args()
	}
	line := client.CommandLine{Command: cmd.CommandPath(), Args: args}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if slices.Contains(displayFlags, flag.Name) {
			return
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			line.Flags = append(line.Flags, client.Flag{Name: flag.Name, Value: value, Switch: flag.NoOptDefVal != ""})
		}
	})
	return line
}
