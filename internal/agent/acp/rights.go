package acp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
)

// allow decides a request for permission, in which the agent gave the call the kind asked. dir is the session's.
func (r Rights) allow(call *toolCall, asked sdk.ToolKind, dir string) bool {
	switch {
	case call.has(sdk.ToolKindSwitchMode): // it could be one in which the agent asks no more
		return false
	case r.All:
		return true
	case r.Tool.named(call.name) && !specific(asked):
		// Copilot's shell has a title that the model chooses, but it asks for that as a command.
		return true
	}
	for _, kind := range call.allKinds() {
		if !r.allowKind(kind, call.paths, dir) {
			return false
		}
	}
	return true
}

func (r Rights) allowKind(kind sdk.ToolKind, paths []string, dir string) bool {
	switch kind {
	case sdk.ToolKindThink, sdk.ToolKindRead, sdk.ToolKindSearch:
		return r.mayRead(paths, dir)
	case sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove:
		return len(r.Write) > 0 && allWithin(paths, r.Write, dir)
	default:
		return false
	}
}

func (r Rights) mayRead(paths []string, dir string) bool {
	return r.All || len(r.Read) > 0 && allWithin(paths, append([]string{dir}, r.Read...), dir)
}

// named reports whether name is one of the ways in which agents join the names of an MCP server and its tool.
func (t Tool) named(name string) bool {
	if t == (Tool{}) {
		return false
	}
	for _, prefix := range []string{"", "mcp_", "mcp__"} {
		for _, joint := range []string{"_", "__", "-", "/", ".", ": "} {
			if name == prefix+t.Server+joint+t.Name {
				return true
			}
		}
	}
	return false
}

func allWithin(paths, roots []string, dir string) bool {
	for _, path := range paths {
		if strings.HasPrefix(path, "~") { // some agents expand it
			return false
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path
		}
		target, known := resolve(path)
		if !known || !slices.ContainsFunc(roots, func(root string) bool { return within(root, target) }) {
			return false
		}
	}
	return true
}

func within(root, target string) bool {
	root, known := resolve(root)
	rel, err := filepath.Rel(root, target)
	return known && err == nil && filepath.IsLocal(rel)
}

// resolve follows the links in an absolute path, whose end need not exist yet. It fails at a link that leads nowhere.
func resolve(path string) (string, bool) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target, true
	}
	// The path is not cleaned, since ".." after a link leads to the parent of the link's target.
	path = strings.TrimRight(path, string(filepath.Separator))
	parent, name := filepath.Split(path)
	if _, err := os.Lstat(path); err == nil || parent == "" {
		return "", false
	}
	parent, known := resolve(parent)
	return filepath.Join(parent, name), known
}

// answer picks the option that holds for this call alone. The others would be saved in the user's settings.
func answer(options []sdk.PermissionOption, allow bool) (sdk.RequestPermissionOutcome, bool) {
	wanted := []sdk.PermissionOptionKind{sdk.PermissionOptionKindRejectOnce}
	if allow {
		wanted = slices.Insert(wanted, 0, sdk.PermissionOptionKindAllowOnce)
	}
	for _, kind := range wanted {
		for _, option := range options {
			if option.Kind == kind {
				allowed := kind == sdk.PermissionOptionKindAllowOnce
				return sdk.NewRequestPermissionOutcomeSelected(option.OptionId), allowed
			}
		}
	}
	return sdk.NewRequestPermissionOutcomeCancelled(), false
}
