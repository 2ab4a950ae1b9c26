package workspace

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// LogEntry is a commit with its message.
type LogEntry struct{ Commit, Message string }

// Log lists the latest commits that head has and base lacks, the latest first, and counts all of them.
// It leaves out merges, whose messages say nothing about the work.
func (s Source) Log(ctx context.Context, base, head string, most int) (entries []LogEntry, total int, err error) {
	revList := func(flags ...string) (string, error) {
		args := append([]string{"rev-list", "--no-merges"}, flags...)
		return s.git.Line(ctx, append(args, head, "^"+base, "--")...)
	}
	count, err := revList("--count")
	if err != nil {
		return nil, 0, err
	}
	total, err = strconv.Atoi(count)
	if err != nil {
		return nil, 0, err
	}
	out, err := revList(fmt.Sprint("--max-count=", most), "--topo-order", "--no-commit-header", "--encoding=UTF-8",
		"--format=%x00%H%n%B")
	for _, entry := range strings.Split(out, "\x00")[1:] {
		commit, message, _ := strings.Cut(entry, "\n")
		entries = append(entries, LogEntry{Commit: commit, Message: message})
	}
	return entries, total, err
}

// Commits lists all that head has and base lacks.
func (s Source) Commits(ctx context.Context, base, head string) ([]string, error) {
	out, err := s.git.Line(ctx, "rev-list", head, "^"+base, "--")
	return strings.Fields(out), err
}

// BranchNamed returns the branch that a revision names, or nothing if it is a tag, an id or an expression.
func (s Source) BranchNamed(ctx context.Context, revision string) string {
	ref, _ := s.git.Line(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", revision)
	for _, prefix := range []string{"refs/heads/", "refs/remotes/"} {
		if branch, found := strings.CutPrefix(ref, prefix); found {
			return branch
		}
	}
	return ""
}
