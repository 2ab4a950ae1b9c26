package workspace

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/text"
)

const maxRecentFiles = 8

// Recent describes the latest commits, merges too: each with its id, date, subject and the files that it changed.
// It names no author, as no prompt does.
func (s Source) Recent(ctx context.Context, head string, most int) ([]string, error) {
	out, err := s.git.Line(ctx, "rev-list", "--topo-order", "--max-count="+strconv.Itoa(most), "--no-commit-header",
		"--encoding=UTF-8", "--format=%H %cs %s", head, "--")
	if err != nil {
		return nil, err
	}
	var described []string
	for line := range strings.Lines(out) {
		commit, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		files, _ := s.Changed(ctx, commit+"^", commit) // the first commit of a clone has no parent
		entry := fmt.Sprintf("%.10s %s", commit, rest)
		if len(files) > 0 {
			entry += "\n    " + text.Capped(files, maxRecentFiles)
		}
		described = append(described, entry)
	}
	return described, nil
}
