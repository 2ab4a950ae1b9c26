package report

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

const maxTitle = 120

// A title is not Markdown, so no code span can shield a part of it. A squash merge also makes it a commit's subject,
// where a reference closes an issue.
var (
	titleMention   = regexp.MustCompile(`(^|[^\w@])@+(\w)`)
	titleReference = regexp.MustCompile(`(?i) ?(?:#+|\bgh-)(\d)`)
	titleAddress   = regexp.MustCompile(`(?i)https?:/{2,}`)
)

// plainTitle is foreign text as a title that notifies nobody and refers to no issue.
func plainTitle(s string) string {
	title := text.Line(s)
	for before := ""; title != before; { // taking one out can make another
		before = title
		title = titleAddress.ReplaceAllString(title, "")
		title = titleMention.ReplaceAllString(title, "$1$2")
		title = titleReference.ReplaceAllString(title, " no. $1")
	}
	return text.Clip(strings.TrimSpace(title), maxTitle)
}

// withoutQuickActions escapes a slash that starts a line, since GitLab would carry out "/close" or "/merge".
func withoutQuickActions(page string) string {
	var out strings.Builder
	atStart := true
	for kind, piece := range pieces(page) {
		if atStart && kind == plainCharacter && piece == "/" {
			out.WriteString(`\`)
		}
		out.WriteString(piece)
		atStart = strings.HasSuffix(piece, "\n") || atStart && piece == " "
	}
	return out.String()
}

// localPaths takes this machine's folders out of a text. They mean nothing to a reviewer, and can name the user.
type localPaths []localFolder

type localFolder struct {
	pattern *regexp.Regexp
	// prefix replaces the folder at the start of a longer path, and name replaces it where it stands alone.
	prefix, name string
}

func localPathsOf(r *record.Record) localPaths {
	var paths localPaths
	add := func(dir, below, prefix, name string) {
		if filepath.IsAbs(dir) && filepath.Dir(dir) != dir {
			pattern := regexp.MustCompile(`(^|[^\w./~-]|://)` + regexp.QuoteMeta(dir) + below + `(/|[^\w-]|$)`)
			paths = append(paths, localFolder{pattern, prefix, name})
		}
	}
	synodHome := filepath.Dir(filepath.Dir(r.Dir))
	userHome, _ := os.UserHomeDir() // without one there is none to hide
	add(synodHome, `/repos/[^/\s]+/[^/\s]+/\d+/work`, "", ".")
	add(synodHome, "", "$SYNOD_HOME/", "$SYNOD_HOME")
	add(r.Repository.Root, "", "", ".")
	add(userHome, "", "~/", "~")
	return paths
}

func (paths localPaths) hide(s string) string {
	s = text.Safe(s)
	for _, folder := range paths {
		for before := ""; s != before; { // two matches may share the character between them
			before = s
			s = folder.pattern.ReplaceAllStringFunc(s, folder.replace)
		}
	}
	return s
}

func (f localFolder) replace(match string) string {
	groups := f.pattern.FindStringSubmatch(match)
	before, after := groups[1], groups[2]
	if after == "/" {
		return before + f.prefix
	}
	return before + f.name + after
}
