package fakeforge

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/store"
)

// gitHub has the shapes of GitHub's REST API, as far as synod reads them.
type gitHub struct{ *Forge }

func (f *Forge) startGitHub(mux *http.ServeMux) error {
	g := gitHub{f}
	for pattern, handle := range map[string]func(request) response{
		"GET /user":                                 func(request) response { return ok(gitHubUserOf(me)) },
		"POST /graphql":                             g.reviewThreads,
		"GET ~/collaborators/{login}/permission":    g.permission,
		"GET ~/issues/3":                            g.issue,
		"GET ~/issues/3/comments":                   g.issueComments,
		"GET ~/pulls":                               g.listPulls,
		"POST ~/pulls":                              g.openPull,
		"GET ~/pulls/{pull}":                        func(r request) response { return ok(g.showPull(r.pull)) },
		"PATCH ~/pulls/{pull}":                      g.editPull,
		"GET ~/pulls/{pull}/reviews":                g.listReviews,
		"POST ~/pulls/{pull}/reviews":               g.addReview,
		"PUT ~/pulls/{pull}/reviews/{id}":           g.editPost,
		"GET ~/pulls/{pull}/comments":               func(r request) response { return g.listComments(r, true) },
		"POST ~/pulls/{pull}/comments":              g.addOnDiff,
		"POST ~/pulls/{pull}/comments/{id}/replies": g.addReply,
		"PATCH ~/pulls/comments/{id}":               g.editPost,
		"GET ~/issues/{pull}/comments":              func(r request) response { return g.listComments(r, false) },
		"POST ~/issues/{pull}/comments":             g.addToConversation,
		"GET ~/commits/{commit}/check-runs":         g.checkRuns,
		"GET ~/commits/{commit}/status":             g.statuses,
		"GET ~/actions/jobs/{id}/logs":              g.redirectToLog,
		"GET /logs/{id}":                            g.log,
		"POST ~/actions/jobs/{id}/rerun":            g.rerun,
	} {
		f.route(mux, strings.Replace(pattern, "~", "/repos/acme/calc", 1), handle)
	}
	settings := "version: \"1\"\nhttp_unix_socket: " + f.path(socketFile) + "\n"
	return store.Write(f.path("home/.config/gh/config.yml"), []byte(settings))
}

type gitHubUser struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

func gitHubUserOf(login string) gitHubUser {
	if isBot(login) {
		return gitHubUser{login + "[bot]", "Bot"}
	}
	return gitHubUser{login, "User"}
}

func (g gitHub) permission(r request) response {
	type granted struct {
		Permission string `json:"permission"`
	}
	switch {
	case g.troubled(troubleAccess):
		return response{status: http.StatusForbidden, body: message{"Must have push access to view collaborator permission."}}
	case canWrite(strings.TrimSuffix(r.PathValue("login"), "[bot]")):
		return ok(granted{"write"})
	default:
		return ok(granted{"read"})
	}
}

func (gitHub) issue(request) response {
	return ok(struct {
		Title    string `json:"title"`
		Body     string `json:"body"`
		Comments int    `json:"comments"`
	}{issueTitle, issueBody, 1})
}

func (gitHub) issueComments(r request) response {
	return page(r, []gitHubPost{{Body: issueComment, User: gitHubUserOf(stranger), Association: "NONE"}})
}

type gitHubPull struct {
	Number   int          `json:"number"`
	URL      string       `json:"html_url"`
	State    string       `json:"state"`
	MergedAt *time.Time   `json:"merged_at"`
	Title    string       `json:"title"`
	Body     string       `json:"body"`
	User     gitHubUser   `json:"user"`
	Base     gitHubBranch `json:"base"`
	Head     gitHubBranch `json:"head"`
}

type gitHubBranch struct {
	Ref  string     `json:"ref"`
	SHA  string     `json:"sha"`
	Repo gitHubRepo `json:"repo"`
}

type gitHubRepo struct {
	FullName string `json:"full_name"`
}

func gitHubURL(number int) string { return fmt.Sprint("https://github.com/acme/calc/pull/", number) }

func (g gitHub) showPull(p *Pull) gitHubPull {
	shown := gitHubPull{
		Number: p.Number, URL: gitHubURL(p.Number), State: "closed", Title: p.Title, Body: p.Body,
		User: gitHubUserOf(p.Author), Base: gitHubBranch{Ref: p.Target, Repo: gitHubRepo{"acme/calc"}},
		Head: gitHubBranch{p.branch(), g.head(p), gitHubRepo{p.owner() + "/calc"}},
	}
	switch p.State {
	case handoff.PullOpen:
		shown.State = "open"
	case handoff.PullMerged:
		shown.MergedAt = new(time.Now())
	}
	return shown
}

func (g gitHub) listPulls(r request) response {
	query := r.URL.Query()
	return page(r, each(g.state.allPulls(), func(p *Pull) bool {
		return p.Head == query.Get("head") && (query.Get("state") == "all" || p.State == handoff.PullOpen)
	}, g.showPull))
}

