package intake

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent/prompt"
	"github.com/synod/synod/internal/text"
)

// maxGuidance is what a prompt holds of the project's notes: about 16,000 tokens.
const maxGuidance = 64 << 10

var guidanceFiles = []string{"AGENTS.md", "CLAUDE.md"}

// takeGuidance reads the project's notes for agents from the base, so that a change cannot instruct its reviewers.
func (d *draft) takeGuidance(ctx context.Context) error {
	objects, err := d.Source.Objects(ctx)
	if err != nil {
		return err
	}
	commit := cmp.Or(d.spec.Base(), d.spec.Start().Build.Base, d.spec.Snapshot.Commit)
	size := 0
	seen := map[string]bool{}
	queue := append(d.reviewGuidancePaths(), d.guidancePaths()...) // what is meant for reviews gets its room first
	for ; len(queue) > 0 && err == nil; queue = queue[1:] {
		data, _ := objects.Read(commit, queue[0])
		content := d.decode(queue[0], data)
		if content == "" || seen[content] { // one name is often a link to the other
			continue
		}
		seen[content] = true
		if size+len(content) > maxGuidance {
			d.note("%s is too long for the prompts; the agents could only find it in their checkouts.", queue[0])
			continue
		}
		size += len(content)
		queue = append(queue, imports(queue[0], content)...)
		err = d.freeze("guidance", &d.spec.Guidance, Input{queue[0], text.Held(content)})
	}
	return errors.Join(objects.Close(), err)
}

func (d *draft) reviewGuidancePaths() []string {
	if d.spec.Change == nil || d.spec.Builds() {
		return nil
	}
	return d.inGuidanceDirs(prompt.ReviewGuidanceFile)
}

func (d *draft) guidancePaths() []string {
	return append(d.inGuidanceDirs(guidanceFiles...), ".claude/CLAUDE.md")
}

// inGuidanceDirs covers the root, and each folder that leads to a changed file or to the scope.
func (d *draft) inGuidanceDirs(names ...string) []string {
	dirs := []string{"."}
	var leaves []string
	for _, glob := range d.Paths {
		leaves = append(leaves, path.Join(glob, "any"))
	}
	if d.spec.Change != nil {
		for _, file := range d.spec.Change.Files {
			leaves = append(leaves, file.Path)
		}
	}
	for _, leaf := range leaves {
		for dir := path.Dir(leaf); dir != "." && dir != "/"; dir = path.Dir(dir) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs[1:])
	paths := []string{}
	for _, dir := range slices.Compact(dirs) {
		for _, name := range names {
			paths = append(paths, path.Join(dir, name))
		}
	}
	return paths
}

// imports lists the Markdown files that a CLAUDE.md pulls in with @path.
func imports(from, content string) []string {
	var paths []string
	for word := range strings.FieldsSeq(content) {
		if name, ok := strings.CutPrefix(strings.TrimRight(word, ".,;:)"), "@"); ok && path.Ext(name) == ".md" {
			paths = append(paths, path.Join(path.Dir(from), name))
		}
	}
	return paths
}
