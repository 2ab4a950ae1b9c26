package prompt

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent/answer"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/prompts"
)

const (
	typesDir     = "types"
	builtinDir   = "templates"
	overridesDir = "prompts"
	typeFile     = "type.toml"
	taskFile     = "prompt.md"
	// taskTemplate is the name under which the other templates include a type's prompt.
	taskTemplate = "task"
)

var fieldName = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_]*$`)

// Catalogue is the built-in task types and templates, under those of a project.
type Catalogue struct {
	Project config.Project
}

// Loaded is a task type with all the templates that a run of it needs.
type Loaded struct {
	Type      run.TaskType
	Templates Templates
	// Overrides names the project's files that were used.
	Overrides []string
}

// Names lists the task types.
func (c Catalogue) Names() []string {
	names := c.Project.List(typesDir)
	builtin, _ := fs.ReadDir(prompts.Files, typesDir)
	for _, entry := range builtin {
		names = append(names, entry.Name())
	}
	return slices.Compact(slices.Sorted(slices.Values(append(names, run.TypeImplementation, run.TypeVerification, run.TypeHandoff))))
}

// Load reads a task type, and proves that its templates render.
func (c Catalogue) Load(name string) (*Loaded, error) {
	title, builds := buildTypes[name]
	if !builds {
		return c.load(name)
	}
	loaded, err := c.load(run.TypePlanning)
	if err == nil {
		loaded.Type.Name, loaded.Type.Title, loaded.Type.NeedsBrief = name, title, name == run.TypeShip || name == run.TypeSupervise
	}
	return loaded, err
}

// buildTypes have no analysis of their own. Where they plan, they do so as planning does.
var buildTypes = map[string]string{
	run.TypeShip: "ship", run.TypeImplementation: "implementation", run.TypeVerification: "final verification", run.TypeFix: "fix", run.TypeCheck: "check",
	run.TypeHandoff: "handoff", run.TypeSupervise: "supervision",
}

func (c Catalogue) load(name string) (*Loaded, error) {
	if !slices.Contains(c.Names(), name) {
		return nil, fault.Usage("there is no task type %q", name).Next("choose one of %s", strings.Join(c.Names(), ", "))
	}
	loaded := &Loaded{Type: run.TaskType{Name: name, Title: name, Subject: run.SubjectRepository}, Templates: Templates{}}
	read := func(own, builtin string) (string, error) {
		content, err := c.Project.Read(own)
		if !errors.Is(err, fs.ErrNotExist) {
			loaded.Overrides = append(loaded.Overrides, config.ProjectPath(own))
			return content, err
		}
		data, err := prompts.Files.ReadFile(builtin)
		return string(data), err
	}

	definition := path.Join(typesDir, name, typeFile)
	content, err := read(definition, definition)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // a prompt alone makes a type
		return nil, err
	}
	if err := config.Decode(config.ProjectPath(definition), content, &loaded.Type); err != nil {
		return nil, err
	}
	if err := checkType(loaded.Type); err != nil {
		return nil, fault.Usage("%s: %w", config.ProjectPath(definition), err).Next("see docs/task-types.md")
	}
	task := path.Join(typesDir, name, taskFile)
	if loaded.Templates[taskTemplate], err = read(task, task); errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Usage("the task type %s has no prompt", name).Next("write one in %s", config.ProjectPath(task))
	} else if err != nil {
		return nil, err
	}

	files := builtinTemplates()
	for _, own := range c.Project.List(overridesDir) {
		if path.Ext(own) == ".md" && !slices.Contains(files, own) {
			return nil, fault.Usage("%s overrides no template", config.ProjectPath(overridesDir, own)).
				Next("name it one of %s; a type's own prompt goes in %s", strings.Join(files, ", "), config.ProjectPath(task))
		}
	}
	for _, file := range files {
		if loaded.Templates[strings.TrimSuffix(file, ".md")], err = read(path.Join(overridesDir, file), path.Join(builtinDir, file)); err != nil {
			return nil, err
		}
	}
	if err := loaded.Templates.tryAll(); err != nil {
		return nil, fault.Usage("a prompt does not render: %w", err).Next("mend %s", strings.Join(loaded.Overrides, " or "))
	}
	return loaded, nil
}

func builtinTemplates() []string {
	entries, _ := fs.ReadDir(prompts.Files, builtinDir)
	files := make([]string, len(entries))
	for i, entry := range entries {
		files[i] = entry.Name()
	}
	return files
}

// Lenses returns the built-in lenses.
func Lenses() (map[string]string, error) {
	const file = "lenses.toml"
	lenses := map[string]string{}
	data, err := prompts.Files.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return lenses, config.Decode(file, string(data), &lenses)
}

func checkType(t run.TaskType) error {
	if t.Subject != run.SubjectChange && t.Subject != run.SubjectRepository {
		return fmt.Errorf("subject must be %q or %q", run.SubjectChange, run.SubjectRepository)
	}
	for _, name := range append(slices.Clone(t.RankBy), t.GroupBy) {
		if name != "" && !slices.ContainsFunc(t.FindingFields, func(f run.FieldSpec) bool { return f.Name == name && f.Kind == run.FieldChoice }) {
			return fmt.Errorf("rank_by and group_by name finding fields of kind choice, and %q is none", name)
		}
	}
	return errors.Join(checkFields(t.FindingFields, answer.ReservedInFinding), checkFields(t.Sections, answer.ReservedInAnswer))
}

func checkFields(fields []run.FieldSpec, taken []string) error {
	kinds := []run.FieldKind{run.FieldText, run.FieldList, run.FieldChoice, run.FieldEvidence}
	for _, f := range fields {
		switch {
		case !fieldName.MatchString(f.Name):
			return fmt.Errorf("the field name %q must be a letter followed by letters, digits or _", f.Name)
		case slices.Contains(taken, f.Name):
			return fmt.Errorf("the field name %q is taken", f.Name)
		case !slices.Contains(kinds, f.Kind):
			return fmt.Errorf("the kind of %s must be one of %v", f.Name, kinds)
		case (f.Kind == run.FieldChoice) != (len(f.Choices) > 0):
			return fmt.Errorf("%s must have choices if its kind is choice, and only then", f.Name)
		}
		taken = append(slices.Clip(taken), f.Name)
	}
	return nil
}
