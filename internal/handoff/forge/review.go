package forge

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
)

const (
	// MaxBody bounds the Markdown that synod writes for a body. GitHub takes 65,536 characters with what is added to it.
	MaxBody, maxMemory = 30_000, 35_000
	maxWholeBody       = 65_300
)

// Review is what synod has to say on a pull request.
type Review struct {
	Commit   string
	Body     string
	Comments []Comment
	// Memory travels hidden in the body, for a runner that has no earlier run.
	Memory analysis.Previous
}

// Comment is a finding on a line of the diff or, with no line, only an update to a comment that exists.
type Comment struct {
	Finding string `json:"-"`
	Body    string `json:"body"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Side    string `json:"side"`
	Commit  string `json:"commit_id,omitempty"`
	// StartLine and StartSide are set for a comment on several lines, of which Line is the last.
	StartLine int    `json:"start_line,omitempty"`
	StartSide string `json:"start_side,omitempty"`
	// Brief is the finding in one line, for a body that has no room for more.
	Brief string `json:"-"`
	// Suggestion is posted instead, if the forge takes it.
	Suggestion *Suggestion `json:"-"`
}

// marked is the comment as it is sent, with the mark by which a later run finds it.
func (c Comment) marked() Comment {
	c.Body += c.mark()
	c.Side = rightSide
	if c.Suggestion != nil {
		suggestion := *c.Suggestion
		suggestion.Body += c.mark()
		c.Suggestion = &suggestion
	}
	return c
}

func (c Comment) mark() string { return mark(markFinding, c.Finding) }

var memoryMark = regexp.MustCompile(`<!-- synod:review ([\w+/=]*) -->\s*$`)

// recall reads the memory in a review's body. If somebody has edited it, the review starts from scratch.
func recall(body string) *analysis.Previous {
	parts := memoryMark.FindStringSubmatch(body)
	if parts == nil {
		return nil
	}
	var memory analysis.Previous
	data, _ := base64.StdEncoding.DecodeString(parts[1])
	if json.Unmarshal(data, &memory) != nil {
		return nil
	}
	return &memory
}

// remember drops the last findings, which matter least, until the rest fit. Dismissals get at most half of the room.
func remember(memory analysis.Previous) string {
	for len(encode(analysis.Previous{Dismissed: memory.Dismissed})) > maxMemory/2 {
		// Without its finding, the reply that has made it cannot dismiss anything anew.
		oldest := memory.Dismissed[0].ID
		isIt := func(e analysis.Earlier) bool { return e.ID == oldest && !e.Open() }
		memory.Findings, memory.Dismissed = slices.DeleteFunc(slices.Clone(memory.Findings), isIt), memory.Dismissed[1:]
	}
	for len(encode(memory)) > maxMemory {
		memory.Findings = memory.Findings[:len(memory.Findings)*3/4]
	}
	return mark(markReview, encode(memory))
}

func encode(memory analysis.Previous) string {
	data, _ := json.Marshal(memory) // plain data
	return base64.StdEncoding.EncodeToString(data)
}

// withRefused adds the comments in full if all of them fit within size, and otherwise a line for each that fits.
func withRefused(body string, refused []Comment, size int) string {
	whole := body
	for _, c := range refused {
		whole += "\n\n" + strings.TrimSuffix(c.Body, c.mark())
	}
	if len(whole) <= size {
		return whole
	}
	body += "\n"
	for i, c := range refused {
		line := "\n- " + c.Brief
		if len(body)+len(line) > size {
			return body + fmt.Sprintf("\n- The run's own report has %d more.", len(refused)-i)
		}
		body += line
	}
	return body
}
