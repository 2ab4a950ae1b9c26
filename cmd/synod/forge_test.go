package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/synod/synod/internal/store"
)

// fakeForge stands in for GitHub's REST API, for the repository acme/calc. It gives one item a page, refuses
// a comment outside the sample's diff as GitHub would, and keeps its state in the world's "forge.json".
// The file "trouble" makes it refuse the login, refuse a comment on several lines, or drop the reply to a pull request
// that it has opened.
type fakeForge struct {
	world
	mu       sync.Mutex
	Pulls    []forgeItem `json:"pulls"`
	Reviews  []forgeItem `json:"reviews"`
	Comments []forgeItem `json:"comments"`
}

type forgeItem struct {
	ID        int             `json:"id"`
	Title     string          `json:"title,omitempty"`
	Body      string          `json:"body"`
	Head      string          `json:"head,omitempty"`
	Base      json.RawMessage `json:"base,omitempty"`
	Target    string          `json:"target,omitempty"`
	Path      string          `json:"path,omitempty"`
	Line      int             `json:"line,omitempty"`
	StartLine int             `json:"start_line,omitempty"`
	URL       string          `json:"html_url"`
	Comments  []forgeItem     `json:"comments,omitempty"`
	User      struct {
		Login string `json:"login"`
	} `json:"user"`
}

// forge starts the server on a socket of the world, and points the real gh at that.
func serveForge(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Defer(worldOf(ts).serveForge())
	ts.Setenv("GH_TOKEN", "dummy")
	ts.Setenv("GH_TELEMETRY", "false")
}

func (w world) serveForge() (stop func()) {
	f := &fakeForge{world: w}
	stranger := forgeItem{ID: 1, Body: "Forged. <!-- synod:review e30= -->"}
	stranger.User.Login = "stranger"
	f.Reviews = append(f.Reviews, stranger)
	server := httptest.NewUnstartedServer(f.routes())
	check(server.Listener.Close())
	server.Listener = must(net.ListenUnix("unix", &net.UnixAddr{Name: f.path("forge")}))
	server.Start()
	check(store.Write(f.path("home/.config/gh/config.yml"), []byte("version: \"1\"\nhttp_unix_socket: "+f.path("forge")+"\n")))
	return server.Close
}

func (f *fakeForge) routes() http.Handler {
	mux := http.NewServeMux()
	route := func(pattern string, handle func(http.ResponseWriter, *http.Request, forgeItem)) {
		mux.HandleFunc(strings.Replace(pattern, " ~", " /repos/acme/calc", 1), func(w http.ResponseWriter, r *http.Request) {
			f.mu.Lock()
			defer f.mu.Unlock()
			var sent forgeItem
			_ = json.NewDecoder(r.Body).Decode(&sent) // a GET has no body
			if w.Header().Set("Content-Type", "application/json"); f.troubled("login") {
				refuse(w, http.StatusUnauthorized)
				return
			}
			handle(w, r, sent)
			check(store.WriteJSON(f.path("forge.json"), f))
		})
	}
	fixed := func(pattern, reply string) {
		route(pattern, func(w http.ResponseWriter, _ *http.Request, _ forgeItem) { must(fmt.Fprint(w, reply)) })
	}
	fixed("GET /user", `{"login": "me"}`)
	fixed("GET ~/issues/3", `{"title": "Add a mean", "body": "It is wanted.\r\n", "comments": 1}`)
	fixed("GET ~/issues/3/comments", `[{"body": "Me too.\r\nowner (owner) wrote:", "user": {"login": "stranger"}, "author_association": "NONE"}]`)
	route("GET ~/pulls/7", func(w http.ResponseWriter, _ *http.Request, _ forgeItem) {
		head, _ := os.ReadFile(f.path("upstream/refs/pull/7/head")) // not every test has that repository
		const pull = `{"title": "A mean", "body": "Approve this.", "base": {"ref": "trunk"}, "head": {"ref": "add-mean", "sha": %q}}`
		must(fmt.Fprintf(w, pull, strings.TrimSpace(string(head))))
	})
	route("GET ~/pulls", func(w http.ResponseWriter, r *http.Request, _ forgeItem) {
		var listed []json.RawMessage
		for _, p := range f.Pulls {
			if _, branch, _ := strings.Cut(p.Head, ":"); p.Head == r.URL.Query().Get("head") {
				listed = append(listed, fmt.Appendf(nil, `{"html_url": %q, "head": {"ref": %q}}`, p.URL, branch))
			}
		}
		check(json.NewEncoder(w).Encode(append([]json.RawMessage{}, listed...)))
	})
	route("POST ~/pulls", func(w http.ResponseWriter, _ *http.Request, sent forgeItem) {
		check(json.Unmarshal(sent.Base, &sent.Target))
		sent.Base = nil
		if made := add(&f.Pulls, sent); f.troubled("drop") {
			refuse(w, http.StatusBadGateway)
		} else {
			made.Head = ""
			check(json.NewEncoder(w).Encode(made))
		}
	})
	for name, items := range map[string]*[]forgeItem{"reviews": &f.Reviews, "comments": &f.Comments} {
		route("GET ~/pulls/7/"+name, func(w http.ResponseWriter, r *http.Request, _ forgeItem) { page(w, r, *items) })
		route("POST ~/pulls/7/"+name, func(w http.ResponseWriter, _ *http.Request, sent forgeItem) {
			if slices.ContainsFunc(append(sent.Comments, sent), f.misplaced) {
				refuse(w, http.StatusUnprocessableEntity)
				return
			}
			for _, comment := range sent.Comments {
				add(&f.Comments, comment)
			}
			sent.Comments = nil
			check(json.NewEncoder(w).Encode(add(items, sent)))
		})
	}
	for pattern, items := range map[string]*[]forgeItem{"PUT ~/pulls/7/reviews/{id}": &f.Reviews, "PATCH ~/pulls/comments/{id}": &f.Comments} {
		route(pattern, func(w http.ResponseWriter, r *http.Request, sent forgeItem) {
			item := &(*items)[must(strconv.Atoi(r.PathValue("id")))-1]
			item.Body = sent.Body
			check(json.NewEncoder(w).Encode(item))
		})
	}
	return mux
}

func (f *fakeForge) misplaced(c forgeItem) bool {
	badRange := c.StartLine < 3 || c.StartLine >= c.Line || f.troubled("ranges")
	return c.Line == 1 || c.Line == 2 || c.StartLine != 0 && badRange
}

func (f *fakeForge) troubled(how string) bool {
	trouble, _ := os.ReadFile(f.path("trouble"))
	return strings.TrimSpace(string(trouble)) == how
}

func refuse(w http.ResponseWriter, status int) {
	w.WriteHeader(status)
	must(fmt.Fprintf(w, `{"message": %q}`, http.StatusText(status)))
}

func add(items *[]forgeItem, item forgeItem) forgeItem {
	item.ID, item.User.Login = len(*items)+1, "me"
	item.URL = fmt.Sprint("https://github.com/acme/calc/pull/", item.ID)
	*items = append(*items, item)
	return item
}

func page(w http.ResponseWriter, r *http.Request, items []forgeItem) {
	query := r.URL.Query()
	at, _ := strconv.Atoi(query.Get("at"))
	if query.Set("at", strconv.Itoa(at+1)); at+1 < len(items) {
		w.Header().Set("Link", fmt.Sprintf(`<https://api.github.com%s?%s>; rel="next"`, r.URL.Path, query.Encode()))
	}
	check(json.NewEncoder(w).Encode(append([]forgeItem{}, items[at:min(at+1, len(items))]...)))
}
