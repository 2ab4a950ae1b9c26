package fakeforge

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/store"
)

// The GitLab is self-hosted, and its project is in a subgroup.
const (
	gitLabHost    = "gitlab.example.com"
	gitLabProject = "acme/tools/calc"
)

const glabSettings = `check_update: false
telemetry: false
hosts:
  %s:
    api_host: %s
    api_protocol: http
    token: dummy
`

// gitLab has the shapes of GitLab's REST API, as far as synod reads them.
type gitLab struct {
	*Forge
	// people gives each name that was shown an id, which is its place plus one.
	people []string
	// merges has, for a head, the commit on which its merged results pipeline runs.
	merges map[string]string
}

type project struct {
	ID   int    `json:"id"`
	Path string `json:"path_with_namespace"`
}

var upstreamProject, forkProject = project{1, gitLabProject}, project{2, "me/calc"}

func projectOf(r request) project {
	switch r.PathValue("project") {
	case "1", gitLabProject, "acme/calc":
		return upstreamProject
	case "2", forkProject.Path:
		return forkProject
	default:
		return project{}
	}
}

func sourceOf(p *Pull) project {
	if p.inFork() {
		return forkProject
	}
	return upstreamProject
}

func (f *Forge) startGitLab() error {
	g := &gitLab{Forge: f, merges: map[string]string{}}
	mux := http.NewServeMux()
	f.route(mux, "GET /api/v4/user", func(request) response { return ok(g.user(me)) })
	f.route(mux, "GET /api/v4/users/{id}", g.showUser)
	const mr = "~/merge_requests/{pull}"
	for pattern, handle := range map[string]func(request) response{
		"GET ~":                                         func(r request) response { return ok(projectOf(r)) },
		"GET ~/members/all/{id}":                        g.member,
		"GET ~/issues/3":                                g.issue,
		"GET ~/issues/3/notes":                          g.issueNotes,
		"GET ~/merge_requests":                          g.listMerges,
		"POST ~/merge_requests":                         g.openMerge,
		"GET " + mr:                                     g.getMerge,
		"PUT " + mr:                                     g.editMerge,
		"GET " + mr + "/versions":                       func(r request) response { return page(r, g.versions(r.pull)) },
		"GET " + mr + "/versions/{id}":                  g.getVersion,
		"GET " + mr + "/discussions":                    g.listDiscussions,
		"POST " + mr + "/discussions":                   g.addDiscussion,
		"POST " + mr + "/discussions/{hash}/notes":      g.addReply,
		"POST " + mr + "/notes":                         g.addNote,
		"PUT " + mr + "/notes/{id}":                     g.editNote,
		"GET ~/repository/commits/{sha}":                g.commit,
		"GET ~/repository/commits/{sha}/merge_requests": g.mergesOfCommit,
		"GET ~/repository/commits/{sha}/statuses":       g.statuses,
		"GET ~/pipelines":                               g.listPipelines,
		"GET ~/pipelines/{id}/jobs":                     g.jobs,
		"GET ~/pipelines/{id}/bridges":                  func(r request) response { return page(r, []gitLabJob{}) },
		"GET ~/jobs/{id}/trace":                         g.trace,
		"POST ~/jobs/{id}/retry":                        g.retry,
	} {
		f.route(mux, strings.Replace(pattern, "~", "/api/v4/projects/{project}", 1), func(r request) response {
			switch {
			case projectOf(r).ID == 0, r.pull != nil && projectOf(r) != upstreamProject:
				return refusal(http.StatusNotFound)
			case r.Method != http.MethodGet && !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json"):
				return refusal(http.StatusUnsupportedMediaType)
			default:
				return handle(r)
			}
		})
	}
	server := httptest.NewServer(mux)
	f.servers = append(f.servers, server)
	settings := fmt.Sprintf(glabSettings, gitLabHost, server.Listener.Addr())
	return store.Write(f.path("home/.config/glab-cli/config.yml"), []byte(settings))
}

type gitLabUser struct {
	ID       int    `json:"id"`
	Username string `json:"username"`
	// Bot is told only to who asks for that user.
	Bot bool `json:"bot,omitempty"`
}

func (g *gitLab) user(login string) gitLabUser {
	if !slices.Contains(g.people, login) {
		g.people = append(g.people, login)
	}
	return gitLabUser{ID: slices.Index(g.people, login) + 1, Username: login}
}

func (g *gitLab) login(r request) string {
	if r.id() < 1 || r.id() > len(g.people) {
		return ""
	}
	return g.people[r.id()-1]
}

func (g *gitLab) showUser(r request) response {
	return ok(gitLabUser{r.id(), g.login(r), isBot(g.login(r))})
}

