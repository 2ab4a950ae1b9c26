package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
	"github.com/tailscale/hujson"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/stophook"
	"github.com/synod/synod/internal/store"
)

const (
	// hooksKey holds the events in a file, and the handlers in each group of an event.
	hooksKey = "hooks"
	// emptySettings stands for a file that is missing or empty.
	emptySettings = "{}\n"
)

// hookFile is the file in which a CLI keeps its hooks: {"hooks": {EVENT: [{"hooks": [HANDLER]}]}}.
type hookFile struct {
	*jsonText
	caller Caller
	path   string
	read   []byte
}

type hookGroup struct {
	Handlers []hookHandler `json:"hooks"`
}

// ownHandler is one of synod's entries in a hookFile.
type ownHandler struct {
	program string
	// nodes lead from the file's root down to the handler.
	nodes []*hujson.Value
}

func (c Caller) mentionsHook() bool {
	content, _ := os.ReadFile(c.HookFile()) // the agent cannot run a hook from a file that cannot be read
	return bytes.Contains(content, []byte(stophook.Command+" "+c.Name))
}

func (c Caller) readHookFile() (*hookFile, error) {
	f := &hookFile{caller: c, path: c.HookFile()}
	content, err := os.ReadFile(f.path)
	missing := errors.Is(err, fs.ErrNotExist) && !store.Exists(f.path) // and no link that leads nowhere
	if err != nil && !missing {
		return nil, fault.Usage("cannot read %s: %w", f.path, err).Next("correct that, and try again")
	}
	f.read = content
	if len(bytes.Trim(content, jsonSpace+byteOrderMark)) == 0 {
		content = []byte(emptySettings)
	}
	f.jsonText, err = parseJSONText(content)
	if err != nil {
		return nil, f.unusable(err)
	}
	if f.root.Value.Kind() != '{' {
		return nil, f.unusable(errors.New("it holds no object"))
	}
	return f, nil
}

func (f *hookFile) unusable(cause error) error {
	return fault.Usage("%s is not the JSON that %s reads: %w", f.path, f.caller.Name, cause).
		Next("correct it, save it as UTF-8, and try again")
}

// checkSyntax refuses what the CLI would refuse, since a hook in such a file would never run.
func (f *hookFile) checkSyntax() error {
	if f.caller.Name != provider.Gemini && !f.root.IsStandard() {
		return f.unusable(errors.New("it has a comment or a trailing comma"))
	}
	return nil
}

// switchedOffBy names the setting in this file that keeps every hook from running, if there is one.
func (f *hookFile) switchedOffBy() string {
	switch {
	case stringOf(memberOf(&f.root, "disableAllHooks")) == "true":
		return "disableAllHooks"
	case stringOf(memberOf(&f.root, "hooksConfig", "enabled")) == "false":
		return "hooksConfig.enabled"
	default:
		return ""
	}
}

func (f *hookFile) own() []ownHandler {
	events := stophook.EventsOf(f.caller.Name)
	return slices.Concat(f.ownOf(events.Prompt), f.ownOf(events.Stop))
}

func (f *hookFile) ownOf(event string) (own []ownHandler) {
	events := memberOf(&f.root, hooksKey)
	groups := memberOf(events, event)
	for _, group := range entriesOf(groups) {
		handlers := memberOf(group.value, hooksKey)
		for _, handler := range entriesOf(handlers) {
			program, isOwn := f.caller.programOf(stringOf(memberOf(handler.value, "command")))
			if isOwn {
				nodes := []*hujson.Value{&f.root, events, groups, group.value, handlers, handler.value}
				own = append(own, ownHandler{program, nodes})
			}
		}
	}
	return own
}

// put leaves the other hooks in their places, by which codex remembers that the user trusts them.
func (f *hookFile) put(event string, handler hookHandler) error {
	own := f.ownOf(event)
	if len(own) > 0 {
		return f.update(own[0].nodes[len(own[0].nodes)-1], handler)
	}
	if err := f.require(&f.root, hooksKey, `{}`); err != nil {
		return err
	}
	if err := f.require(memberOf(&f.root, hooksKey), event, `[]`); err != nil {
		return err
	}
	group, err := store.Encode(hookGroup{[]hookHandler{handler}})
	if err != nil {
		return err
	}
	return f.add(memberOf(&f.root, hooksKey, event), "", group)
}

// update leaves a handler alone that is up to date, whatever its layout and whatever keys the user has added.
func (f *hookFile) update(node *hujson.Value, wanted hookHandler) error {
	standard := node.Clone()
	standard.Standardize()
	var has hookHandler
	if json.Unmarshal(standard.Pack(), &has) == nil && has == wanted {
		return nil
	}
	encoded, err := store.Encode(wanted)
	if err != nil {
		return err
	}
	return f.replace(node, encoded)
}

// require gives an object a member that is the same kind of container as empty.
func (f *hookFile) require(object *hujson.Value, name, empty string) error {
	member := memberOf(object, name)
	if member == nil {
		return f.add(object, name, json.RawMessage(empty))
	}
	if member.Value.Kind() != hujson.Kind(empty[0]) {
		return f.unusable(fmt.Errorf("%q should be of the form %s", name, empty))
	}
	return nil
}

// drop removes a handler, together with the containers that hold nothing else.
func (f *hookFile) drop(handler ownHandler) error {
	const handlers = 4 // a group is nothing without this list, whatever other keys it has
	nodes := handler.nodes
	i := len(nodes) - 1
	for i > 1 && (i == handlers || len(entriesOf(nodes[i-1])) == 1 && !hasComment(nodes[i-1])) {
		i--
	}
	return f.remove(nodes[i-1], nodes[i])
}

func hasComment(node *hujson.Value) bool {
	inner := hujson.Value{Value: node.Value}
	return !inner.IsStandard()
}

// save keeps the file's mode and any link that leads to it. A file that held nothing but synod's hook is removed.
func (f *hookFile) save() error {
	if bytes.Equal(f.content, f.read) {
		return nil
	}
	if err := f.write(); err != nil {
		return fault.New("cannot change %s: %w", f.path, err).Next("make it and its folder writable, and try again")
	}
	return nil
}

func (f *hookFile) write() error {
	if !store.Exists(f.path) {
		return store.Write(f.path, f.content)
	}
	_, notLink := os.Readlink(f.path)
	if notLink != nil && string(f.content) == emptySettings {
		return store.Remove(f.path)
	}
	target, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	return renameio.WriteFile(target, f.content, store.FileMode,
		renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(target)))
}
