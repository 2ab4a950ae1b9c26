package answer

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/synod/synod/internal/run"
)

const (
	findingsKey = "findings"
	remedy      = "only the list `findings` of the last object counts, so put every finding there"
)

// errBesideAnswer ends the complaint about findings that stand outside the answer's own keys.
var errBesideAnswer = errors.New(remedy)

var (
	// findingInJSON is a key that only a finding has, or a list of findings that is not empty.
	findingInJSON = regexp.MustCompile(`(?i)"severity\\?"\s*:` +
		`|"title\\?"\s*:[^}]*"(?:detail|description|evidence)\\?"\s*:` +
		`|"findings\\?"\s*:\s*\[\s*[{"\\]`)
	// findingInTags is how a model that has mixed up its tool-call syntax writes a list of findings.
	findingInTags = regexp.MustCompile(`(?i)<(?:findings|parameter name="findings")>[\s\[]*[^\s\[\]<]|<finding[\s>]`)
	// findingsSynonyms are keys whose lists mean findings, however their items look.
	findingsSynonyms = []string{
		"findings", "finding", "issues", "problems", "bugs", "defects", "faults", "vulnerabilities", "concerns",
	}
)

// asksForFindings is false for a voter, which may add some, and whose votes have severities too.
func (f Form) asksForFindings() bool { return f.shape.has(findingsKey) && f.kind != run.KindReverify }

// misplacedFindings refuses an answer that would read as cleaner than it is.
// Where the list itself was given, the agent may well mean it, and is asked only once.
func (f Form) misplacedFindings(top members, earlier []json.RawMessage) error {
	if !f.asksForFindings() {
		return nil
	}
	var listed []json.RawMessage
	_ = json.Unmarshal(top[findingsKey], &listed) // it may be missing
	empty, given := len(listed) == 0, listed != nil
	if key, found := f.keyWithFindings(top); found && (empty || !f.repaired) {
		return fmt.Errorf("the answer has findings under the key %q; %s", key, remedy)
	}
	var summary string
	_ = json.Unmarshal(top["summary"], &summary) // the schema sees to its type
	inSummary := findingInJSON.MatchString(summary) || findingInTags.MatchString(summary)
	inEarlier := slices.ContainsFunc(earlier, func(object json.RawMessage) bool { return findingInJSON.Match(object) })
	switch {
	case !empty, given && f.repaired:
		return nil
	case inSummary:
		return fmt.Errorf("the answer has findings inside the text of `summary`; %w", errBesideAnswer)
	case inEarlier:
		return fmt.Errorf("the answer has findings in an earlier JSON object, and none in its last; %w", errBesideAnswer)
	default:
		return nil
	}
}

// keyWithFindings looks for findings under the keys that the form does not have.
func (f Form) keyWithFindings(top members) (string, bool) {
	for _, key := range slices.Sorted(maps.Keys(top)) {
		if f.shape.has(key) {
			continue
		}
		var items []json.RawMessage
		named := slices.Contains(findingsSynonyms, plainKey(key)) && json.Unmarshal(top[key], &items) == nil && len(items) > 0
		if named || findingInJSON.Match(top[key]) {
			return key, true
		}
	}
	return "", false
}
