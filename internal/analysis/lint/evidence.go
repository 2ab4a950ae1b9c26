package lint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/text"
)

// What a prompt holds of one check: about 2,000 tokens.
const (
	maxBytes   = 8 << 10
	maxMessage = 400
	maxLabel   = 80
)

// addedLine is a line of a numbered diff.
var addedLine = regexp.MustCompile(`(?m)^ *(\d+) \+`)

// Changed has the numbers of the lines that a change adds or alters, in order, for each file.
type Changed map[string][]int

// Add takes the lines of one file's patch.
func (c Changed) Add(path, patch string) {
	for _, match := range addedLine.FindAllStringSubmatch(text.NumberDiff(patch), -1) {
		line, _ := strconv.Atoi(match[1]) // it is all digits
		c[path] = append(c[path], line)
	}
}

func (c Changed) touches(r Result) bool {
	lines := c[r.Path]
	first, _ := slices.BinarySearch(lines, r.Line)
	return first < len(lines) && lines[first] <= r.EndLine
}

// Evidence is what the agents get of a check's results, and the counts of the rest.
type Evidence struct {
	// Text has a line for each result that they get.
	Text string
	// Of the results on changed lines, Given are in Text, and LeftOut did not fit.
	Given, LeftOut int
	// Elsewhere counts the results on other lines, and Unplaced those about no file of the repository.
	Elsewhere, Unplaced int
	Unfinished          bool
}

// On picks the results on the changed lines, the most serious first.
func (l Log) On(changed Changed, secrets secret.Mask) Evidence {
	e := Evidence{Unfinished: l.Unfinished}
	var results []Result
	for _, r := range l.Results {
		switch {
		case r.Path == "":
			e.Unplaced++
		case changed.touches(r):
			results = append(results, r)
		default:
			e.Elsewhere++
		}
	}
	slices.SortFunc(results, func(a, b Result) int {
		return cmp.Or(cmp.Compare(b.Level.rank(), a.Level.rank()), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	results = slices.Compact(results)
	for _, r := range results {
		line := r.describe(secrets)
		if len(e.Text)+len(line) > maxBytes {
			break
		}
		e.Text += line
		e.Given++
	}
	e.LeftOut = len(results) - e.Given
	if e.LeftOut > 0 {
		e.Text += fmt.Sprintf("Not shown: %s.\n", text.Count(e.LeftOut, "more result"))
	}
	return e
}

func (l Level) rank() int { return slices.Index([]Level{Note, Warning, Error}, l) }

// describe masks secrets before it clips, since the start of a secret would no longer be recognised.
func (r Result) describe(secrets secret.Mask) string {
	short := func(words string, limit int) string { return text.Clip(text.Line(secrets.Text(words)), limit) }
	line := fmt.Sprintf("%s:%d: %s: %s", text.Line(r.Path), r.Line, short(string(r.Level), maxLabel),
		short(r.Message, maxMessage))
	if r.Rule != "" {
		line += " (" + short(r.Rule, maxLabel) + ")"
	}
	return line + "\n"
}

// Note says in the report what the agents got from a check that ended with that exit code.
func (e Evidence) Note(check string, exitCode int) string {
	onChanged := e.Given + e.LeftOut
	sentences := []string{fmt.Sprintf("The check %s reported %s on changed lines, and %d on other lines.",
		check, text.Count(onChanged, "result"), e.Elsewhere)}
	switch {
	case e.LeftOut > 0:
		sentences = append(sentences, fmt.Sprintf("The agents are given the %d most serious.", e.Given))
	case e.Given > 0:
		sentences = append(sentences, "The agents are given those on changed lines.")
	}
	if e.Unplaced > 0 {
		sentences = append(sentences, fmt.Sprintf("It also reported %s that synod could not place in the repository.",
			text.Count(e.Unplaced, "result")))
	}
	switch {
	case e.Unfinished:
		sentences = append(sentences, "Its SARIF shows that it did not finish, so results may be missing.")
	case exitCode != 0 && onChanged+e.Elsewhere+e.Unplaced == 0:
		sentences = append(sentences, fmt.Sprintf("It exited with %d all the same, so it may have failed.", exitCode))
	}
	return strings.Join(sentences, " ")
}
