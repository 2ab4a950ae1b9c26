package forge

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// version is a merge request's diff at one head.
type version struct {
	ID    int64      `json:"id"`
	Base  string     `json:"base_commit_sha"`
	Start string     `json:"start_commit_sha"`
	Head  string     `json:"head_commit_sha"`
	Files []fileDiff `json:"diffs"`
}

type fileDiff struct {
	OldPath string `json:"old_path"`
	NewPath string `json:"new_path"`
	Hunks   string `json:"diff"`
}

// position is where a note stands on a diff. A line that has not changed needs both its numbers.
type position struct {
	Type    string `json:"position_type"`
	Base    string `json:"base_sha"`
	Start   string `json:"start_sha"`
	Head    string `json:"head_sha"`
	OldPath string `json:"old_path"`
	NewPath string `json:"new_path"`
	OldLine int    `json:"old_line,omitempty"`
	NewLine int    `json:"new_line"`
}

// versionAt has no files if GitLab has no diff for the commit. It lists the latest version first.
func (g gitLab) versionAt(ctx context.Context, number int, commit string) (version, error) {
	versions, err := pages[version](ctx, g, g.path("merge_requests/%d/versions", number))
	i := slices.IndexFunc(versions, func(v version) bool { return v.Head == commit })
	if i < 0 {
		return version{}, err
	}
	return get[version](ctx, g.cli, g.path("merge_requests/%d/versions/%d", number, versions[i].ID))
}

func (v version) position(path string, line int) (at position, isShown bool) {
	i := slices.IndexFunc(v.Files, func(f fileDiff) bool { return f.NewPath == path })
	if i < 0 {
		return at, false
	}
	at = position{
		Type: "text", Base: v.Base, Start: v.Start, Head: v.Head, OldPath: v.Files[i].OldPath, NewPath: path, NewLine: line,
	}
	at.OldLine, isShown = oldLine(v.Files[i].Hunks, line)
	return at, isShown
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,\d+)? \+(\d+)`)

// oldLine is the number that a line had before the change, or 0 if it is new.
func oldLine(hunks string, line int) (number int, isShown bool) {
	var before, after int
	for row := range strings.Lines(hunks) {
		if header := hunkHeader.FindStringSubmatch(row); header != nil {
			before, _ = strconv.Atoi(header[1]) // digits
			after, _ = strconv.Atoi(header[2])
		}
		switch kind := row[0]; {
		case kind == '+' && after == line:
			return 0, true
		case kind == ' ' && after == line:
			return before, true
		case kind == '+':
			after++
		case kind == '-':
			before++
		case kind == ' ':
			before, after = before+1, after+1
		}
	}
	return 0, false
}
