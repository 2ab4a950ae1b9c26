package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/provider"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testkit"
)

// model stands in for Anthropic's, OpenAI's and Google's APIs. Given tools, it first has the CLI read calc.go,
// and it raises or confirms a finding only once that file has come back to it.
// The world's file "trouble" makes it fail instead. It keeps each request in "seen".
type model struct {
	world
	requests atomic.Int64
}

// model starts the server, and puts its address into MODEL.
func serveModel(ts *testscript.TestScript, _ bool, _ []string) {
	server := httptest.NewServer(&model{world: worldOf(ts)})
	ts.Defer(server.Close)
	ts.Setenv("MODEL", server.URL)
}

// turn is one reply: a call that reads the file, or else an answer.
type turn struct {
	n      int64
	read   bool
	edit   string // a file to write instead of reading one
	dir    string // the checkout, for a CLI that was started elsewhere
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
	vendor, finding string
	schema, results gjson.Result
}

func readRequest(r *http.Request, body string) (a asked, known bool) {
	toolResults := gjson.Get(body, `messages.#.content.#(type=="tool_result")#`)
	var inPrompt gjson.Result
	if match := schemaInPrompt.FindStringSubmatch(body); match != nil {
		inPrompt = gjson.Parse(gjson.Parse(`"` + match[1] + `"`).Str)
	}
	switch path := r.URL.Path; {
	case r.Method != http.MethodPost:
		return a, false
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return asked{provider.Gemini, "div", inPrompt, gjson.Get(body, `contents.#.parts.#.functionResponse`)}, true
	case strings.HasSuffix(path, "/messages") && strings.Contains(r.UserAgent(), provider.OpenCode):
		return asked{provider.OpenCode, "skip", inPrompt, toolResults}, true
	case strings.HasSuffix(path, "/messages"):
		return asked{provider.Claude, "div", gjson.Get(body, `tools.#(name=="StructuredOutput").input_schema`), toolResults}, true
	default:
		return asked{provider.Codex, "skip", gjson.Get(body, "text.format.schema"), gjson.Get(body, `input.#(type%"*_output")#.output`)}, strings.HasSuffix(path, "/responses")
	}
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := string(must(io.ReadAll(r.Body)))
	a, known := readRequest(r, body)
	if !known {
		w.WriteHeader(http.StatusUpgradeRequired) // sends codex from WebSockets straight to HTTP
		return
	}
	must(fmt.Fprintln(must(os.OpenFile(m.path("seen", a.vendor), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)), r.Header.Get("Authorization"), r.Header.Get("X-Api-Key"), body))
	trouble, _ := os.ReadFile(m.path("trouble"))
	if m.fail(w, strings.TrimSpace(string(trouble)), a.vendor) {
		return
	}
	t := a.reply(body)
	t.n, t.prose = m.requests.Add(1), t.prose || strings.HasPrefix(string(trouble), "prose") && !strings.Contains(body, "Your last answer could not be used")
	w.Header().Set("Content-Type", "text/event-stream")
	switch a.vendor {
	case provider.Gemini:
		_, _ = fmt.Fprintf(w, "data: %s\n\n", t.content())
	case provider.Codex:
		send(w, t.responses(body))
	default:
		send(w, t.messages())
	}
}

func send(w io.Writer, events []string) {
	for _, event := range events {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", gjson.Get(event, "type").Str, event)
	}
}

func (a asked) reply(body string) (t turn) {
	if match := namedCheckout.FindStringSubmatch(body); match != nil {
		t.dir = match[1]
	}
	vendor, finding, schema, results := a.vendor, a.finding, a.schema, a.results
	answer := map[string]json.RawMessage{"summary": json.RawMessage(`"From the model."`)}
	switch properties := schema.Get("properties"); {
	case properties.Get("groups").Exists():
		answer = map[string]json.RawMessage{"groups": json.RawMessage(`[]`)}
	case properties.Get("ruledOut").Exists(): // a turn, of which the second is the last
		t.read, t.edit = !strings.Contains(body, "call_1_of_the_model"), "by-"+vendor+".txt"
		answer["done"] = must(json.Marshal(strings.Contains(body, "# Turn 2")))
	case properties.Get("verdict").Exists():
		answer["verdict"] = json.RawMessage(`"continue"`)
	case !schema.Exists(): // a conversation of the user's own
		t.prose = true
	case properties.Get("outOfPlan").Exists():
		t.read, t.edit = !strings.Contains(body, "call_1_of_the_model"), "by-"+vendor+".txt"
	case properties.Get("criteria").Exists():
		answer["criteria"] = json.RawMessage(`[{"id":"s.1","status":"satisfied"},{"id":"brief","status":"satisfied"},{"id":"c1","status":"satisfied"}]`)
	case !properties.Get("votes").Exists() && !properties.Get("findings").Exists():
	case !strings.Contains(results.Raw, "Mean is the average"):
		t.read = !strings.Contains(body, "call_1_of_the_model")
	case properties.Get("votes").Exists():
		var votes []string
		for _, id := range claimID.FindAllStringSubmatch(body, -1) {
			votes = append(votes, fmt.Sprintf(`{"id":%q,"reason":"Read it.","verdict":%q,"severity":"high","evidence":%s}`,
				id[1], run.Confirm, must(json.Marshal(testkit.InCalc("package calc")))))
		}
		answer = map[string]json.RawMessage{"votes": json.RawMessage("[" + strings.Join(votes, ",") + "]")}
	default:
		answer["findings"] = must(json.Marshal([]testkit.Finding{testkit.Stock[finding]}))
	}
	t.answer = string(must(json.Marshal(answer)))
	return t
}

