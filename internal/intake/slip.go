package intake

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/workspace"
)

// Slip is a review's brief that was probably meant as the value of a flag.
type Slip struct {
	Brief string
	// What says what the brief names, such as "a commit".
	What string
	Flag run.Flag
}

// Meant is the flag with its value, as a user would type it.
func (s Slip) Meant() string { return shellquote.Join(string(s.Flag), s.Brief) }

// String is the warning for a run that goes on with the brief as it is.
func (s Slip) String() string {
	return fmt.Sprintf("The brief is exactly %s, and a brief only tells the agents what you want. "+
		"To choose what is reviewed, use `%s`.", s.What, s.Meant())
}

// FindSlip reports whether a brief is exactly a path, a range or a commit. Paths are read from dir.
func FindSlip(ctx context.Context, source workspace.Source, dir, brief string) (Slip, bool) {
	brief = strings.TrimSpace(brief)
	if brief == "" || strings.Contains(brief, "\n") {
		return Slip{}, false
	}
	slip := func(what string, flag run.Flag) (Slip, bool) { return Slip{brief, what, flag}, true }
	isCommit := func(revision string) bool {
		_, err := source.Resolve(ctx, "", revision)
		return err == nil
	}
	start, end, isRange := rangeEnds(brief)
	switch {
	case isPathIn(source.Root, dir, brief):
		return slip("a path", run.FlagPath)
	case brief == SinceLast:
		return slip("the word last", run.FlagSince)
	case isRange && strings.Trim(brief, ".") != "" && isCommit(start) && isCommit(end):
		return slip("a range of commits", run.FlagRange)
	case !isCommit(brief):
		return Slip{}, false
	case brief == "HEAD" || brief == "@" || source.BranchNamed(ctx, brief) == "":
		return slip("a commit", run.FlagCommit)
	case source.IsDefaultBranch(ctx, brief):
		return slip("the name of a branch", run.FlagBase)
	default:
		return slip("the name of a branch", run.FlagAt)
	}
}

// isPathIn also holds for a glob that matches a file.
func isPathIn(root, dir, path string) bool {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if !workspace.Within(root, path) {
		return false
	}
	_, err := os.Lstat(path)
	matches, _ := filepath.Glob(path) // a brief need not be a valid glob
	return err == nil || len(matches) > 0
}
