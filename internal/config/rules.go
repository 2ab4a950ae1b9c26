package config

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
)

// RulesFile is a project's rules: a Markdown list, one item a rule.
const RulesFile = "rules.md"

var (
	listItem = regexp.MustCompile(`^(?:[-*+]|\d+[.)])\s+(.*)`)
	ruleID   = regexp.MustCompile(`(?s)^\[([\w.-]{2,})\]\s+(.*)`)
)

// ParseRules reads a rule file. An item may open with its id in brackets; otherwise its text gives it one.
func ParseRules(name, content string) (*run.RuleFile, error) {
	var items []string
	open, fenced := false, false
	for line := range strings.Lines(content) {
		line = strings.TrimRight(line, " \t\n")
		item := listItem.FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(line, "```"):
			open, fenced = false, !fenced
		case fenced, line == "":
		case item != nil:
			items, open = append(items, item[1]), true
		case open && (line[0] == ' ' || line[0] == '\t'):
			items[len(items)-1] += "\n" + strings.TrimSpace(line)
		default:
			open = false
		}
	}
	file := &run.RuleFile{Path: name, Digest: run.Digest([]byte(content))}
	for _, item := range items {
		rule := run.Rule{Text: item}
		if named := ruleID.FindStringSubmatch(item); named != nil {
			rule = run.Rule{ID: named[1], Text: named[2]}
		}
		rule.ID = cmp.Or(rule.ID, run.ShortDigest(item))
		if slices.ContainsFunc(file.Rules, func(r run.Rule) bool { return r.ID == rule.ID }) {
			return nil, fault.Usage("%s has the rule %q twice", name, item).Next("remove one, or give it another id")
		}
		file.Rules = append(file.Rules, rule)
	}
	if len(file.Rules) == 0 {
		return nil, fault.Usage("%s holds no rule", name).Next("write each as a list item, such as `- [errors] Wrap every returned error.`")
	}
	return file, nil
}
