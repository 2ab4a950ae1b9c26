package workspace

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/git"
)

// baseRules answers by the .gitattributes and .gitignore files of the base, and by the user's own outside the tree.
// It is a working tree that holds only those files, since git before 2.40 cannot read them from a commit.
type baseRules struct {
	git git.Repo
	dir string
}

// attributes are what the base says of a path.
type attributes struct {
	generated, binary, lfs bool
}

// rulesOf returns the rules of a commit. The caller discards them.
func (s Source) rulesOf(ctx context.Context, base string) (baseRules, error) {
	gitDir, err := s.git.Line(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return baseRules{}, err
	}
	dir, err := os.MkdirTemp("", "synod-rules")
	if err != nil {
		return baseRules{}, err
	}
	noIndex := filepath.Join(dir, ".git", "index")
	rules := baseRules{s.git.At(dir).With("GIT_DIR="+gitDir, "GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+noIndex), dir}
	if err := s.writeRules(ctx, base, dir); err != nil {
		rules.discard()
		return baseRules{}, err
	}
	return rules, nil
}

func (s Source) writeRules(ctx context.Context, base, dir string) (err error) {
	files, err := s.Files(ctx, base)
	if err != nil {
		return err
	}
	objects, err := s.Objects(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, objects.Close()) }()
	for _, file := range files {
		if name := path.Base(file); name != ".gitattributes" && name != ".gitignore" {
			continue
		}
		content, found := objects.Read(base, file)
		if !found {
			continue
		}
		if err := writePlain(filepath.Join(dir, file), string(content)); err != nil {
			return err
		}
	}
	return nil
}

func (r baseRules) discard() { _ = os.RemoveAll(r.dir) }

func (r baseRules) attributes(ctx context.Context, paths []string) (map[string]attributes, error) {
	out, err := r.git.Feed(ctx, git.Join(paths), "check-attr", "-z", "--stdin", "linguist-generated", "diff", "filter")
	if err != nil {
		return nil, err
	}
	all := map[string]attributes{}
	for triple := range slices.Chunk(git.Split(out), 3) {
		file, setting := triple[0], strings.Join(triple[1:], "=")
		a := all[file]
		switch setting {
		case "linguist-generated=set", "linguist-generated=true":
			a.generated = true
		case "diff=unset":
			a.binary = true
		case "filter=lfs":
			a.lfs = true
		}
		all[file] = a
	}
	return all, nil
}

// notIgnored returns the paths that the base does not ignore. A folder's ends in a slash.
func (r baseRules) notIgnored(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	// check-ignore refuses literal pathspecs. The prefix keeps a leading colon from being read as magic.
	const prefix = "./"
	asked := make([]string, len(paths))
	for i, file := range paths {
		asked[i] = prefix + file
	}
	out, err := r.git.Feed(ctx, git.Join(asked), "--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin")
	if err != nil && !answeredNo(err) {
		return nil, err
	}
	ignored := map[string]bool{}
	for _, file := range git.Split(out) {
		ignored[strings.TrimPrefix(file, prefix)] = true
	}
	return slices.DeleteFunc(slices.Clone(paths), func(file string) bool { return ignored[file] }), nil
}

// IgnoredAt reports whether a file is ignored by the rules of a commit, or by the user's own.
func (s Source) IgnoredAt(ctx context.Context, commit, file string) (bool, error) {
	rules, err := s.rulesOf(ctx, commit)
	if err != nil {
		return false, err
	}
	defer rules.discard()
	rest, err := rules.notIgnored(ctx, []string{file})
	return len(rest) == 0, err
}
