package eval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/text"
)

// labelledFiles points to each place of the case's labels that names a file.
func (c Case) labelledFiles() []*Place {
	var places []*Place
	for _, labels := range [][]Issue{c.Issues, c.Wrong} {
		for i := range labels {
			places = append(places, &labels[i].Place)
			for j := range labels[i].Also {
				places = append(places, &labels[i].Also[j])
			}
		}
	}
	return slices.DeleteFunc(places, func(p *Place) bool { return p.Path == "" })
}

func (c Case) checkLines() error {
	for _, p := range c.labelledFiles() {
		if p.EndLine != 0 && p.EndLine < p.Line {
			return fmt.Errorf("a label in %s has the line %d and the endLine %d, which is before it", p.Path, p.Line, p.EndLine)
		}
	}
	return nil
}

// checkAgainst refuses a case that has no change, or a label that no finding could match.
func (c Case) checkAgainst(ctx context.Context, request intake.Request) error {
	source := request.Source
	head, err := source.Resolve(ctx, "head", request.At)
	if err != nil {
		return err
	}
	tip, err := source.Resolve(ctx, "base", request.Base)
	if err != nil {
		return err
	}
	base, _, err := source.Base(ctx, tip, head)
	if err != nil {
		return fault.Advise(err, "correct the case's base, or fetch more history if the clone is shallow")
	}
	if source.SameTree(ctx, base, head) {
		return fault.Usage("the head %q adds nothing to the base %q", c.Head, c.Base).
			Next("in the case, make `base` the commit before the change and `head` the one with it")
	}
	places := c.labelledFiles()
	paths := make([]string, len(places))
	for i, place := range places {
		paths[i] = place.Path
	}
	lengths := map[string]int{}
	for _, commit := range []string{base, head} { // a label may be about code that the change removes
		contents, err := source.Contents(ctx, commit, paths)
		if err != nil {
			return err
		}
		for path, content := range contents {
			lengths[path] = max(lengths[path], len(slices.Collect(strings.Lines(content))))
		}
	}
	return checkPlaces(places, lengths)
}

// checkPlaces gets the number of lines of each file that exists.
func checkPlaces(places []*Place, lengths map[string]int) error {
	for _, p := range places {
		length, exists := lengths[p.Path]
		last := max(p.Line, p.EndLine)
		if !exists {
			return fault.Usage("a label names %s, which is a file of neither the head nor the base", p.Path).
				Next("give the path from the root of the repository")
		}
		if last > length {
			return fault.Usage("a label names line %d of %s, which has %s", last, p.Path, text.Count(length, "line")).
				Next("give the line as the head has it")
		}
	}
	return nil
}
