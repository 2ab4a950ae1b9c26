package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/agent/provider"
)

// slowPieces is how many pieces an answer comes in. A slow one pauses for slowPause after each.
const slowPieces, slowPause = 24, 500 * time.Millisecond

var sandboxTool = regexp.MustCompile(`"name": ?"(\w*sandbox[-_]+run)"`)

func callID(step int) string { return fmt.Sprintf("call_%d_of_the_model", step+1) }

func quoted(text string) string { return string(must(json.Marshal(text))) }

func send(w http.ResponseWriter, events []string, slowly bool) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name := gjson.Get(event, "type").Str; name != "" {
			_, _ = fmt.Fprintf(w, "event: %s\n", name)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", event)
		if slowly {
			_ = http.NewResponseController(w).Flush() // fails only if the CLI has hung up
			time.Sleep(slowPause)
		}
	}
}

// pieces fills a format with each piece of a text.
func pieces(format, text string) (events []string) {
	runes := []rune(text)
	for piece := range slices.Chunk(runes, max(1, len(runes)/slowPieces)) {
		events = append(events, fmt.Sprintf(format, quoted(string(piece))))
	}
	return events
}

func (a asked) events(t turn) []string {
	if t.prose {
		t.answer = "Looks fine to me."
	}
	switch a.vendor {
	case provider.Gemini:
		return a.geminiEvents(t)
	case provider.Codex:
		return a.openAIEvents(t)
	default:
		return a.anthropicEvents(t)
	}
}

// toolCall is a step in the words of any CLI but codex. It takes synod's tool for commands where that is offered.
func (a asked) toolCall(s toolStep) (name, input string) {
	tools := map[string]struct{ read, write, shell, path, content string }{
		provider.Claude:   {"Read", "Write", "Bash", "file_path", "content"},
		provider.Gemini:   {"read_file", "write_file", "run_shell_command", "file_path", "content"},
		provider.OpenCode: {"read", "write", "bash", "filePath", "content"},
		provider.Copilot:  {"view", "create", "bash", "path", "file_text"},
		provider.Qwen:     {"read_file", "write_file", "run_shell_command", "file_path", "content"},
		provider.Goose:    {"read", "write", "shell", "path", "content"},
	}[a.vendor]
	path := s.argument
	if !filepath.IsAbs(path) {
		path = filepath.Join(a.checkout(), path)
	}
	switch offered := sandboxTool.FindStringSubmatch(a.body); {
	case s.tool == stepRead:
		return tools.read, fmt.Sprintf(`{%q:%s}`, tools.path, quoted(path))
	case s.tool == stepWrite:
		return tools.write, fmt.Sprintf(`{%q:%s,%q:"edited\n"}`, tools.path, quoted(path), tools.content)
	case offered != nil:
		return offered[1], fmt.Sprintf(`{"command":%s,"timeout_seconds":600}`, quoted(s.argument))
	default:
		return tools.shell, fmt.Sprintf(`{"command":%s,"description":"A step."}`, quoted("cd "+filepath.Clean(a.checkout())+" && "+s.argument))
	}
}

func (a asked) anthropicEvents(t turn) []string {
	block, stop := `{"type":"text","text":""}`, "tool_use"
	delta, content := `{"type":"input_json_delta","partial_json":%s}`, t.answer
	switch {
	case t.step != nil:
		var name string
		name, content = a.toolCall(*t.step)
		block = fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, callID(t.step.number), name)
	case t.prose || a.vendor != provider.Claude:
		delta, stop = `{"type":"text_delta","text":%s}`, "end_turn"
	default:
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":"StructuredOutput","input":{}}`, t.n)
	}
	return slices.Concat([]string{
		fmt.Sprintf(`{"type":"message_start","message":{"id":"msg_%d","type":"message","role":"assistant","model":"claude-sonnet-5-5","content":[],`+
			`"usage":{"input_tokens":100,"cache_read_input_tokens":40,"output_tokens":1}}}`, t.n),
		`{"type":"content_block_start","index":0,"content_block":` + block + `}`,
	}, pieces(`{"type":"content_block_delta","index":0,"delta":`+delta+`}`, content), []string{
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":7}}`,
		`{"type":"message_stop"}`,
	})
}

// codexCall runs a command for every step. Older models call functions, and newer ones write JavaScript that does.
func (a asked) codexCall(s toolStep) string {
	command := map[stepTool]string{stepRead: "cat ", stepWrite: "echo edited > "}[s.tool] + s.argument
	function := fmt.Sprintf(`{"type":"function_call","call_id":%q,`, callID(s.number))
	script := fmt.Sprintf(`{"type":"custom_tool_call","call_id":%q,"namespace":"functions","name":"exec","input":`, callID(s.number))
	const patient = `// @exec: {"yield_time_ms":600000}` + "\n"
	sandboxed := fmt.Sprintf(`{"command":%s,"timeout_seconds":600}`, quoted(command))
	own := fmt.Sprintf(`{"cmd":%s,"yield_time_ms":30000}`, quoted(command))
	switch {
	case gjson.Get(a.body, `tools.#(name=="mcp__sandbox")`).Exists():
		return function + `"namespace":"mcp__sandbox","name":"run","arguments":` + quoted(sandboxed) + "}"
	case gjson.Get(a.body, `tools.#(name=="exec_command")`).Exists():
		return function + `"name":"exec_command","arguments":` + quoted(own) + "}"
	case strings.Contains(a.body, "mcp__sandbox__run"):
		return script + quoted(patient+"text(await tools.mcp__sandbox__run("+sandboxed+"))") + "}"
	default:
		const untilEnded = `; text(r); while (r.session_id) { r = await tools.write_stdin({session_id: r.session_id, yield_time_ms: 30000}); text(r) }`
		return script + quoted(patient+"let r = await tools.exec_command("+own+")"+untilEnded) + "}"
	}
}

func (a asked) openAIEvents(t turn) []string {
	const message = `{"type":"message","id":"msg_%d","role":"assistant","content":[{"type":"output_text","text":%s}]}`
	events := []string{fmt.Sprintf(`{"type":"response.created","response":{"id":"resp_%d"}}`, t.n)}
	item := fmt.Sprintf(message, t.n, quoted(t.answer))
	if t.step != nil {
		item = a.codexCall(*t.step)
	} else {
		events = append(events, `{"type":"response.output_item.added","output_index":0,"item":`+fmt.Sprintf(message, t.n, `""`)+`}`)
		events = append(events, pieces(`{"type":"response.output_text.delta","output_index":0,"content_index":0,"delta":%s}`, t.answer)...)
	}
	return append(events, `{"type":"response.output_item.done","output_index":0,"item":`+item+`}`,
		fmt.Sprintf(`{"type":"response.completed","response":{"id":"resp_%d","usage":{"input_tokens":140,`+
			`"input_tokens_details":{"cached_tokens":40},"output_tokens":7,"total_tokens":147}}}`, t.n))
}

func (a asked) geminiEvents(t turn) []string {
	const start = `{"candidates":[{"content":{"role":"model","parts":[`
	const end = `]},"finishReason":"STOP"}],` +
		`"usageMetadata":{"promptTokenCount":140,"cachedContentTokenCount":40,"candidatesTokenCount":7,"totalTokenCount":147}}`
	if t.step == nil {
		return append(pieces(start+`{"text":%s}]}}]}`, t.answer), start+`{"text":""}`+end)
	}
	name, input := a.toolCall(*t.step)
	return []string{start + fmt.Sprintf(`{"functionCall":{"id":%q,"name":%q,"args":%s}}`, callID(t.step.number), name, input) + end}
}
