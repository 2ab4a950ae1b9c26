package intake

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/text"
)

// What a prompt holds of a change's commit messages: about 4,000 tokens.
const (
	maxIntentCommits = 50
	maxIntentBytes   = 16 << 10
	maxMessageLength = 3000
	maxBranchLength  = 200
)

// credit is a line such as "Co-authored-by: ...". A reviewer is not to know who, or which model, wrote the change.
var credit = regexp.MustCompile(`(?mi)^[a-z-]+-by:.*\n?`)

// takeIntent freezes what the author says the change is for: the name of its branch, and its commit messages.
func (d *draft) takeIntent(ctx context.Context) error {
	parts, err := d.commitMessages(ctx)
	if err != nil {
		return err
	}
	if branch := d.branchOfChange(ctx); branch != "" {
		parts = slices.Insert(parts, 0, "Branch: "+d.forIntent(branch, maxBranchLength))
	}
	d.spec.Intent = strings.Join(parts, "\n\n")
	return nil
}

// branchOfChange is empty for work on the base's own branch, whose name says nothing.
func (d *draft) branchOfChange(ctx context.Context) string {
	branch := d.Source.Branch
	at := cmp.Or(d.At, d.spec.Snapshot.At)
	if d.Range != "" {
		_, at, _ = rangeEnds(d.Range)
	}
	if at != "" {
		branch = cmp.Or(d.PullBranch, d.Source.BranchNamed(ctx, at))
	}
	if base := d.spec.Change.BaseName; base == branch || strings.HasSuffix(base, "/"+branch) {
		return ""
	}
	return branch
}

// commitMessages returns the latest that fit, in the order in which they were written.
func (d *draft) commitMessages(ctx context.Context) ([]string, error) {
	if d.spec.Snapshot.Head == "" {
		return nil, nil
	}
	entries, total, err := d.Source.Log(ctx, d.spec.Base(), d.spec.Snapshot.Head, maxIntentCommits)
	if err != nil {
		return nil, err
	}
	var messages []string
	room := maxIntentBytes
	for _, entry := range entries {
		words := d.forIntent(credit.ReplaceAllString(entry.Message, ""), maxMessageLength)
		message := fmt.Sprintf("Commit %.10s:\n%s", entry.Commit, words)
		room -= len(message)
		if room < 0 {
			break
		}
		messages = append(messages, message)
	}
	if leftOut := total - len(messages); leftOut > 0 {
		messages = append(messages, fmt.Sprintf("Not shown: %s.", text.Count(leftOut, "earlier commit")))
	}
	slices.Reverse(messages)
	return messages, nil
}

// forIntent masks secrets before it clips, since the start of a secret would no longer be recognised.
func (d *draft) forIntent(words string, limit int) string {
	return text.Clip(d.secrets.Known.Text(strings.TrimSpace(text.Safe(words))), limit)
}
