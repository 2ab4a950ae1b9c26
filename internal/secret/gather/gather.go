// Package gather finds the secrets that a run could come across on this machine.
package gather

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/text"
)

// maxFile is the size above which an included file is taken for data, and not read.
const maxFile = 1 << 20

// libraryFolders hold other people's code, which is often included and has none of the user's secrets.
var libraryFolders = []string{".git", "node_modules", "vendor", "site-packages", "__pycache__"}

// Remotes finds the passwords and tokens in a repository's git config: in the URLs of remotes and proxies,
// and in extra HTTP headers.
func Remotes(ctx context.Context, root string) secret.Mask {
	entries, _ := git.In(root).List(ctx, "config", "-z", "--get-regexp", `^(remote|url|http|submodule)\.`) // none is fine
	var m secret.Mask
	for _, entry := range entries {
		key, value, _ := strings.Cut(entry, "\n")
		name := "git:" + key
		if strings.Contains(key, "://") { // as in url.ADDRESS.insteadOf; a name must not hold the secret
			name = "git:url"
			_, address, _ := strings.Cut(key, ".")
			m = append(m, secret.Inside(name, address)...)
		}
		m = append(m, secret.Inside(name, value)...)
	}
	return m
}

// Included finds the secrets in the untracked files that the globs of workspace.include match.
func Included(ctx context.Context, root string, globs []string) secret.Mask {
	if len(globs) == 0 {
		return nil
	}
	tracked, _ := git.In(root).List(ctx, "ls-files", "-z") // failing that, tracked files are read too
	skipped := map[string]bool{}
	for _, name := range tracked {
		skipped[name] = true
	}
	files := os.DirFS(root)
	var m secret.Mask
	for _, name := range matching(files, globs) {
		if !skipped[name] {
			skipped[name] = true
			m = append(m, inFile(name, read(files, name))...)
		}
	}
	return withoutCommitted(ctx, root, m)
}

// inFile finds each secret as the file has it, and as a program that decodes the file would print it.
func inFile(name, content string) secret.Mask {
	decoded, _ := text.Decode([]byte(content)) // a binary file has no text
	if decoded.Text == content {
		return File(name, content)
	}
	return File(name, decoded.Text).With(File(name, content)...)
}

// withoutCommitted drops the values that the project's code has, such as a function's name or an example's password.
func withoutCommitted(ctx context.Context, root string, m secret.Mask) secret.Mask {
	var values []byte
	for _, s := range m {
		if s.Before == "" && !strings.Contains(string(s.Value), "\n") {
			values = append(values, s.Value+"\n"...)
		}
	}
	if len(values) == 0 {
		return m
	}
	grep := []string{"grep", "--no-color", "--no-line-number", "--no-column", "-IohF", "-f-", "HEAD"}
	found, _ := git.In(root).Feed(ctx, values, grep...) // it fails if there is no match
	committed := strings.Split(string(found), "\n")
	return slices.DeleteFunc(m, func(s secret.Secret) bool { return slices.Contains(committed, string(s.Value)) })
}

// matching leaves out the library folders that lie in an included folder, or are included whole.
func matching(files fs.FS, globs []string) []string {
	var names []string
	for _, glob := range globs {
		matches, _ := doublestar.Glob(files, path.Clean(glob), doublestar.WithNoFollow()) // a bad glob includes nothing
		for _, match := range matches {
			if strings.ContainsAny(glob, "*?[{") && inLibrary(match) {
				continue
			}
			_ = fs.WalkDir(files, match, func(name string, entry fs.DirEntry, _ error) error {
				switch {
				case entry == nil: // what cannot be read is not included either
				case !entry.IsDir():
					names = append(names, name)
				case slices.Contains(libraryFolders, entry.Name()):
					return fs.SkipDir
				}
				return nil
			})
		}
	}
	return names
}

func inLibrary(name string) bool {
	isLibrary := func(part string) bool { return slices.Contains(libraryFolders, part) }
	return slices.ContainsFunc(strings.Split(name, "/"), isLibrary)
}

func read(files fs.FS, name string) string {
	info, err := fs.Stat(files, name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxFile {
		return ""
	}
	data, _ := fs.ReadFile(files, name) // what cannot be read is not included either
	return string(data)
}

// WithoutPublic drops the values that are part of a path which every record shows,
// such as a development password that is the project's name.
func WithoutPublic(m secret.Mask, paths ...string) secret.Mask {
	public := strings.Join(paths, "\x00")
	return slices.DeleteFunc(slices.Clone(m), func(s secret.Secret) bool {
		return s.Before == "" && strings.Contains(public, string(s.Value))
	})
}
