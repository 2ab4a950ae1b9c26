package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/text"
)

const (
	caveatsHeading      = "## Before you merge"
	verificationHeading = "## Verification"
)

var (
	templateHeading = regexp.MustCompile(`^ {0,3}#{1,6}[ \t]+\S`)
	templateFence   = regexp.MustCompile("^ {0,3}(`{3,}|~{3,})")
	asksForTests    = regexp.MustCompile(`(?i)\b(test(s|ed|ing)?|verif(y|ied|ication)|validation|qa)\b`)
	asksForSummary  = regexp.MustCompile(`(?i)\b(summary|descri(be|ption)|overview|what|why|motivation|purpose|changes)\b`)
	asksForTicks    = regexp.MustCompile(`(?i)\b(checklist|types?|kind|breaking)\b`)
)

// pullBody has the parts of a pull request's body, in Markdown.
type pullBody struct{ description, caveats, verification string }

// templateSection is a heading of a template with what stands under it. The first has no heading.
type templateSection struct{ heading, text string }

// within sets the description and the verification under the template's headings for them, where it has any.
// All of the template's own text stays, and no box is ticked.
func (b pullBody) within(template string) string {
	template = text.Clip(strings.TrimSpace(template), forge.MaxBody)
	sections, closed := splitTemplate(template)
	if !closed { // its comment or code block would swallow whatever came after it
		return joinBlocks(b.within(""), template)
	}
	find := func(wanted *regexp.Regexp, taken int) int {
		for i, section := range sections {
			if i != taken && wanted.MatchString(section.heading) && !asksForTicks.MatchString(section.heading) {
				return i
			}
		}
		return -1
	}
	tests := find(asksForTests, -1)
	summary := find(asksForSummary, tests)

	var d document
	describe := func() {
		d.add(b.description)
		d.list(caveatsHeading, b.caveats)
	}
	if summary < 0 {
		describe()
	}
	for i, section := range sections {
		d.add(section.heading, strings.Trim(section.text, "\n"))
		switch i {
		case summary:
			describe()
		case tests:
			d.add(b.verification)
		}
	}
	if tests < 0 {
		d.list(verificationHeading, b.verification)
	}
	return strings.TrimSpace(d.String())
}

// splitTemplate ignores headings in comments, code blocks and folded parts, and reports whether all of those end.
func splitTemplate(template string) (sections []templateSection, closed bool) {
	sections = []templateSection{{}}
	var hidden hiddenPart
	for line := range strings.Lines(template) {
		if !hidden.open() && templateHeading.MatchString(line) && !strings.Contains(line, "<") {
			sections = append(sections, templateSection{heading: strings.TrimSpace(line)})
			continue
		}
		hidden.read(line)
		sections[len(sections)-1].text += line
	}
	blank := func(s templateSection) bool { return strings.TrimSpace(s.heading+s.text) == "" }
	return slices.DeleteFunc(sections, blank), !hidden.open()
}

// hiddenPart follows, line by line, whether a template is in a part that a reader does not see as it is.
type hiddenPart struct {
	fence   string
	comment bool
	folded  int
}

func (h *hiddenPart) open() bool { return h.fence != "" || h.comment || h.folded > 0 }

func (h *hiddenPart) read(line string) {
	fence := strings.TrimSpace(templateFence.FindString(line))
	if h.fence != "" {
		if strings.HasPrefix(fence, h.fence) && strings.TrimSpace(line) == fence {
			h.fence = ""
		}
		return
	}
	if fence != "" && !h.comment {
		h.fence = fence
		return
	}
	opens, closes := strings.LastIndex(line, "<!--"), strings.LastIndex(line, "-->")
	if opens >= 0 || closes >= 0 {
		h.comment = opens > closes
	}
	h.folded = max(h.folded+strings.Count(line, "<details")-strings.Count(line, "</details"), 0)
}
