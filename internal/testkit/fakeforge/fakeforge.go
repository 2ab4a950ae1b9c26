// Package fakeforge is a forge on loopback for the real gh and the real glab: one model, with a face for each.
//
// It lives in a folder. The bare repository "upstream", or else "origin", is acme/calc, and "fork" is me/calc.
// The state is in "forge.json", and the CLI's settings go below "home". Lists have one item a page.
// The token's user is "me". They and "maintainer" have write access, and a name that ends in "bot" is a program's.
// The file "trouble" may hold one of the words of the type trouble. Usage lists the commands that change the state.
package fakeforge

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/synod/synod/internal/store"
)

// Face is the API that a forge serves.
type Face string

// The faces.
const (
	GitHub Face = "github"
	GitLab Face = "gitlab"
)

type trouble string

const (
	troubleLogin trouble = "login" // the token has expired
	troubleRate  trouble = "rate"  // the rate limit is reached, for limitSeconds
	troubleDown  trouble = "down"  // every request fails with 502
	troubleDrop  trouble = "drop"  // a write is done, and its response is lost
	// troubleRanges refuses a comment on several lines, and troubleComments any comment on the diff.
	troubleRanges   trouble = "ranges"
	troubleComments trouble = "comments"
	troubleAccess   trouble = "access" // the token may not ask who has write access
)

const (
	limitSeconds = 90
	socketFile   = "forge"
)

// Forge is a running forge.
type Forge struct {
	dir     string
	servers []*httptest.Server
	mu      sync.Mutex
	state   State
}

// Start serves an empty forge from a folder, and points the face's CLI at it.
func Start(dir string, face Face) (*Forge, error) {
	if face != GitHub && face != GitLab {
		return nil, fmt.Errorf("there is no face %q", face)
	}
	f := &Forge{dir: dir, state: newState(face)}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: f.path(socketFile)})
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /command", f.serveCommand)
	socket := &httptest.Server{Listener: listener, Config: &http.Server{Handler: mux}}
	f.servers = append(f.servers, socket)
	if face == GitHub {
		err = f.startGitHub(mux)
	} else {
		err = f.startGitLab()
	}
	socket.Start()
	if err == nil {
		err = f.save()
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Close stops serving.
func (f *Forge) Close() {
	for _, server := range f.servers {
		server.Close()
	}
}

// Env is what the CLI needs beside HOME. FORGE_URL and FORGE_FORK_URL are addresses for git remotes, and
// FORGE_PULLS is where the refs of pull requests are.
func (f *Forge) Env() []string {
	refs := "FORGE_PULLS=" + f.pullRefs()
	if f.state.Face == GitLab {
		site := "https://" + gitLabHost
		return []string{refs, "FORGE_URL=" + site + "/" + gitLabProject + ".git", "FORGE_FORK_URL=" + site + "/me/calc.git"}
	}
	return []string{
		refs, "FORGE_URL=https://github.com/acme/calc.git", "FORGE_FORK_URL=https://github.com/me/calc.git",
		"GH_TOKEN=dummy", "GH_TELEMETRY=false",
	}
}

func (f *Forge) path(name string) string { return filepath.Join(f.dir, name) }

func (f *Forge) save() error { return store.WriteJSON(f.path("forge.json"), f.state) }

func (f *Forge) troubled(how trouble) bool {
	content, _ := os.ReadFile(f.path("trouble")) // without it there is none
	return trouble(strings.TrimSpace(string(content))) == how
}

// request is a call of the API, with the pull request that its path names.
type request struct {
	*http.Request
	pull *Pull
}

func (r request) id() int {
	id, _ := strconv.Atoi(r.PathValue("id")) // nothing has the id 0
	return id
}

func sent[T any](r request) (body T) {
	_ = json.NewDecoder(r.Body).Decode(&body) // the route refuses what is missing
	return body
}

// response has a body that is sent as JSON, unless it is plainText.
type response struct {
	status int
	body   any
	header http.Header
}

type plainText string

type message struct {
	Message string `json:"message"`
}

func ok[T any](body T) response { return response{status: http.StatusOK, body: body} }

func refusal(status int) response {
	return response{status: status, body: message{http.StatusText(status)}}
}

// page serves one item, and links to the next.
func page[T any](r request, items []T) response {
	query := r.URL.Query()
	number, _ := strconv.Atoi(query.Get("page")) // the first has none
	at := min(max(number, 1)-1, len(items))
	served := ok(append([]T{}, items[at:min(at+1, len(items))]...))
	if at+1 < len(items) {
		query.Set("page", strconv.Itoa(at+2))
		link := fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.EscapedPath(), query.Encode())
		served.header = http.Header{"Link": {link}}
	}
	return served
}

// route stores the state before it answers, so that a script finds whatever the CLI has been told.
func (f *Forge) route(mux *http.ServeMux, pattern string, handle func(request) response) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		served := f.answer(request{Request: r}, handle)
		if err := f.save(); err != nil {
			served = response{status: http.StatusInternalServerError, body: message{err.Error()}}
		}
		served.write(w)
	})
}

func (f *Forge) answer(r request, handle func(request) response) response {
	switch {
	case f.troubled(troubleLogin):
		return refusal(http.StatusUnauthorized)
	case f.troubled(troubleDown):
		return refusal(http.StatusBadGateway)
	case f.troubled(troubleRate):
		return f.rateLimit()
	}
	if named := r.PathValue("pull"); named != "" {
		number, _ := strconv.Atoi(named) // nothing has the number 0
		r.pull = f.state.pull(number)
		if r.pull == nil {
			return refusal(http.StatusNotFound)
		}
	}
	served := handle(r)
	writes := r.Method != http.MethodGet && r.URL.Path != "/graphql"
	if writes && served.status < http.StatusBadRequest && f.troubled(troubleDrop) {
		return refusal(http.StatusBadGateway)
	}
	return served
}

func (f *Forge) rateLimit() response {
	if f.state.Face == GitLab {
		header := http.Header{"Retry-After": {strconv.Itoa(limitSeconds)}}
		return response{http.StatusTooManyRequests, plainText("Retry later\n"), header}
	}
	reset := strconv.FormatInt(time.Now().Unix()+limitSeconds, 10)
	header := http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {reset}}
	return response{http.StatusForbidden, message{"API rate limit exceeded for user ID 1."}, header}
}

func (r response) write(w http.ResponseWriter) {
	for name, values := range r.header {
		w.Header()[name] = values
	}
	data, _ := json.Marshal(r.body) // plain data
	w.Header().Set("Content-Type", "application/json")
	if plain, isPlain := r.body.(plainText); isPlain {
		data = []byte(plain)
		w.Header().Set("Content-Type", "text/plain")
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(data) // a test may have killed the CLI
}

func each[T, Shown any](items []*T, keep func(*T) bool, show func(*T) Shown) []Shown {
	var shown []Shown
	for _, item := range items {
		if keep(item) {
			shown = append(shown, show(item))
		}
	}
	return shown
}
