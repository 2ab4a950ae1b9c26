package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/reproduce"
	"github.com/synod/synod/internal/run"
)

func newDebugCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "debug [BRIEF] [-- COMMAND...]",
		Short: "Find the root cause of a failure, from a failing command or a trace on standard input",
		Args:  checkDebugArgs,
	}
	good := cmd.Flags().String("good", "", "first bisect with COMMAND, from a `REF` on which it passes")
	o := a.startFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.debug(cmd.Context(), o, args, *good) }
	return cmd
}

// atDash divides the arguments into those before -- and those after it.
func atDash(cmd *cobra.Command, args []string) (before, after []string) {
	dash := cmd.ArgsLenAtDash()
	if dash < 0 {
		return args, nil
	}
	return args[:dash], args[dash:]
}

func checkDebugArgs(cmd *cobra.Command, args []string) error {
	if before, _ := atDash(cmd, args); len(before) > 1 {
		return fmt.Errorf("there are %d arguments: a brief goes in quotes, and a command after --", len(before))
	}
	return nil
}

func (a *app) debug(ctx context.Context, o *startOptions, args []string, good string) error {
	brief, words := atDash(o.cmd, args)
	if len(args) == 1 && len(words) == 1 && good == "" && a.isBrief(ctx, words[0]) {
		brief, words = words, nil
	}
	stdinNamed := slices.ContainsFunc(slices.Concat(o.inputFiles, []string{o.briefFile, o.rulesFile}), isStdin)
	switch {
	case o.cmd.Flags().Changed("good") && good == "":
		return fault.Usage("--good is empty").Next("name a commit on which the command passes")
	case len(words) == 0 && good != "":
		return fault.Usage("--good needs a command with which to test the commits").
			Next("add it at the end, as in `synod debug --good %s -- go test ./...`", good)
	case len(words) == 0:
		o.takesTrace = !a.InputIsTerminal() && !stdinNamed
		return a.start(ctx, o, run.TypeErrorAnalysis, brief)
	case strings.TrimSpace(words[0]) == "":
		return fault.Usage("the command after -- is empty").Next("write the command that fails")
	}
	if slices.Equal(brief, []string{stdinName}) && o.briefFile == "" { // the repeated command could not say it that way
		brief, stdinNamed = nil, true
		if err := o.cmd.Flags().Set("brief", stdinName); err != nil {
			return err
		}
	}
	dir, err := os.Getwd()
	if err != nil {
		return fault.Usage("the working directory is gone: %w", err).Next("change to the project's folder")
	}
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	failing := &intake.Failing{Command: reproduce.Command{Words: words, Dir: dir}, Good: good, Say: a.Say}
	if !stdinNamed && a.stdinIsRedirected() {
		a.Say("Standard input goes to the command. To give it to the agents instead, add `--input -`.")
		failing.Stdin = a.In
	}
	o.request.Failing = failing
	o.args = slices.Concat(brief, []string{"--"}, words)
	return a.start(ctx, o, run.TypeErrorAnalysis, brief)
}

// isBrief reports whether the only argument, which follows --, cannot be meant as a command: it starts with a dash,
// or it is a sentence whose first word the shell does not know.
func (a *app) isBrief(ctx context.Context, arg string) bool {
	if strings.HasPrefix(arg, "-") {
		return true
	}
	if !readsAsSentence(arg) {
		return false
	}
	first := strings.Fields(arg)[0]
	lookup := exec.CommandContext(ctx, "/bin/sh", "-c", `command -v "$1"`, "sh", first)
	lookup.Env = a.Shell
	if lookup.Run() == nil {
		return false
	}
	a.Say("There is no program %q, so the words after -- are taken as the brief.", first)
	return true
}

// readsAsSentence is true of three or more words with no option, path, variable or operator among them.
func readsAsSentence(s string) bool {
	const minWords = 3
	words := strings.Fields(s)
	likeCode := func(word string) bool { return strings.HasPrefix(word, "-") || strings.ContainsAny(word, "/=$|&<>;") }
	return len(words) >= minWords && !slices.ContainsFunc(words, likeCode) && !strings.ContainsAny(words[0], `({!"'`)
}

// stdinIsRedirected is false for a terminal and for /dev/null.
func (a *app) stdinIsRedirected() bool {
	file, isFile := a.In.(*os.File)
	if !isFile {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}

func isStdin(file string) bool { return file == stdinName || file == "/dev/stdin" }

// takeTrace makes standard input an --input, unless there is nothing on it.
func (a *app) takeTrace(ctx context.Context, o *startOptions, request *intake.Request) error {
	trace, err := a.openInput(ctx, request, stdinName)
	if err != nil || trace.Blank {
		return err
	}
	request.Inputs = append(request.Inputs, intake.Input{Name: client.StdinInput, Content: trace})
	return o.cmd.Flags().Set("input", stdinName) // for the command that repeats the run
}
