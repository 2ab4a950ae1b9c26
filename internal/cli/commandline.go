package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"

	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
)

// commandLine repeats the run. What came from standard input is named by its copy in the run's folder.
func (o *startOptions) commandLine(folder store.Folder, spec *frozen.Spec) string {
	copyOf := func(flag string) string {
		for _, input := range spec.Inputs {
			if flag == "input" && input.Name == stdinInput {
				return folder.Path(input.File.Path)
			}
		}
		if flag == "plan" {
			return folder.Path(spec.Build.Start.Draft.Path)
		}
		if flag == "brief" {
			return folder.Path(store.BriefFile)
		}
		return stdinName
	}
	words := strings.Fields(o.cmd.CommandPath())
	args := o.args
	if args == nil {
		args = o.cmd.Flags().Args()
	}
	for len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		words, args = append(words, args[0]), args[1:]
	}
	o.cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			switch {
			case flag.Name == "json", flag.Name == "detach", flag.Name == "dry-run", flag.Name == "panes":
			case value == flag.NoOptDefVal && value != "":
				words = append(words, "--"+flag.Name)
			case flag.NoOptDefVal != "":
				words = append(words, fmt.Sprintf("--%s=%s", flag.Name, value))
			case value == stdinName:
				words = append(words, "--"+flag.Name, copyOf(flag.Name))
			default:
				words = append(words, "--"+flag.Name, value)
			}
		}
	})
	if len(args) > 0 {
		words = slices.Concat(words, []string{"--"}, args)
	}
	return shellquote.Join(words...)
}
