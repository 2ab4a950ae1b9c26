package evidence

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

const (
	contextLines    = 3
	maxExcerptLines = 30
	maxExcerptWidth = 240
	// maxElided is how many lines an ellipsis may stand for.
	maxElided = 200
	// maxMatches bounds the search in a file that repeats a quote without end.
	maxMatches = 100_000

	// A quote that stands in more than fewPlaces must give its line to within lineTolerance.
	fewPlaces, lineTolerance = 3, 5
	// A piece of a line needs two words and minPiece characters, or else minLoneWord characters.
	minPiece, minLoneWord = 4, 12
)

// word takes the scripts that have no spaces a character at a time.
var word = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\pL\pN_]+`)

// stars matches a masked secret.
var stars = regexp.MustCompile(`\*{4,}`)

// page is a text prepared for comparing without white space.
type page struct {
	lines    []string
	squeezed string
	// ends holds, for each line, the offset in squeezed just after it.
	ends []int
	// A page of a longer text has linesBefore it. Its first and last lines may belong to its neighbours too, so a match
	// counts only if it starts from ownFrom and before ownTo, which are offsets in squeezed.
	linesBefore, ownFrom, ownTo int
}

// hit is the match that starts nearest to a line, with the number of all the matches, which may be 0.
type hit struct {
	match
	page             *page
	distance, places int
}

// plus joins the hits of two pages of one text. Of two that are equally near, it takes the earlier.
func (h hit) plus(other hit) hit {
	places := h.places + other.places
	if h.places == 0 || other.places > 0 && cmp.Or(other.distance-h.distance, other.line()-h.line()) < 0 {
		h = other
	}
	h.places = places
	return h
}

func (h hit) line() int { return h.page.linesBefore + h.page.lineAt(h.start) }

// match is a place in a page, as offsets in its squeezed text.
type match struct{ start, end int }

func newPage(content string) *page {
	p := &page{lines: strings.Split(strings.TrimSuffix(content, "\n"), "\n")}
	var squeezed strings.Builder
	for _, line := range p.lines {
		squeezed.WriteString(text.Squeeze(line))
		p.ends = append(p.ends, squeezed.Len())
	}
	p.squeezed = squeezed.String()
	p.ownTo = len(p.squeezed)
	return p
}

// search finds nothing in a nil page.
func (p *page) search(parts []string, near int) hit {
	matches := p.matches(parts)
	if len(matches) == 0 {
		matches = p.matches(p.withOwnStars(parts))
	}
	var best hit
	for _, m := range matches {
		found := hit{match: m, page: p, places: 1}
		found.distance = max(found.line()-near, near-found.line())
		best = best.plus(found)
	}
	return best
}

// withOwnStars gives each masked secret in a quote the length that it has in the page.
// In an agent's output it was masked with its escapes, and so may be longer.
func (p *page) withOwnStars(parts []string) []string {
	fitted := slices.Clone(parts)
	for i, part := range parts {
		if p == nil || !stars.MatchString(part) {
			continue
		}
		pieces := stars.Split(part, -1)
		for j, piece := range pieces {
			pieces[j] = regexp.QuoteMeta(piece)
		}
		pattern, err := regexp.Compile(strings.Join(pieces, stars.String()))
		if err == nil {
			fitted[i] = cmp.Or(pattern.FindString(p.squeezed), part)
		}
	}
	return fitted
}

// tells reports whether a quote says something. One such as "}", "e" or "return" would be found in nearly any file.
func (p *page) tells(r reading, m match, places int) bool {
	words := len(word.FindAllString(r.text, -1))
	longest := 0
	for _, part := range r.parts {
		longest = max(longest, len(part))
	}
	switch {
	case words == 0:
		return false
	case len(r.parts) > 1:
		return words > 1 && longest >= 2*minPiece
	case p.coversLines(m):
		return words > 1 || places == 1 || longest >= minLoneWord
	default:
		return words > 1 && longest >= minPiece || longest >= minLoneWord
	}
}

func (p *page) coversLines(m match) bool {
	isEnd := func(offset int) bool { return p.ends[sort.SearchInts(p.ends, offset)] == offset }
	return (m.start == 0 || isEnd(m.start)) && isEnd(m.end)
}

// matches lists the places where the parts stand in order, one for each line on which they can start.
func (p *page) matches(parts []string) []match {
	if p == nil || parts[0] == "" {
		return nil
	}
	var matches []match
	for offset, tried := p.ownFrom, 0; tried < maxMatches; tried++ {
		i := strings.Index(p.squeezed[offset:], parts[0])
		if i < 0 || offset+i >= p.ownTo {
			break
		}
		start := offset + i
		if end, follows := p.follow(start+len(parts[0]), parts[1:]); follows {
			matches = append(matches, match{start, end})
		}
		offset = p.ends[p.lineAt(start)-1]
	}
	return matches
}

// follow finds each part soon after the one before it, and returns where the last one ends.
func (p *page) follow(offset int, parts []string) (int, bool) {
	for _, part := range parts {
		lastLine := min(p.lineAt(offset-1)+maxElided, len(p.ends))
		limit := min(p.ends[lastLine-1]+len(part), len(p.squeezed))
		i := strings.Index(p.squeezed[offset:limit], part)
		if i < 0 || p.lineAt(offset+i) > lastLine {
			return 0, false
		}
		offset += i + len(part)
	}
	return offset, true
}

func (p *page) lineAt(offset int) int { return sort.SearchInts(p.ends, offset+1) + 1 }

func (p *page) excerpt(from, to int) *run.Excerpt {
	first := max(from-contextLines, 1)
	last := min(to+contextLines, first+maxExcerptLines-1, len(p.lines))
	excerpt := &run.Excerpt{FirstLine: p.linesBefore + first}
	for _, line := range p.lines[first-1 : last] {
		excerpt.Lines = append(excerpt.Lines, text.Clip(line, maxExcerptWidth))
	}
	return excerpt
}
