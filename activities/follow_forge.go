package activities

import (
	"context"
	"slices"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/follow"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/report"
)

// resultOf makes the error of a call to the forge into a step's result, if the call is worth making again.
func resultOf(err error) (follow.Result, error) {
	if trouble := forge.TroubleOf(err); trouble.Cause != "" {
		return follow.Result{Trouble: trouble}, nil
	}
	return follow.Result{}, err
}

// RerunRequest names the try of a check that is to be repeated.
type RerunRequest struct {
	Run  string `json:"run"`
	Head string `json:"head"`
	Try  string `json:"try"`
}

// RerunCheck has the forge run a check again, unless it has had a later try.
func (a *Activities) RerunCheck(ctx context.Context, in RerunRequest) (follow.Result, error) {
	f, err := a.openFollowed(ctx, in.Run)
	if err != nil {
		return follow.Result{}, err
	}
	checks, err := f.forge.Checks(ctx, in.Head)
	i := slices.IndexFunc(checks, func(check handoff.Check) bool { return check.ID == in.Try })
	if err != nil || i < 0 {
		return resultOf(err)
	}
	return resultOf(f.forge.Rerun(ctx, checks[i]))
}

// ReplyRequest names a comment that has been fixed or refuted.
type ReplyRequest struct {
	Run     string         `json:"run"`
	Comment follow.Comment `json:"comment"`
}

// Reply answers a comment in its thread. It posts nothing if the thread has its reply, or has changed since the vote.
func (a *Activities) Reply(ctx context.Context, in ReplyRequest) (follow.Result, error) {
	f, err := a.openFollowed(ctx, in.Run)
	if err != nil {
		return follow.Result{}, err
	}
	body, err := a.replyTo(in.Comment)
	if err != nil {
		return follow.Result{}, err
	}
	threads, err := f.forge.Threads(ctx, f.number)
	if err != nil {
		return resultOf(err)
	}
	for _, thread := range threads {
		claim, isClaim := follow.ClaimIn(thread)
		if isClaim && claim.Key == in.Comment.Key {
			return resultOf(f.forge.Reply(ctx, f.number, thread, claim.Answers, f.folder.Secrets().Text(body)))
		}
		repliesTo := func(post handoff.Comment) bool { return post.BySynod && post.Answers == in.Comment.Answers }
		if slices.ContainsFunc(thread.Comments, repliesTo) {
			return follow.Result{}, nil
		}
	}
	return follow.Result{Refusal: "the thread has changed meanwhile"}, nil
}

func (a *Activities) replyTo(comment follow.Comment) (string, error) {
	vote, err := a.Home.Run(comment.Vote).Record()
	if err != nil {
		return "", err
	}
	if comment.Status == follow.Refuted {
		return report.RefutingReply(vote, comment.Key), nil
	}
	revision, err := a.Home.Run(comment.Revision).Record()
	if err != nil {
		return "", err
	}
	return report.FixedReply(vote, revision, comment), nil
}