func (m *model) fail(w http.ResponseWriter, trouble, vendor string) bool {
	const reset = "4102444800" // the year 2100
	status, detail := 0, ""
	switch trouble {
	case "login":
		status, detail = http.StatusUnauthorized, `"type":"authentication_error","message":"bad key"`
	case "limit":
		status, detail = http.StatusTooManyRequests, `"type":"usage_limit_reached","message":"limit","resets_at":`+reset
		w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		w.Header().Set("Anthropic-Ratelimit-Unified-Reset", reset)
		w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
	case "model":
		if status, detail = http.StatusBadRequest, `"type":"invalid_request_error","code":"model_not_found","message":"The model does not exist"`; vendor != provider.Codex {
			status, detail = http.StatusNotFound, `"type":"not_found_error","message":"model: nonesuch"`
		}
	default:
		return false
	}
	if vendor == provider.Gemini {
		detail = fmt.Sprintf(`"code":%d,"message":%q,"details":[{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":"RequestsPerDay"}]}]`,
			status, map[string]string{"model": "models/nonesuch is not found for API version v1beta"}[trouble]+".")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"type":"error","error":{%s}}`, detail)
	return true
}

func (t turn) messages() []string {
	block, delta, stop := fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":"StructuredOutput","input":{}}`, t.n), t.answer, "tool_use"
	if t.read {
		block, delta = `{"type":"tool_use","id":"call_1_of_the_model","name":"Read","input":{}}`, `{"file_path":"calc.go"}`
	}
	if t.read && t.edit != "" {
		block, delta = strings.Replace(block, "Read", "Write", 1), `{"file_path":"`+t.edit+`","content":"edited\n"}`
	}
	if t.read && t.dir != "" { // OpenCode's tools have other names
		block, delta = strings.ToLower(block), strings.Replace(delta, `file_path":"`, `filePath":"`+t.dir+"/", 1)
	}
	delta = `{"type":"input_json_delta","partial_json":` + strconv.Quote(delta) + `}`
	if !t.read && (t.prose || t.dir != "") {
		block, delta, stop = `{"type":"text","text":""}`, `{"type":"text_delta","text":`+strconv.Quote(t.text())+`}`, "end_turn"
	}
	return []string{
		fmt.Sprintf(`{"type":"message_start","message":{"id":"msg_%d","type":"message","role":"assistant","model":"claude-sonnet-5-5","content":[],`+
			`"usage":{"input_tokens":100,"cache_read_input_tokens":40,"output_tokens":1}}}`, t.n),
		`{"type":"content_block_start","index":0,"content_block":` + block + `}`,
		`{"type":"content_block_delta","index":0,"delta":` + delta + `}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":7}}`,
		`{"type":"message_stop"}`,
	}
}

func (t turn) responses(request string) []string {
	item := fmt.Sprintf(`{"type":"message","id":"msg_%d","role":"assistant","content":[{"type":"output_text","text":%q}]}`, t.n, t.text())
	switch {
	case t.read && gjson.Get(request, `tools.#(name=="exec_command")`).Exists():
		item = `{"type":"function_call","call_id":"call_1_of_the_model","name":"exec_command","arguments":"{\"cmd\":\"cat calc.go\"}"}`
	case t.read:
		item = `{"type":"custom_tool_call","call_id":"call_1_of_the_model","namespace":"functions","name":"exec",` +
			`"input":"text(await tools.exec_command({cmd:\"cat calc.go\"}))"}`
	}
	if t.edit != "" {
		item = strings.Replace(item, "cat calc.go", "echo edited > "+t.edit, 1)
	}
	return []string{
		fmt.Sprintf(`{"type":"response.created","response":{"id":"resp_%d"}}`, t.n),
		`{"type":"response.output_item.done","output_index":0,"item":` + item + `}`,
		fmt.Sprintf(`{"type":"response.completed","response":{"id":"resp_%d","usage":{"input_tokens":140,`+
			`"input_tokens_details":{"cached_tokens":40},"output_tokens":7,"total_tokens":147}}}`, t.n),
	}
}

func (t turn) text() string {
	if t.prose {
		return "Looks fine to me."
	}
	return t.answer
}

func (t turn) content() string {
	part := fmt.Sprintf(`{"text":%q}`, t.text())
	if t.read && t.edit != "" {
		part = fmt.Sprintf(`{"functionCall":{"id":"call_1_of_the_model","name":"write_file","args":{"file_path":%q,"content":"edited\n"}}}`, t.dir+"/"+t.edit)
	} else if t.read {
		part = fmt.Sprintf(`{"functionCall":{"id":"call_1_of_the_model","name":"read_file","args":{"file_path":%q}}}`, t.dir+"/calc.go")
	}
	return `{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}],` +
		`"usageMetadata":{"promptTokenCount":140,"cachedContentTokenCount":40,"candidatesTokenCount":7,"totalTokenCount":147}}`
}
