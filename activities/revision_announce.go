package activities

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// revisionText is what a run has to say on its pull request, after what the held runs before it have left unsaid.
// If the first handoff is among those, it begins with the title.
func (a *Activities) revisionText(ctx context.Context, current *record.Record) (string, error) {
	own := report.Revision(current)
	held := current.Handoff.Revision.Continues
	if held == "" {
		return own, nil
	}
	if err := a.Describe(ctx, Target{Run: held}); err != nil {
		return "", err
	}
	before, err := os.ReadFile(a.Home.Run(held).Path(store.ProposalFile))
	return strings.TrimSpace(text.DecodeSource(before)) + "\n\n" + own, err
}

// AnnounceRevision adds the revision to the pull request's description, and replies in the threads that it took.
// It opens the pull request if the revision has made the branch's first push.
func (a *Activities) AnnounceRevision(ctx context.Context, t Target) (Opened, error) {
	folder := a.Home.Run(t.Run)
	target, err := targetOf(folder)
	if err != nil {
		return Opened{}, err
	}
	revision := target.spec.Revision()
	switch {
	case revision.Head == "":
		return a.OpenPull(ctx, t)
	case revision.Pull == nil:
		return Opened{Left: "synod knows of no pull request for the branch"}, nil
	}
	host, err := forge.Open(ctx, revision.Pull.Repo, target.shell)
	if err != nil {
		return Opened{}, err
	}
	left, err := addToDescription(ctx, host, folder, revision.Pull.Number)
	if err != nil {
		return Opened{}, err
	}
	return Opened{URL: revision.URL, Left: left}, replyInThreads(ctx, host, folder, revision)
}

// addToDescription only ever appends, so that nothing which a person has written there is lost.
func addToDescription(ctx context.Context, host forge.Forge, folder store.Folder, number int) (left string, err error) {
	data, err := os.ReadFile(folder.Path(store.ProposalFile))
	if err != nil {
		return "", err
	}
	decoded, isText := text.Decode(data)
	if !isText {
		return "its file is not text", nil
	}
	current, err := host.Pull(ctx, number)
	if err != nil {
		return "", err
	}
	mark := "<!-- synod revision " + folder.ID + " -->"
	addition := strings.TrimSpace(folder.Secrets().Text(decoded.Text))
	body := strings.TrimSpace(current.Body+"\n\n"+mark) + "\n\n" + addition
	switch {
	case addition == "", strings.Contains(current.Body, mark):
		return "", nil
	case len(body) > forge.MaxBody:
		return "it has no room for more", nil
	default:
		return "", host.Redescribe(ctx, number, current.Title, body)
	}
}

func replyInThreads(ctx context.Context, host forge.Forge, folder store.Folder, revision *handoff.Revision) error {
	if len(revision.Replies) == 0 {
		return nil
	}
	current, err := folder.Record()
	if err != nil {
		return err
	}
	threads, err := host.Threads(ctx, revision.Pull.Number)
	if err != nil {
		return err
	}
	for _, reply := range revision.Replies {
		i := slices.IndexFunc(threads, func(thread handoff.Thread) bool { return thread.ID == reply.Thread })
		if i < 0 { // it has been deleted
			continue
		}
		body := folder.Secrets().Text(report.RevisionReply(current, reply.Criterion, false))
		if err := host.Reply(ctx, revision.Pull.Number, threads[i], reply.Comment, body); err != nil {
			return err
		}
	}
	return nil
}
