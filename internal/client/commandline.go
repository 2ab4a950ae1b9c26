package client

import (
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
)

const (
	// Stdin is the FILE that means standard input.
	Stdin = "-"
	// StdinInput is the name of an input that came from standard input.
	StdinInput = "stdin"
)

// CommandLine is a request as the synod command takes it. Its flags override the settings,
// and it is recorded as the command that repeats the run.
type CommandLine struct {
	// Command is the program and its subcommand, such as "synod review".
	Command string
	Args    []string
	// Flags has one that is repeated once for each value.
	Flags []Flag
}

// Flag is one flag of a CommandLine. Its name has no dashes in front.
type Flag struct {
	Name, Value string
	// Switch means that it is a boolean, which is true when it is written without a value.
	Switch bool
}

// lookup returns the last value that a flag was given.
func (l CommandLine) lookup(name string) (value string, given bool) {
	for _, flag := range slices.Backward(l.Flags) {
		if flag.Name == name {
			return flag.Value, true
		}
	}
	return "", false
}

func (l CommandLine) has(name string) bool {
	_, given := l.lookup(name)
	return given
}

// Repeat is the shell command that repeats the run.
// What came from standard input is named by its copy in the run's folder.
func (l CommandLine) Repeat(folder store.Folder, spec *frozen.Spec) string {
	words := strings.Fields(l.Command)
	args := l.Args
	for len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		words = append(words, args[0])
		args = args[1:]
	}
	for _, flag := range l.Flags {
		name := "--" + flag.Name
		switch {
		case flag.Switch && flag.Value == "true":
			words = append(words, name)
		case flag.Switch:
			words = append(words, name+"="+flag.Value)
		case name == string(run.FlagAfter): // `last` will mean another run by then
			words = append(words, name, spec.Build.After)
		case flag.Value == Stdin:
			words = append(words, name, copyOfStdin(flag.Name, folder, spec))
		default:
			words = append(words, name, flag.Value)
		}
	}
	if len(args) > 1 && args[0] == "--" { // a command to debug follows
		args = args[1:]
	}
	if len(args) > 0 { // they would pass for flags
		words = slices.Concat(words, []string{"--"}, args)
	}
	return shellquote.Join(words...)
}

// copyOfStdin is the file in which the run keeps what a flag has read from standard input, if it keeps one.
func copyOfStdin(flag string, folder store.Folder, spec *frozen.Spec) string {
	switch flag {
	case "input":
		for _, input := range spec.Inputs {
			if input.Name == StdinInput {
				return folder.Path(input.File.Path)
			}
		}
	case "plan":
		return folder.Path(spec.Build.Start.Draft.Path)
	case "brief":
		return folder.Path(store.BriefFile)
	}
	return Stdin
}
