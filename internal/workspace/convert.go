package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/git"
)

// The attributes by which a file in a working tree differs from its blob.
const (
	attributeFilter   = "filter"
	attributeEncoding = "working-tree-encoding"
	attributeIdent    = "ident"
	attributeEOL      = "eol"
)

// sharedDir holds, in synod's git directory for a build checkout, the files that the agent's starts with.
const sharedDir = "shared"

var sharedFiles = []string{"config", "info/attributes", "info/exclude"}

// eolSettings are the user's settings for line ends.
type eolSettings struct{ autoCRLF, eol string }

func (s Source) eolSettings(ctx context.Context) eolSettings {
	ends := eolSettings{autoCRLF: "false", eol: "native"}
	autoCRLF, _ := s.git.Line(ctx, "config", "--type=bool-or-str", "core.autocrlf") // git fails if it is not set
	if autoCRLF == "true" || autoCRLF == "input" {
		ends.autoCRLF = autoCRLF
	}
	eol, _ := s.git.Line(ctx, "config", "core.eol")
	if eol == "crlf" {
		ends.eol = eol
	}
	return ends
}

// convert gives the files the form that the user's own checkout would: filters such as LFS, line ends and encodings.
func (w BuildCheckout) convert(ctx context.Context, commit string) error {
	ends := w.source.eolSettings(ctx)
	if err := w.keepGitSettings(ctx, commit, ends); err != nil {
		return err
	}
	entries, err := listTree(ctx, w.source.git, commit)
	if err != nil {
		return err
	}
	repo, err := w.asSource(ctx, commit)
	if err != nil {
		return err
	}
	converted, filtered, err := findConverted(ctx, repo, entries, ends)
	if err != nil || len(converted) == 0 {
		return err
	}
	var paths, lines []string
	for _, e := range converted {
		paths = append(paths, e.path)
		lines = append(lines, fmt.Sprintf("%s %s\t%s", e.mode, e.object, e.path))
	}
	if _, err := repo.Unattended().Feed(ctx, git.Join(paths), "checkout-index", "--force", "-z", "--stdin"); err != nil {
		return err
	}
	// The agent's git gets this index. Without the sizes of the stored form, it compares these files by content.
	if _, err := w.ownGit().Feed(ctx, git.Join(lines), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	// It runs no filters, and would call their files modified.
	return w.ownGit().UpdateIndex(ctx, filtered, "--assume-unchanged")
}

// findConverted lists the files whose working form may differ from their blobs, and those of them that have a filter.
func findConverted(
	ctx context.Context, repo git.Repo, entries []entry, ends eolSettings,
) (converted []entry, filtered []string, err error) {
	var files []string
	for _, e := range entries {
		if e.isFile() {
			files = append(files, e.path)
		}
	}
	attributes, err := repo.Attributes(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	differs := map[string]bool{}
	for _, a := range attributes {
		switch a.Name {
		case attributeFilter:
			filtered = append(filtered, a.Path)
			differs[a.Path] = true
		case attributeEncoding, attributeIdent:
			differs[a.Path] = true
		case attributeEOL:
			differs[a.Path] = differs[a.Path] || a.Value == "crlf"
		}
	}
	all := ends.autoCRLF == "true" || ends.eol == "crlf"
	for _, e := range entries {
		if e.isFile() && (all || differs[e.path]) {
			converted = append(converted, e)
		}
	}
	return converted, filtered, nil
}

// keepGitSettings stores what the agent's git needs to convert and ignore files as the user's does.
func (w BuildCheckout) keepGitSettings(ctx context.Context, commit string, ends eolSettings) error {
	ignoreRules := w.source.userFile(ctx, "core.excludesFile", "ignore") + w.source.infoFile("exclude")
	attributes := w.source.userFile(ctx, "core.attributesFile", "attributes") + w.source.infoFile("attributes")
	eolConfig := fmt.Sprintf("[core]\n\tautocrlf = %s\n\teol = %s\n", ends.autoCRLF, ends.eol)
	files := map[string]string{
		"config":          formatConfig(commit) + eolConfig,
		"info/attributes": attributes + "* -filter\n",
		"info/exclude":    ignoreRules,
	}
	for name, content := range files {
		if err := writePlain(w.path(ownGitDir, sharedDir, name), content); err != nil {
			return err
		}
	}
	return nil
}

// userFile reads the file of patterns that a setting names, or else the one of that name in git's own folder.
func (s Source) userFile(ctx context.Context, setting, name string) string {
	path, _ := s.git.Line(ctx, "config", "--type=path", setting) // git fails if it is not set
	if path == "" {
		path = filepath.Join(s.git.ConfigHome(), "git", name)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.Root, path)
	}
	patterns, _ := os.ReadFile(path) // most people have none
	return string(patterns) + "\n"
}

func (s Source) infoFile(name string) string {
	patterns, _ := os.ReadFile(filepath.Join(s.GitDir, "info", name)) // it is optional
	return string(patterns) + "\n"
}

// shareGitSettings gives the agent's git those settings. A reader's checkout has none, and its files stay as stored.
func (c Checkout) shareGitSettings() error {
	for _, name := range sharedFiles {
		content, err := os.ReadFile(c.path(ownGitDir, sharedDir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		if err := writePlain(c.path(agentGitDir, name), string(content)); err != nil {
			return err
		}
	}
	return nil
}
