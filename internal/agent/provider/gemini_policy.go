package provider

import (
	"regexp"

	"github.com/pelletier/go-toml/v2"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

var (
	geminiReadTools  = []string{"read_file", "list_directory", "glob", "grep_search"}
	geminiEditTools  = []string{"write_file", "replace"}
	geminiShellTools = []string{"run_shell_command", "list_background_processes", "read_background_output"}
)

// geminiRule is one rule of the CLI's policy engine. Of those that match a call, the highest priority decides.
// A tool that is always denied is not shown to the model.
type geminiRule struct {
	Tools     []string `toml:"toolName"`
	Server    string   `toml:"mcpName,omitempty"`
	Arguments string   `toml:"argsPattern,omitempty"`
	Decision  string   `toml:"decision"`
	Priority  int      `toml:"priority"`
	Message   string   `toml:"denyMessage,omitempty"`
}

// These lie above 950, the highest priority that a setting gives a rule.
const (
	geminiDenyTheRest = 960 + iota
	geminiDenyWithReason
	geminiAllow
	geminiDenyAnyway
)

// writeGeminiPolicy writes the file for --policy, which replaces the user's own policies.
func writeGeminiPolicy(path string, r Request, commands run.Commands) error {
	policy, err := toml.Marshal(struct {
		Rules []geminiRule `toml:"rule"`
	}{geminiRules(r, commands)})
	if err != nil {
		return err
	}
	return store.Write(path, policy)
}

func geminiRules(r Request, commands run.Commands) []geminiRule {
	rules := []geminiRule{{Tools: []string{"*"}, Decision: "deny", Priority: geminiDenyTheRest}}
	allow := func(server string, tools ...string) {
		rules = append(rules, geminiRule{Tools: tools, Server: server, Decision: "allow", Priority: geminiAllow})
	}
	access := r.Key.Kind.Access()
	if access != run.AccessNone {
		allow("", geminiReadTools...)
	}
	if r.inherits() {
		allow("", "activate_skill")
		allow("*", "*")
	}
	if commands == run.CommandsSandboxed {
		allow(ToolServerName, RunTool)
	}
	if commands == run.CommandsAny {
		allow("", geminiShellTools...)
	}
	if access == run.AccessWrite && r.Grant != run.GrantRead {
		rules = append(rules, geminiEditRules(r)...)
	}
	return rules
}

// geminiEditRules keep edits out of the libraries, since the CLI would write in any folder that it may read.
// Its patterns see a call's arguments as JSON, with a NUL before each key.
func geminiEditRules(r Request) []geminiRule {
	const path = `\x00"file_path":"`
	message := "Give an absolute path, without .., inside " + r.Checkout + " or " + r.Scratch + "."
	rule := func(pattern, decision string, priority int) geminiRule {
		return geminiRule{
			Tools: geminiEditTools, Arguments: path + pattern, Decision: decision, Priority: priority, Message: message,
		}
	}
	rules := []geminiRule{rule(`[^\x00]*/\.\./`, "deny", geminiDenyAnyway), rule("", "deny", geminiDenyWithReason)}
	for _, dir := range []string{r.Checkout, r.Scratch} {
		rules = append(rules, rule(regexp.QuoteMeta(insideJSONString(dir+"/")), "allow", geminiAllow))
	}
	return rules
}
