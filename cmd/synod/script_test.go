package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
)

type scriptCommand = func(ts *testscript.TestScript, negated bool, args []string)

func scriptCommands() map[string]scriptCommand {
	return map[string]scriptCommand{
		"exits": exits, "json": jsonIs, "capture": capture, "until": until, "calls": callsAre, "agents": setAgents,
		"gone": gone, "killdaemon": killDaemon, "fingerprint": fingerprint, "resave": resave, "freeport": freePort,
		"model": serveModel, "forge": serveForge, "replay": replay, "workflow": onWorkflow,
	}
}

func worldOf(ts *testscript.TestScript) world { return world(ts.Getenv("WORK")) }

// exits CODE PROGRAM ARG... runs a program that must end with exactly that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func lookUp(ts *testscript.TestScript, file, path string) gjson.Result {
	document := ts.ReadFile(file)
	if !gjson.Valid(document) {
		ts.Fatalf("%s is not one JSON document", file)
	}
	return gjson.Get(document, path)
}

// json [FILE] PATH VALUE checks a value of the last stdout, or of a file. PATH is in gjson's syntax.
func jsonIs(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) == 2 {
		args = append([]string{"stdout"}, args...)
	}
	found := lookUp(ts, args[0], args[1])
	got := found.Get("@ugly").Raw
	if found.Type == gjson.String {
		got = found.Str
	}
	if !found.Exists() || (got == args[2]) == negated {
		ts.Fatalf("%s is %s, compared with %s", args[1], got, args[2])
	}
}

// capture NAME PATH puts a value of the last stdout into a variable.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	found := lookUp(ts, "stdout", args[1])
	if !found.Exists() {
		ts.Fatalf("there is no %s", args[1])
	}
	ts.Setenv(args[0], found.String())
}

// until COMMAND waits for a shell command to succeed.
func until(ts *testscript.TestScript, _ bool, args []string) {
	if !testkit.Await(func() bool { return ts.Exec("sh", "-c", "{ "+args[0]+"; } >/dev/null 2>&1") == nil }) {
		ts.Fatalf("never succeeded: %s", args[0])
	}
}

// calls KEY... checks that exactly these calls were started since it was last used, and that all have ended.
func callsAre(ts *testscript.TestScript, _ bool, want []string) {
	w := worldOf(ts)
	got, _ := w.calls()
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		ts.Fatalf("the calls were %v", got)
	}
	if living := w.livingAgents(); len(living) > 0 {
		ts.Fatalf("agents are still alive: %v", living)
	}
	ts.Check(store.Remove(w.path("calls")))
}

// agents LINE... replaces the agents' script, and forgets the calls so far.
func setAgents(ts *testscript.TestScript, _ bool, lines []string) {
	w := worldOf(ts)
	ts.Check(errors.Join(store.Write(w.path("agents"), []byte(strings.Join(lines, "\n"))), store.Remove(w.path("calls"))))
}

// gone FILE checks that the process whose pid is in the file has ended.
func gone(ts *testscript.TestScript, _ bool, args []string) {
	pid := must(strconv.Atoi(strings.TrimSpace(ts.ReadFile(args[0]))))
	if isAlive(pid) {
		ts.Fatalf("process %d is alive", pid)
	}
}

func killDaemon(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(worldOf(ts).killDaemon(config.TemporalEmbedded))
}

// fingerprint FILE lists the mode and digest of every file of the repository, git's object store aside.
func fingerprint(ts *testscript.TestScript, _ bool, args []string) {
	var listing strings.Builder
	ts.Check(filepath.Walk(ts.MkAbs("."), func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() || strings.Contains(path, "/.git/objects/") {
			return err
		}
		fmt.Fprintln(&listing, path, info.Mode(), info.ModTime(), run.Digest([]byte(ts.ReadFile(path))))
		return nil
	}))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(listing.String()), 0o600))
}

// resave FILE HOW... rewrites a file as some editors would: crlf, chomp, bom or utf16.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	content := ts.ReadFile(args[0])
	for _, how := range args[1:] {
		switch how {
		case "crlf":
			content = strings.ReplaceAll(content, "\n", "\r\n")
		case "chomp":
			content = strings.TrimRight(content, "\r\n")
		case "bom":
			content = "\ufeff" + content
		case "utf16":
			var encoded []byte
			for _, unit := range utf16.Encode([]rune(content)) {
				encoded = append(encoded, byte(unit), byte(unit>>8))
			}
			content = string(encoded)
		}
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(content), 0o600))
}

// freeport NAME puts a loopback port on which nothing listens into a variable.
func freePort(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], testkit.FreePort(ts))
}
