package run

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/synod/synod/internal/pathglob"
)

// A rule's scope is the start of its text, as in "(paths: api/**, *.sql) ...". So it goes wherever the rule goes, and a
// rule whose scope was changed is another rule.
var scopeOpening = regexp.MustCompile(`^\((?i:paths?)\s*:`)

// ScopeOf returns the globs to which a rule is limited. It has none if it holds everywhere, as it also does if its
// scope cannot be read. The error then says why, as a clause that can follow "since".
func ScopeOf(r Rule) ([]string, error) {
	opening := scopeOpening.FindString(r.Text)
	if opening == "" {
		return nil, nil
	}
	items, closed := splitScope(r.Text[len(opening):])
	if !closed {
		return nil, errors.New("a bracket or backtick in its paths is never closed")
	}
	var globs []string
	for _, item := range items {
		glob, err := scopeGlob(item)
		if err != nil {
			return nil, err
		}
		globs = append(globs, glob)
	}
	return globs, nil
}

// splitScope reads up to the closing parenthesis. A comma within brackets or backticks is part of its glob.
func splitScope(rest string) (items []string, closed bool) {
	start, depth, quoted := 0, 0, false
	for i, r := range rest {
		switch {
		case r == '`':
			quoted = !quoted
		case quoted:
		case r == ')' && depth == 0:
			return append(items, rest[start:i]), true
		case r == '(', r == '{':
			depth++
		case r == ')', r == '}':
			depth--
		case r == ',' && depth == 0:
			items = append(items, rest[start:i])
			start = i + 1
		}
	}
	return nil, false
}

func scopeGlob(item string) (string, error) {
	item = strings.TrimSpace(item)
	glob := strings.Trim(item, "`\"'")
	switch {
	case glob == "":
		return "", errors.New("one of its paths is empty")
	case glob == item && strings.ContainsFunc(glob, unicode.IsSpace):
		return "", fmt.Errorf("%q has a space; put commas between paths, and backticks around one that has a space", glob)
	case strings.HasPrefix(glob, "!"):
		return "", fmt.Errorf("%q leaves paths out, and a scope can only name those that are in", glob)
	case !doublestar.ValidatePattern(glob):
		return "", fmt.Errorf("%q is no valid glob", glob)
	case !strings.Contains(glob, "/"): // as in .gitignore
		return "**/" + glob, nil
	default:
		return strings.TrimPrefix(glob, "/"), nil
	}
}

// RuleApplies reports whether a rule holds for at least one of the files.
func RuleApplies(r Rule, files []string) bool {
	globs, _ := ScopeOf(r) // a scope that cannot be read limits nothing
	return len(globs) == 0 || slices.ContainsFunc(files, func(file string) bool { return pathglob.Matches(globs, file) })
}

// HasScope reports whether a rule is limited to some paths.
func HasScope(r Rule) bool { return !RuleApplies(r, nil) }

// LimitTo sets the rules aside that hold for none of the files.
func (f *RuleFile) LimitTo(files []string) {
	all := f.Rules
	f.Rules = []Rule{}
	for _, rule := range all {
		if RuleApplies(rule, files) {
			f.Rules = append(f.Rules, rule)
		} else {
			f.OutOfScope = append(f.OutOfScope, rule)
		}
	}
}

// Whole is the file with the rules that LimitTo has set aside.
func (f *RuleFile) Whole() *RuleFile {
	return &RuleFile{Path: f.Path, Digest: f.Digest, Rules: slices.Concat(f.Rules, f.OutOfScope)}
}

// CriteriaOutOfScope lists the ids of the criteria that are project's rules, and hold for none of the files.
func CriteriaOutOfScope(criteria []Rule, files []string) []string {
	var ids []string
	for _, criterion := range criteria {
		if strings.HasPrefix(criterion.ID, RulePrefix) && !RuleApplies(criterion, files) {
			ids = append(ids, criterion.ID)
		}
	}
	return ids
}

// Paths has a renamed file under both its names, so that moving it out of a rule's scope is within that scope.
func (f ChangedFile) Paths() []string {
	if f.OldPath == "" {
		return []string{f.Path}
	}
	return []string{f.Path, f.OldPath}
}
