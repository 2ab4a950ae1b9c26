package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testkit"
)

// model stands in for Anthropic's, OpenAI's and Google's APIs. Given tools, it first has the CLI read calc.go,
// and it raises or confirms a finding only once that file has come back to it. It keeps each request in "seen".
// The world's folder "model" gives it other steps to take, and the file "trouble" makes it fail.
type model struct {
	world
	requests atomic.Int64
	// troubled counts the requests that have failed, for each trouble and vendor.
	troubled sync.Map
}

// model starts the server, and puts its address into MODEL.
func serveModel(ts *testscript.TestScript, _ bool, _ []string) {
	server := httptest.NewServer(&model{world: worldOf(ts)})
	ts.Defer(server.Close)
	ts.Setenv("MODEL", server.URL)
}

// turn is one reply: a call of a tool, or else an answer.
type turn struct {
	n      int64
	step   *toolStep
	prose  bool
	answer string
}

var (
	claimID        = regexp.MustCompile(`\\"id\\": \\"([0-9a-f]{8})\\"`)
	schemaInPrompt = regexp.MustCompile(`structured output, use it.\\n\\n((?:[^"\\]|\\.)*)`)
	namedCheckout  = regexp.MustCompile("meant above is `([^`]*)")
)

// asked is what a request says, whichever API it is for.
type asked struct {
	vendor, finding, body string
	schema                gjson.Result
	// results are what the tools have returned so far.
	results []gjson.Result
}

func readRequest(r *http.Request) (a asked, known bool) {
	body := string(must(io.ReadAll(r.Body)))
	a = asked{body: body, results: gjson.Get(body, `messages.#.content.#(type=="tool_result")#.content|@flatten`).Array()}
	if match := schemaInPrompt.FindStringSubmatch(body); match != nil {
		a.schema = gjson.Parse(gjson.Parse(`"` + match[1] + `"`).Str)
	}
	preset := strings.Split(r.URL.Path, "/")[1] // each has an address of its own
	switch path := r.URL.Path; {
	case r.Method != http.MethodPost:
	case strings.HasSuffix(path, "/messages") && slices.Contains(provider.Presets, preset):
		a.vendor, a.finding = preset, "div"
	case strings.HasSuffix(path, ":streamGenerateContent"):
		a.vendor, a.finding = provider.Gemini, "div"
		a.results = gjson.Get(body, `contents.#.parts.#.functionResponse.response|@flatten`).Array()
	case strings.HasSuffix(path, "/messages") && strings.Contains(r.UserAgent(), provider.OpenCode):
		a.vendor, a.finding = provider.OpenCode, "skip"
	case strings.HasSuffix(path, "/messages"):
		a.vendor, a.finding = provider.Claude, "div"
		a.schema = gjson.Get(body, `tools.#(name=="StructuredOutput").input_schema`)
	case strings.HasSuffix(path, "/responses"):
		a.vendor, a.finding = provider.Codex, "skip"
		a.schema, a.results = gjson.Get(body, "text.format.schema"), gjson.Get(body, `input.#(type%"*_call_output")#.output`).Array()
	}
	return a, a.vendor != ""
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a, known := readRequest(r)
	if !known {
		w.WriteHeader(http.StatusUpgradeRequired) // sends codex from WebSockets straight to HTTP
		return
	}
	seen := must(os.OpenFile(m.path("seen", a.vendor), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600))
	defer seen.Close()
	must(fmt.Fprintln(seen, r.Header.Get("Authorization"), r.Header.Get("X-Api-Key"), a.body))
	trouble := m.trouble(a.vendor)
	if fail(w, trouble, a.vendor) {
		return
	}
	if trouble == "think" {
		think(w, a.vendor)
	}
	t, scripted := m.follow(a)
	if !scripted {
		t = a.reply()
	}
	t.n = m.requests.Add(1)
	t.prose = t.prose || trouble == "prose" && !strings.Contains(a.body, "Your last answer could not be used")
	send(w, a.events(t), trouble == "slow" && t.step == nil)
}

// checkout is the folder that the prompt names, for a CLI that was started elsewhere.
func (a asked) checkout() string {
	if match := namedCheckout.FindStringSubmatch(a.body); match != nil {
		return match[1]
	}
	return ""
}

// first has the model take one step before it answers.
func (a asked) first(tool stepTool, path string) *toolStep {
	if strings.Contains(a.body, callID(0)) {
		return nil
	}
	return &toolStep{tool: tool, argument: path}
}

func (a asked) reply() (t turn) {
	answer := map[string]json.RawMessage{"summary": json.RawMessage(`"From the model."`)}
	switch properties := a.schema.Get("properties"); {
	case properties.Get("groups").Exists():
		answer = map[string]json.RawMessage{"groups": json.RawMessage(`[]`)}
	case properties.Get("ruledOut").Exists(): // a turn, of which the second is the last
		t.step = a.first(stepWrite, "by-"+a.vendor+".txt")
		answer["done"] = must(json.Marshal(strings.Contains(a.body, "# Turn 2")))
	case properties.Get("verdict").Exists():
		answer["verdict"] = json.RawMessage(`"continue"`)
	case !a.schema.Exists(): // a conversation of the user's own
		t.prose = true
	case properties.Get("outOfPlan").Exists():
		t.step = a.first(stepWrite, "by-"+a.vendor+".txt")
	case properties.Get("criteria").Exists():
		var verdicts []string
		for _, id := range []string{"s.1", "brief", "c1", "objective"} {
			verdicts = append(verdicts, fmt.Sprintf(`{"id":%q,"status":"satisfied","evidence":%s}`,
				id, must(json.Marshal(testkit.InCalc("package calc")))))
		}
		answer["criteria"] = json.RawMessage("[" + strings.Join(verdicts, ",") + "]")
	case !properties.Get("votes").Exists() && !properties.Get("findings").Exists():
	case !strings.Contains(fmt.Sprint(a.results), "Mean is the average"):
		t.step = a.first(stepRead, "calc.go")
	case properties.Get("votes").Exists():
		var votes []string
		for _, id := range claimID.FindAllStringSubmatch(a.body, -1) {
			votes = append(votes, fmt.Sprintf(`{"id":%q,"reason":"Read it.","verdict":%q,"severity":"high","evidence":%s}`,
				id[1], run.Confirm, must(json.Marshal(testkit.InCalc("package calc")))))
		}
		answer = map[string]json.RawMessage{"votes": json.RawMessage("[" + strings.Join(votes, ",") + "]")}
	default:
		answer["findings"] = must(json.Marshal([]testkit.Finding{testkit.Stock[a.finding]}))
	}
	t.answer = string(must(json.Marshal(answer)))
	return t
}
