package acp

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
)

// toolReport is what an announcement, an update or a request for permission says of a tool call.
// All but the id is optional.
type toolReport struct {
	ID        string             `json:"toolCallId"`
	Name      string             `json:"name"`
	Title     string             `json:"title"`
	Kind      sdk.ToolKind       `json:"kind"`
	Status    sdk.ToolCallStatus `json:"status"`
	Locations []struct {
		Path string `json:"path"`
	} `json:"locations"`
	Content []struct {
		Content struct {
			Text string `json:"text"`
		} `json:"content"`
	} `json:"content"`
	Input struct {
		Path    string `json:"path"`
		Command string `json:"command"`
	} `json:"rawInput"`
	Output struct {
		Message       string `json:"message"`
		ExitCode      *int   `json:"exitCode"`
		GooseExitCode *int   `json:"exit_code"`
	} `json:"rawOutput"`
	Meta struct {
		Name  string `json:"toolName"`
		Goose struct {
			Call struct {
				Name string `json:"toolName"`
			} `json:"toolCall"`
		} `json:"goose"`
	} `json:"_meta"`
}

// readReport keeps the fields that have the expected shape: a tool's input and output can be any JSON.
func readReport(raw json.RawMessage) toolReport {
	var report toolReport
	_ = json.Unmarshal(raw, &report)
	return report
}

func (r toolReport) outcome() (Outcome, string) {
	ran := r.Output.ExitCode != nil || r.Output.GooseExitCode != nil
	if r.Status == sdk.ToolCallStatusCompleted || ran {
		return Worked, ""
	}
	var said []string
	for _, block := range r.Content {
		said = append(said, block.Content.Text)
	}
	return Failed, cmp.Or(strings.Join(said, " "), r.Output.Message, "the agent gave no reason")
}

// exitCode in the text of a failed call shows that its command did run.
var exitCode = regexp.MustCompile(`(?i)\bexit(?:ed with)? (?:code|status):? ?\d`)

// kindsByName are for tools that Goose and OpenCode report without a kind.
var kindsByName = map[string]sdk.ToolKind{
	"read": sdk.ToolKindRead, "read_image": sdk.ToolKindRead, "tree": sdk.ToolKindSearch, "analyze": sdk.ToolKindSearch,
	"write": sdk.ToolKindEdit, "edit": sdk.ToolKindEdit, "shell": sdk.ToolKindExecute,
	"todowrite": sdk.ToolKindThink, "todo__todo_write": sdk.ToolKindThink,
}

// toolCall is all that has been reported of one call.
type toolCall struct {
	name, title, command string
	// kinds has each kind that was given for it, since an agent may ask to read a path that it is about to write.
	kinds []sdk.ToolKind
	paths []string
	// shown and over mean that its start and its result were printed.
	shown, over bool
	allowed     bool
}

// newToolCall names a call as well as its first report allows. The protocol's own field is new, and few agents fill it.
func newToolCall(first toolReport, announced bool) *toolCall {
	// Gemini CLI asks without an announcement. Its title is the model's own text, and its id begins with the name.
	guess, _, _ := strings.Cut(first.ID, "__")
	if announced {
		guess = first.Title
	}
	return &toolCall{name: guess}
}

func (c *toolCall) note(report toolReport) {
	c.name = cmp.Or(report.Name, report.Meta.Name, report.Meta.Goose.Call.Name, c.name)
	c.command = cmp.Or(report.Input.Command, c.command)
	if !c.shown {
		c.title = cmp.Or(report.Title, c.title)
	}
	if specific(report.Kind) && !slices.Contains(c.kinds, report.Kind) {
		c.kinds = append(c.kinds, report.Kind)
	}
	for _, location := range report.Locations {
		c.addPath(location.Path)
	}
	c.addPath(report.Input.Path)
}

func (c *toolCall) addPath(path string) {
	if path != "" && !slices.Contains(c.paths, path) {
		c.paths = append(c.paths, path)
	}
}

func specific(kind sdk.ToolKind) bool { return kind != "" && kind != sdk.ToolKindOther }

// allKinds is never empty.
func (c *toolCall) allKinds() []sdk.ToolKind {
	if len(c.kinds) > 0 {
		return c.kinds
	}
	return []sdk.ToolKind{cmp.Or(kindsByName[c.name], sdk.ToolKindOther)}
}

func (c *toolCall) has(kind sdk.ToolKind) bool { return slices.Contains(c.allKinds(), kind) }

// counts reports whether the call can show the agent anything, which a to-do list cannot.
func (c *toolCall) counts() bool {
	return !slices.Equal(c.allKinds(), []sdk.ToolKind{sdk.ToolKindThink})
}

// String names the tool with its command or path. Some agents' titles have only the one or the other.
func (c *toolCall) String() string {
	subject := c.command
	if subject == "" && len(c.paths) > 0 {
		subject = c.paths[0]
	}
	if subject == "" {
		return cmp.Or(c.title, c.name)
	}
	if plainName.MatchString(c.name) {
		return c.name + " " + subject
	}
	return string(c.allKinds()[0]) + " " + subject
}

// plainName tells a tool's name from a title that was taken for one.
var plainName = regexp.MustCompile(`^[\w-]+$`)
