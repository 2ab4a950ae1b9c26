package fakeforge

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

type note struct {
	ID         int        `json:"id"`
	Body       string     `json:"body"`
	Author     gitLabUser `json:"author"`
	Created    time.Time  `json:"created_at"`
	System     bool       `json:"system"`
	Internal   bool       `json:"internal"`
	Resolvable bool       `json:"resolvable"`
	Resolved   bool       `json:"resolved"`
	Position   *position  `json:"position,omitempty"`
}

type position struct {
	Type    string `json:"position_type"`
	Base    string `json:"base_sha"`
	Start   string `json:"start_sha"`
	Head    string `json:"head_sha"`
	OldPath string `json:"old_path"`
	NewPath string `json:"new_path"`
	OldLine int    `json:"old_line,omitempty"`
	NewLine int    `json:"new_line"`
}

type discussion struct {
	ID    string `json:"id"`
	Notes []note `json:"notes"`
}

func hashOf(first *Post) string { return fmt.Sprintf("%040x", first.ID) }

func (g *gitLab) showNote(p *Post) note {
	first := g.state.post(cmp.Or(p.ReplyTo, p.ID))
	shown := note{
		ID: p.ID, Body: p.Body, Author: g.user(p.User.Login), Created: p.At,
		Resolvable: p.Path != "" || first.Resolved, Resolved: first.Resolved,
	}
	if p.Path != "" {
		shown.Position = &position{Type: "text", Head: g.state.pull(p.Pull).Commit, NewPath: p.Path, NewLine: p.Line}
	}
	return shown
}

func (g *gitLab) showDiscussion(first *Post) discussion {
	belongs := func(p *Post) bool { return p == first || p.ReplyTo == first.ID }
	return discussion{hashOf(first), each(g.state.posts(), belongs, g.showNote)}
}

func (g *gitLab) listDiscussions(r request) response {
	g.head(r.pull)
	pushed := discussion{"0", []note{{Body: "added 1 commit", Author: g.user(maintainer), System: true}}}
	opens := func(p *Post) bool { return p.Pull == r.pull.Number && p.ReplyTo == 0 }
	return page(r, append(each(g.state.posts(), opens, g.showDiscussion), pushed))
}

func (g *gitLab) addNote(r request) response {
	post := Post{Pull: r.pull.Number, User: User{me}, Body: g.runQuickActions(sent[note](r).Body)}
	return ok(g.showNote(g.state.addReview(post)))
}

func (g *gitLab) addReply(r request) response {
	first := find(g.state.posts(), func(p *Post) bool { return hashOf(p) == r.PathValue("hash") })
	if first == nil {
		return refusal(http.StatusNotFound)
	}
	return ok(g.showNote(g.state.addReply(first, me, g.runQuickActions(sent[note](r).Body))))
}

func (g *gitLab) editNote(r request) response {
	post := g.state.post(r.id())
	if post == nil || post.User.Login != me {
		return refusal(http.StatusForbidden)
	}
	post.Body = g.runQuickActions(sent[note](r).Body)
	return ok(g.showNote(post))
}

var linesAbove = regexp.MustCompile("(?m)^`{3,}suggestion:-([1-9][0-9]*)\\+0$")

func (g *gitLab) addDiscussion(r request) response {
	posted := sent[note](r)
	above := linesAbove.FindStringSubmatch(posted.Body)
	troubled := g.troubled(troubleComments) || above != nil && g.troubled(troubleRanges)
	if troubled || posted.Position == nil || !g.isOnDiff(r.pull, *posted.Position) {
		return invalid(http.StatusBadRequest, "line_code must be a valid line code")
	}
	post := Post{
		Pull: r.pull.Number, User: User{me}, Body: g.runQuickActions(posted.Body),
		Path: posted.Position.NewPath, Line: posted.Position.NewLine,
	}
	if above != nil {
		count, _ := strconv.Atoi(above[1]) // digits
		post.StartLine = post.Line - count
	}
	return ok(g.showDiscussion(g.state.addComment(post)))
}

type version struct {
	ID    int        `json:"id"`
	Base  string     `json:"base_commit_sha"`
	Start string     `json:"start_commit_sha"`
	Head  string     `json:"head_commit_sha"`
	Diffs []fileDiff `json:"diffs,omitempty"`
}

type fileDiff struct {
	OldPath string `json:"old_path"`
	NewPath string `json:"new_path"`
	Diff    string `json:"diff"`
}

// versions has only the latest.
func (g *gitLab) versions(p *Pull) []version {
	start, err := g.resolve("refs/heads/" + p.Target)
	if err != nil {
		return nil
	}
	base, err := g.git("merge-base", start, g.head(p))
	if err != nil {
		return nil
	}
	return []version{{ID: 1, Base: base, Start: start, Head: p.Commit}}
}

func (g *gitLab) getVersion(r request) response {
	for _, v := range g.versions(r.pull) {
		v.Diffs = g.diffs(v)
		return ok(v)
	}
	return refusal(http.StatusNotFound)
}

func (g *gitLab) diffs(v version) []fileDiff {
	changed, _ := g.git("diff", "--name-status", "-M", v.Base, v.Head) // both commits were just resolved
	var diffs []fileDiff
	for line := range strings.Lines(changed) {
		paths := strings.Split(strings.TrimSpace(line), "\t")[1:]
		file := fileDiff{OldPath: paths[0], NewPath: paths[len(paths)-1]}
		patch, _ := g.git("diff", "-M", v.Base, v.Head, "--", file.OldPath, file.NewPath)
		if _, hunks, found := strings.Cut(patch, "\n@@"); found {
			file.Diff = "@@" + hunks + "\n"
		}
		diffs = append(diffs, file)
	}
	return diffs
}

// isOnDiff wants both paths of the file and, for a line that has not changed, both its numbers.
func (g *gitLab) isOnDiff(p *Pull, at position) bool {
	for _, v := range g.versions(p) {
		if at.Type != "text" || at.Base != v.Base || at.Start != v.Start || at.Head != v.Head {
			return false
		}
		for _, file := range g.diffs(v) {
			if file.OldPath == at.OldPath && file.NewPath == at.NewPath {
				return slices.Contains(linePairs(file.Diff), [2]int{at.OldLine, at.NewLine})
			}
		}
	}
	return false
}

var hunkStart = regexp.MustCompile(`^@@ -(\d+)\S* \+(\d+)`)

// linePairs has the old and the new number of each line on a diff's new side. An added line has no old one.
func linePairs(diff string) (pairs [][2]int) {
	var before, after int
	for line := range strings.Lines(diff) {
		switch line[0] {
		case '@':
			starts := hunkStart.FindStringSubmatch(line)
			before, _ = strconv.Atoi(starts[1]) // digits
			after, _ = strconv.Atoi(starts[2])
		case '-':
			before++
		case '+':
			pairs = append(pairs, [2]int{0, after})
			after++
		case ' ':
			pairs = append(pairs, [2]int{before, after})
			before, after = before+1, after+1
		}
	}
	return pairs
}
