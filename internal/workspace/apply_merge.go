package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/synod/synod/internal/git"
)

// The sides of a conflict, as git numbers its stages.
const oursStage, theirsStage = "2", "3"

// treeMerge is a merge of two trees. Git names its sides by the ids ours and theirs, in markers and in paths.
type treeMerge struct {
	tree, ours, theirs string
	conflicts          map[string]stageModes
}

// stageModes has the mode of each version of a conflicting path, by stage.
type stageModes map[string]string

func isRegularMode(mode string) bool { return strings.HasPrefix(mode, "100") }

// mergeOnto merges the change from base to result into onto. Each may be a tree or a commit.
func (s Source) mergeOnto(ctx context.Context, base, result, onto string) (treeMerge, error) {
	m := treeMerge{conflicts: map[string]stageModes{}}
	root, err := s.Draft(ctx, base+"^{tree}")
	if err != nil {
		return m, err
	}
	if m.ours, err = s.Draft(ctx, onto+"^{tree}", root); err != nil {
		return m, err
	}
	if m.theirs, err = s.Draft(ctx, result+"^{tree}", root); err != nil {
		return m, err
	}
	// Where the result renames a folder, the user's own files in it stay where they are.
	repo := s.git.Configured("merge.directoryRenames=false")
	out, err := repo.List(ctx, "merge-tree", "--write-tree", "--no-messages", "-z", m.ours, m.theirs)
	if err != nil && (exitCodeOf(err) != 1 || len(out) == 0) {
		return m, err
	}
	m.tree = out[0]
	for _, line := range out[1:] {
		about, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about) // mode, object, stage
		if len(fields) != 3 {
			continue
		}
		if m.conflicts[path] == nil {
			m.conflicts[path] = stageModes{}
		}
		m.conflicts[path][fields[2]] = fields[0]
	}
	return m, nil
}

// exitCodeOf is negative if the error is not that of a program which exited.
func exitCodeOf(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return -1
}

// realPath takes off the suffix under which git puts a file aside when a folder or a link has its name.
func (m treeMerge) realPath(path string) string {
	path, _, _ = strings.Cut(path, "~"+m.ours)
	path, _, _ = strings.Cut(path, "~"+m.theirs)
	return path
}

// markConflicts returns the merged tree with readable markers in each conflicting text file. It uses index as scratch.
func (s Source) markConflicts(ctx context.Context, m treeMerge, index string) (string, []Conflict, error) {
	if len(m.conflicts) == 0 {
		return m.tree, nil, nil
	}
	repo, err := s.withIndexOf(ctx, m.tree, index)
	if err != nil {
		return "", nil, err
	}
	var conflicts []Conflict
	for _, path := range slices.Sorted(maps.Keys(m.conflicts)) {
		marked, err := s.withMarkers(ctx, m, path)
		if err != nil {
			return "", nil, err
		}
		if marked == nil {
			conflicts = append(conflicts, Conflict{m.realPath(path), ConflictUnmergeable})
			continue
		}
		if err := replaceContent(ctx, repo, path, marked); err != nil {
			return "", nil, err
		}
		conflicts = append(conflicts, Conflict{path, ConflictText})
	}
	tree, err := repo.Line(ctx, "write-tree")
	return tree, conflicts, err
}

// withMarkers gives nil for a conflict that markers cannot show.
func (s Source) withMarkers(ctx context.Context, m treeMerge, path string) ([]byte, error) {
	stages := m.conflicts[path]
	for _, mode := range stages {
		if !isRegularMode(mode) {
			return nil, nil
		}
	}
	if len(stages) < 2 || m.realPath(path) != path {
		return nil, nil
	}
	// What git has of a filtered file, such as an LFS pointer, is not what the user would resolve.
	filtered, err := s.isFiltered(ctx, path)
	if err != nil || filtered {
		return nil, err
	}
	content, err := s.git.Feed(ctx, nil, "cat-file", "blob", m.tree+":"+path)
	if err != nil || bytes.IndexByte(content, 0) >= 0 {
		return nil, err
	}
	_, hasOurs := stages[oursStage]
	_, hasTheirs := stages[theirsStage]
	switch {
	case !hasTheirs:
		return markWhole(content, nil), nil
	case !hasOurs:
		return markWhole(nil, content), nil
	case bytes.Contains(content, []byte("< "+m.ours)):
		return []byte(strings.NewReplacer(m.ours, oursLabel, m.theirs, theirsLabel).Replace(string(content))), nil
	default:
		return nil, nil
	}
}

// markWhole shows a file that one side has deleted. Git says that only in the index.
func markWhole(ours, theirs []byte) []byte {
	lines := func(content []byte) string {
		if len(content) == 0 || bytes.HasSuffix(content, []byte("\n")) {
			return string(content)
		}
		return string(content) + "\n"
	}
	return fmt.Appendf(nil, "<<<<<<< %s\n%s=======\n%s>>>>>>> %s\n", oursLabel, lines(ours), lines(theirs), theirsLabel)
}

func (s Source) isFiltered(ctx context.Context, path string) (bool, error) {
	out, err := s.git.List(ctx, "check-attr", "-z", "filter", "--", path)
	if err != nil {
		return false, err
	}
	value := out[len(out)-1]
	return value != "unspecified" && value != "unset", nil
}

// withIndexOf is git with an index of its own that holds all of a tree, however sparse the checkout is.
func (s Source) withIndexOf(ctx context.Context, tree, index string) (git.Repo, error) {
	repo := s.git.With("GIT_INDEX_FILE="+index).
		Configured("core.sparseCheckout=false", "index.sparse=false", "submodule.recurse=false")
	return repo, repo.Run(ctx, "read-tree", tree)
}

// replaceContent keeps the mode that a path has in the index.
func replaceContent(ctx context.Context, repo git.Repo, path string, content []byte) error {
	listed, err := repo.Line(ctx, "ls-files", "--stage", "--", path)
	if err != nil {
		return err
	}
	mode, _, _ := strings.Cut(listed, " ")
	object, err := repo.Feed(ctx, content, "hash-object", "-w", "--stdin")
	if err != nil {
		return err
	}
	return repo.Run(ctx, "update-index", "--cacheinfo", mode+","+strings.TrimSpace(string(object))+","+path)
}
