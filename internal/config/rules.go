package config

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// RulesFile is a project's rules: a Markdown list, one item a rule.
const RulesFile = "rules.md"

// RulesLimit keeps the rules within a prompt.
var RulesLimit = Limit{Bytes: 200 << 10, Kind: "rules", Remedy: "keep the rules that matter most"}

var (
	// ruleID may be in bold. [x] is a ticked box, and no id.
	ruleID = regexp.MustCompile(`(?s)^(?:\*\*)?\[([\pL\pN_.-]{2,}|[a-wyzA-WYZ\d])\]:?(?:\*\*)?:?` +
		`(?:[\s\p{Zs}]+(.*)|$)`)
	heading        = regexp.MustCompile(`^#{1,6}(?:[\s\p{Zs}]|$)`)
	underline      = regexp.MustCompile(`^(?:=+|-{2,})$`)
	divider        = regexp.MustCompile(`^(?:[-*_=] *){3,}$`)
	linkDefinition = regexp.MustCompile(`^\[.*\]: *\S+$`)
	codeFence      = regexp.MustCompile("^(?:(`{3,})[^`]*$|(~{3,}))")
)

// ParseRules reads a rule file. An item may open with its id in brackets; otherwise its text gives it one.
// The notes name the lines that are in no rule, other than headings and comments, and the scopes that cannot be read.
func ParseRules(name, content string) (file *run.RuleFile, notes []string, err error) {
	if err := RulesLimit.Check(name, content); err != nil {
		return nil, nil, err
	}
	list := ruleList{name: name, lines: text.TypedLines(content)}
	if err := list.read(); err != nil {
		return nil, nil, err
	}
	file = &run.RuleFile{Path: name, Digest: run.Digest([]byte(content))}
	lineOf := map[string]int{}
	for _, item := range list.items {
		rule := item.rule()
		if rule.Text == "" {
			return nil, nil, fault.Usage("%s:%d: the rule has no text", name, item.line).Next("write it, or remove the line")
		}
		if first, seen := lineOf[rule.ID]; seen {
			return nil, nil, fault.Usage("%s:%d: the rule %q is there twice, first on line %d", name, item.line, rule.ID, first).
				Next("remove one, or give it another id")
		}
		lineOf[rule.ID] = item.line
		file.Rules = append(file.Rules, rule)
		_, unreadable := run.ScopeOf(rule)
		if unreadable != nil {
			notes = append(notes, fmt.Sprintf("In %s, the rule on line %d holds for every path, since %v.",
				name, item.line, unreadable))
		}
	}
	if len(file.Rules) == 0 {
		return nil, nil, fault.Usage("%s %w", name, errNoRule).
			Next("write each as a list item, such as `- [errors] Wrap every returned error.`")
	}
	return file, append(list.notes(), notes...), nil
}

var errNoRule = errors.New("holds no rule")

// Rules reads the project's rules. A file that is missing, or that somebody has only begun, has none.
func (p Project) Rules() ([]run.Rule, error) {
	content, err := p.Read(RulesFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	file, _, err := ParseRules(ProjectPath(RulesFile), content)
	if errors.Is(err, errNoRule) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return file.Rules, nil
}

// ruleItem is a list item with the lines that continue it.
type ruleItem struct {
	line int
	// indent is the column of its marker, and margin that of its text.
	indent, margin int
	parts          []string
}

func (item *ruleItem) rule() run.Rule {
	whole := strings.TrimSpace(strings.Join(item.parts, "\n"))
	if named := ruleID.FindStringSubmatch(whole); named != nil {
		return run.Rule{ID: named[1], Text: named[2]}
	}
	return run.Rule{ID: run.ShortDigest(whole), Text: whole}
}

// ruleList sorts the lines of a file into rules and the rest.
type ruleList struct {
	name  string
	lines []text.TypedLine
	items []*ruleItem
	// open is the item that the next line may continue.
	open *ruleItem
	// skipped holds the numbers of the lines that are in no rule.
	skipped []string
}

func (l *ruleList) read() error {
	for i := 0; i < len(l.lines); {
		block, err := l.blockAt(i)
		if err != nil {
			return err
		}
		l.take(block, i)
		i += len(block)
	}
	return nil
}

// blockAt is the line at i or, if that opens a code block or a comment, all the lines of that.
func (l *ruleList) blockAt(i int) ([]text.TypedLine, error) {
	first := l.lines[i]
	fence := codeFence.FindStringSubmatch(first.Item)
	if fence == nil && !isComment(first) {
		return l.lines[i : i+1], nil
	}
	for j := i; j < len(l.lines); j++ {
		endsComment := fence == nil && strings.Contains(l.lines[j].Text, "-->")
		endsCode := fence != nil && j > i && strings.HasPrefix(l.lines[j].Text, fence[1]+fence[2])
		if endsComment || endsCode {
			return l.lines[i : j+1], nil
		}
	}
	return nil, fault.Usage("%s:%d: this code block or comment is never closed", l.name, first.Number).
		Next("close it, so that the rules after it are read")
}

func isComment(line text.TypedLine) bool { return strings.HasPrefix(line.Text, "<!--") }

// take assigns the block that starts at the index i to a rule, or skips it.
func (l *ruleList) take(block []text.TypedLine, i int) {
	line, last := block[0], block[len(block)-1]
	indented := l.open != nil && line.Indent > l.open.indent
	wrapped := l.open != nil && len(block) == 1 && l.lines[i-1].Text != ""
	switch {
	case line.Text == "":
	case divider.MatchString(line.Text):
		l.open = nil
	case l.startsRule(line):
		l.open = &ruleItem{line: line.Number, indent: line.Indent, margin: line.Margin, parts: []string{line.Item}}
		l.items = append(l.items, l.open)
		l.continueRule(block[1:])
	case indented:
		l.continueRule(block)
	case isComment(line) && strings.HasSuffix(last.Text, "-->"), l.isHeading(i):
		l.open = nil
	case wrapped:
		l.continueRule(block)
	default:
		l.open = nil
		for _, skipped := range block {
			l.skipped = append(l.skipped, strconv.Itoa(skipped.Number))
		}
	}
}

// startsRule is true of a line with an id, and of a list item that is not nested in the rule before it.
func (l *ruleList) startsRule(line text.TypedLine) bool {
	nested := l.open != nil && line.Indent >= l.open.margin
	if line.Marker == "" {
		wrappedOntoBrackets := l.open != nil && line.Indent > l.open.indent
		return ruleID.MatchString(line.Item) && !wrappedOntoBrackets && !linkDefinition.MatchString(line.Item)
	}
	return !nested || ruleID.MatchString(line.Item)
}

func (l *ruleList) isHeading(i int) bool {
	if heading.MatchString(l.lines[i].Text) || underline.MatchString(l.lines[i].Text) {
		return true
	}
	underlined := i+1 < len(l.lines) && underline.MatchString(l.lines[i+1].Text)
	return underlined && (i == 0 || l.lines[i-1].Text == "")
}

func (l *ruleList) continueRule(block []text.TypedLine) {
	for _, line := range block {
		if line.Text != "" {
			l.open.parts = append(l.open.parts, line.Text)
		}
	}
}

func (l *ruleList) notes() []string {
	if len(l.skipped) == 0 {
		return nil
	}
	lines := "line " + l.skipped[0] + " is"
	if len(l.skipped) > 1 {
		lines = "lines " + text.Capped(l.skipped, 10) + " are"
	}
	return []string{fmt.Sprintf("In %s, %s in no list item, and so in no rule.", l.name, lines)}
}
