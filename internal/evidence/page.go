package evidence

import (
	"sort"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

const (
	contextLines    = 3
	maxExcerptLines = 30
	maxExcerptWidth = 240
)

// page is a text prepared for comparing without white space.
type page struct {
	lines    []string
	squeezed string
	// ends holds, for each line, the offset in squeezed just after it.
	ends []int
}

func newPage(content string) *page {
	p := &page{lines: strings.Split(strings.TrimSuffix(content, "\n"), "\n")}
	var squeezed strings.Builder
	for _, line := range p.lines {
		squeezed.WriteString(text.Squeeze(line))
		p.ends = append(p.ends, squeezed.Len())
	}
	p.squeezed = squeezed.String()
	return p
}

// find returns the lines of the match that starts nearest to the line near. A nil page has none.
func (p *page) find(quote string, near int) (from, to int, found bool) {
	if p == nil {
		return 0, 0, false
	}
	for offset := 0; !found || from < near; {
		i := strings.Index(p.squeezed[offset:], quote)
		if i < 0 {
			break
		}
		line := p.lineAt(offset + i)
		if !found || line-near < near-from {
			from, to, found = line, p.lineAt(offset+i+len(quote)-1), true
		} else {
			break
		}
		offset = p.ends[line-1]
	}
	return from, to, found
}

func (p *page) lineAt(offset int) int { return sort.SearchInts(p.ends, offset+1) + 1 }

func (p *page) excerpt(from, to int) *run.Excerpt {
	first := max(from-contextLines, 1)
	last := min(to+contextLines, first+maxExcerptLines-1, len(p.lines))
	excerpt := &run.Excerpt{FirstLine: first}
	for _, line := range p.lines[first-1 : last] {
		excerpt.Lines = append(excerpt.Lines, text.Clip(line, maxExcerptWidth))
	}
	return excerpt
}