// member knows one who may only read: "reporter".
func (g *gitLab) member(r request) response {
	type membership struct {
		Level int    `json:"access_level"`
		State string `json:"state"`
	}
	const reporter, developer = 20, 30
	switch {
	case g.troubled(troubleAccess):
		return refusal(http.StatusForbidden)
	case canWrite(g.login(r)):
		return ok(membership{developer, "active"})
	case g.login(r) == "reporter":
		return ok(membership{reporter, "active"})
	default:
		return refusal(http.StatusNotFound)
	}
}

func (*gitLab) issue(request) response {
	return ok(struct {
		Title       string `json:"title"`
		Description string `json:"description"`
		Notes       int    `json:"user_notes_count"`
	}{issueTitle, issueBody, 1})
}

func (g *gitLab) issueNotes(r request) response {
	return page(r, []note{
		{Body: "changed the description", Author: g.user(maintainer), System: true},
		{Body: issueComment, Author: g.user(stranger)},
		{Body: "For members only.", Author: g.user(maintainer), Internal: true},
	})
}

var quickAction = regexp.MustCompile(`(?im)^/[a-z_]+(?: .*)?$`)

// runQuickActions takes them out of a text, as GitLab does. It is stricter, since it also looks into code blocks.
func (g *gitLab) runQuickActions(body string) string {
	body = strings.ReplaceAll(body, "\r", "")
	g.state.QuickActions = append(g.state.QuickActions, quickAction.FindAllString(body, -1)...)
	return strings.TrimSpace(quickAction.ReplaceAllString(body, ""))
}

type mergeRequest struct {
	IID           int        `json:"iid"`
	URL           string     `json:"web_url"`
	State         string     `json:"state"`
	Title         string     `json:"title"`
	Description   string     `json:"description"`
	Author        gitLabUser `json:"author"`
	SourceBranch  string     `json:"source_branch"`
	TargetBranch  string     `json:"target_branch"`
	SourceProject int        `json:"source_project_id"`
	TargetProject int        `json:"target_project_id"`
	SHA           string     `json:"sha"`
	// HeadPipeline is in no list.
	HeadPipeline *pipeline `json:"head_pipeline,omitempty"`
}

func (g *gitLab) showMerge(p *Pull) mergeRequest {
	shown := mergeRequest{
		IID: p.Number, URL: fmt.Sprintf("https://%s/%s/-/merge_requests/%d", gitLabHost, gitLabProject, p.Number),
		State: string(p.State), Title: p.Title, Description: p.Body, Author: g.user(p.Author), SHA: g.head(p),
		SourceBranch: p.branch(), TargetBranch: p.Target, SourceProject: sourceOf(p).ID, TargetProject: upstreamProject.ID,
	}
	if p.State == handoff.PullOpen {
		shown.State = "opened"
	}
	return shown
}

func (g *gitLab) getMerge(r request) response {
	shown := g.showMerge(r.pull)
	shown.HeadPipeline = g.headPipeline(r.pull)
	return ok(shown)
}

func (g *gitLab) listMerges(r request) response {
	return page(r, each(g.state.allPulls(), func(p *Pull) bool {
		return projectOf(r) == upstreamProject && p.branch() == r.URL.Query().Get("source_branch")
	}, g.showMerge))
}

// invalid is how GitLab refuses a model's fields. glab prints no status for it.
func invalid(status int, why string) response {
	return response{status: status, body: struct {
		Message []string `json:"message"`
	}{[]string{why}}}
}

// openMerge is asked of the project that has the branch.
func (g *gitLab) openMerge(r request) response {
	proposal := sent[mergeRequest](r)
	if cmp.Or(proposal.TargetProject, projectOf(r).ID) != upstreamProject.ID {
		return invalid(http.StatusUnprocessableEntity, "this fake has merge requests only in the upstream project")
	}
	owner, _, _ := strings.Cut(projectOf(r).Path, "/")
	pull, err := g.open(Pull{
		Author: me, Title: proposal.Title, Body: g.runQuickActions(proposal.Description),
		Head: owner + ":" + proposal.SourceBranch, Target: proposal.TargetBranch,
	})
	switch {
	case errors.Is(err, errOpenAlready):
		return invalid(http.StatusConflict, err.Error())
	case err != nil:
		return invalid(http.StatusBadRequest, err.Error())
	default:
		return ok(g.showMerge(pull))
	}
}

func (g *gitLab) editMerge(r request) response {
	change := sent[mergeRequest](r)
	r.pull.Title, r.pull.Body = change.Title, g.runQuickActions(change.Description)
	return ok(g.showMerge(r.pull))
}
