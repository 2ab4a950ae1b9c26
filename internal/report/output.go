package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// This file shortens a command's output for a reader. Nothing is judged by it.

const (
	maxTellingLines = 8
	maxLineLength   = 240
)

var (
	// chatter is what runners print around a result: progress, rules, the tests that passed, and stack frames.
	chatter = regexp.MustCompile(`^\s*(?:$|=== [A-Z]+ |--- PASS|[-=_~^⎯ ]+$|at .*:\d+|goroutine \d+|/\S+:\d+ \+0x)`)
	trouble = regexp.MustCompile(`(?i)fail|error|panic|assert|expected|received|actual|\bwant\b|not ok|` +
		`_test\.go:\d+: |^E  |^\s*(?:left|right):|[✖✕×●]`)
)

func tellsOfFailure(line string) bool {
	return trouble.MatchString(line) && !strings.Contains(line, " 0 failed")
}

// transcript is a command with all that was kept of its output.
func transcript(r *run.Receipt) string { return "$ " + r.Command + "\n" + r.Output }

// shortTranscript keeps the few lines that say most: those about a failure if there was one, or else the last.
func shortTranscript(r *run.Receipt) string {
	lines := slices.DeleteFunc(strings.Split(text.Safe(r.Output), "\n"), chatter.MatchString)
	if len(lines) > maxTellingLines && r.ExitCode != 0 && slices.ContainsFunc(lines, tellsOfFailure) {
		lines = slices.DeleteFunc(lines, func(line string) bool { return !tellsOfFailure(line) })
		lines = lines[:min(len(lines), maxTellingLines)]
	}
	lines = slices.Concat([]string{"$ " + r.Command}, lines[max(len(lines)-maxTellingLines, 0):])
	for i, line := range lines {
		lines[i] = text.Clip(line, maxLineLength)
	}
	return strings.Join(lines, "\n")
}

// firstLines cuts a text after so many lines, and counts the rest.
func firstLines(s string, most int) string {
	lines := strings.Split(strings.TrimSuffix(s, "\n"), "\n")
	kept := lines[:min(len(lines), most)]
	for i, line := range kept {
		kept[i] = text.Clip(line, maxLineLength)
	}
	shown := strings.Join(kept, "\n")
	if len(lines) > most {
		shown += fmt.Sprintf("\n… and %s", text.Count(len(lines)-most, "more line"))
	}
	return shown
}