type gitHubProposal struct{ Title, Body, Head, Base string }

func (g gitHub) openPull(r request) response {
	proposal := sent[gitHubProposal](r)
	pull, err := g.open(Pull{
		Author: me, Title: proposal.Title, Body: proposal.Body, Head: proposal.Head, Target: proposal.Base,
	})
	if err != nil {
		return response{status: http.StatusUnprocessableEntity, body: message{err.Error()}}
	}
	return ok(g.showPull(pull))
}

func (g gitHub) editPull(r request) response {
	change := sent[gitHubProposal](r)
	r.pull.Title, r.pull.Body = change.Title, change.Body
	return ok(g.showPull(r.pull))
}

type gitHubPost struct {
	ID          int          `json:"id"`
	Node        string       `json:"node_id"`
	URL         string       `json:"html_url"`
	Body        string       `json:"body"`
	User        gitHubUser   `json:"user"`
	Association string       `json:"author_association"`
	Created     time.Time    `json:"created_at,omitzero"`
	Submitted   time.Time    `json:"submitted_at,omitzero"`
	State       string       `json:"state,omitempty"`
	InReplyTo   int          `json:"in_reply_to_id,omitempty"`
	Path        string       `json:"path,omitempty"`
	Line        int          `json:"line,omitempty"`
	StartLine   int          `json:"start_line,omitempty"`
	Comments    []gitHubPost `json:"comments,omitempty"`
}

func nodeOf(p *Post) string { return fmt.Sprint("PRRC_", p.ID) }

// showPost calls everybody a member, as GitHub does for those of an organisation who may only read.
func (gitHub) showPost(p *Post) gitHubPost {
	shown := gitHubPost{
		ID: p.ID, Node: nodeOf(p), Body: p.Body, User: gitHubUserOf(p.User.Login), Association: "MEMBER", Created: p.At,
		Path: p.Path, Line: p.Line, StartLine: p.StartLine,
	}
	anchor := "#issuecomment-"
	switch {
	case p.ID >= firstReview:
		anchor = "#pullrequestreview-"
		shown.State, shown.Submitted, shown.Created = "COMMENTED", p.At, time.Time{}
	case p.Path != "":
		anchor = "#discussion_r"
		shown.InReplyTo = p.ReplyTo
	}
	shown.URL = fmt.Sprint(gitHubURL(p.Pull), anchor, p.ID)
	return shown
}

func (g gitHub) listReviews(r request) response {
	return page(r, each(g.state.Reviews, func(p *Post) bool { return p.Pull == r.pull.Number }, g.showPost))
}

func (g gitHub) listComments(r request, onDiff bool) response {
	listed := func(p *Post) bool { return p.Pull == r.pull.Number && (p.Path != "") == onDiff }
	return page(r, each(g.state.Comments, listed, g.showPost))
}

// misplaced knows the sample's diff, which starts at the third line.
func (g gitHub) misplaced(c gitHubPost) bool {
	const firstLine = 3
	badRange := c.StartLine < firstLine || c.StartLine >= c.Line || g.troubled(troubleRanges)
	return c.Path == "" || c.Line < firstLine || c.StartLine != 0 && badRange || g.troubled(troubleComments)
}

func (c gitHubPost) on(pull *Pull) Post {
	return Post{Pull: pull.Number, User: User{me}, Body: c.Body, Path: c.Path, Line: c.Line, StartLine: c.StartLine}
}

func (g gitHub) addReview(r request) response {
	review := sent[gitHubPost](r)
	if slices.ContainsFunc(review.Comments, g.misplaced) {
		return refusal(http.StatusUnprocessableEntity)
	}
	for _, comment := range review.Comments {
		g.state.addComment(comment.on(r.pull))
	}
	return ok(g.showPost(g.state.addReview(review.on(r.pull))))
}

func (g gitHub) addOnDiff(r request) response {
	comment := sent[gitHubPost](r)
	if g.misplaced(comment) {
		return refusal(http.StatusUnprocessableEntity)
	}
	return ok(g.showPost(g.state.addComment(comment.on(r.pull))))
}

func (g gitHub) addToConversation(r request) response {
	return ok(g.showPost(g.state.addComment(sent[gitHubPost](r).on(r.pull))))
}

func (g gitHub) addReply(r request) response {
	first := g.state.post(r.id())
	if first == nil || first.Path == "" || first.ReplyTo != 0 {
		return refusal(http.StatusNotFound)
	}
	return ok(g.showPost(g.state.addReply(first, me, sent[gitHubPost](r).Body)))
}

func (g gitHub) editPost(r request) response {
	post := g.state.post(r.id())
	if post == nil || post.User.Login != me {
		return refusal(http.StatusNotFound)
	}
	post.Body = sent[gitHubPost](r).Body
	return ok(g.showPost(post))
}
