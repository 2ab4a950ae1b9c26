// Package pathglob matches paths in a repository against globs, and tells whether two globs could name the same file.
package pathglob

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Matches reports whether a glob names the file or a folder above it.
func Matches(globs []string, file string) bool {
	return file != "" && slices.ContainsFunc(globs, func(glob string) bool {
		glob = path.Clean(glob)
		return glob == "." || glob == file || strings.HasPrefix(file, glob+"/") ||
			doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
	})
}

// Overlapping returns two globs that could name the same file.
func Overlapping(first, second []string) (a, b string, found bool) {
	for _, a := range first {
		for _, b := range second {
			for _, x := range alternatives(path.Clean(a)) {
				if slices.ContainsFunc(alternatives(path.Clean(b)), func(y string) bool { return meet(segments(x), segments(y)) }) {
					return a, b, true
				}
			}
		}
	}
	return "", "", false
}

// alternatives expands {a,b}, the innermost first. Past a few dozen it gives up, and allows for anything.
func alternatives(glob string) []string {
	const most = 64
	end := strings.IndexByte(glob, '}')
	start := strings.LastIndexByte(glob[:max(end, 0)], '{')
	if start < 0 {
		return []string{glob}
	}
	var all []string
	for choice := range strings.SplitSeq(glob[start+1:end], ",") {
		all = append(all, alternatives(glob[:start]+choice+glob[end+1:])...)
		if len(all) > most {
			return []string{"**"}
		}
	}
	return all
}

// segments lets a last name without an extension stand for a folder too.
func segments(glob string) []string {
	if glob == "." {
		return []string{"**"}
	}
	parts := slices.CompactFunc(strings.Split(glob, "/"), func(a, b string) bool { return a == "**" && b == "**" })
	if last := parts[len(parts)-1]; last != "**" && !strings.Contains(strings.TrimPrefix(last, "."), ".") {
		parts = append(parts, "**")
	}
	return parts
}

func meet(a, b []string) bool {
	return intersect(a, b, "**", func(x, y string) bool { return intersect(tokens(x), tokens(y), "*", sameCharacter) })
}

// tokens makes a class of characters one that matches any.
func tokens(segment string) []string {
	var out []string
	for rest := []rune(segment); len(rest) > 0; rest = rest[1:] {
		if end := slices.Index(rest, ']'); rest[0] == '[' && end > 0 {
			out = append(out, "?")
			rest = rest[end:]
		} else {
			out = append(out, string(rest[0]))
		}
	}
	return out
}

func sameCharacter(x, y string) bool { return x == y || x == "?" || y == "?" }

// intersect reports whether some sequence fits both patterns, in which star stands for any run of items.
func intersect(a, b []string, star string, compatible func(x, y string) bool) bool {
	// fits[i][j] says so of a[i:] and b[j:].
	fits := make([][]bool, len(a)+2)
	for i := range fits {
		fits[i] = make([]bool, len(b)+2)
	}
	for i := len(a); i >= 0; i-- {
		for j := len(b); j >= 0; j-- {
			moreA, moreB := i < len(a), j < len(b)
			switch {
			case moreA && a[i] == star, moreB && b[j] == star:
				fits[i][j] = fits[i+1][j] || fits[i][j+1]
			case moreA && moreB:
				fits[i][j] = fits[i+1][j+1] && compatible(a[i], b[j])
			default:
				fits[i][j] = !moreA && !moreB
			}
		}
	}
	return fits[0][0]
}
