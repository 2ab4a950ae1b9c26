package prompt

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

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

// Names lists the task types that `synod run` offers.
func (c Catalogue) Names() []string {
	names := c.Project.List(typesDir)
	builtin, _ := fs.ReadDir(prompts.Files, typesDir)
	for _, entry := range builtin {
		names = append(names, entry.Name())
	}
	for _, row := range run.Types {
		if !row.HasCommand {
			names = append(names, row.Name)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return run.TypeOf(name).Internal })
	slices.Sort(names)
	return slices.Compact(names)
}

// Load reads a task type, and proves that the project's own templates render.
func (c Catalogue) Load(name string) (*Loaded, error) {
	row := run.TypeOf(name)
	source := name
	if row.Title != "" { // it has no type.toml; where it plans, it does so as planning does
		source = run.TypePlanning
	}
	loaded, err := c.load(source)
	if err != nil {
		return nil, err
	}
	if row.Title != "" {
		loaded.Type.Name = name
		loaded.Type.Title = row.Title
		loaded.Type.NeedsBrief = row.NeedsBrief
	}
	if len(loaded.Overrides) == 0 { // a test has tried the built-in ones
		return loaded, nil
	}
	if err := loaded.Templates.tryAll(row, loaded.Type.Title); err != nil {
		return nil, fault.Usage("a prompt does not render: %w", err).Next("fix %s", strings.Join(loaded.Overrides, " or "))
	}
	return loaded, nil
}

func (c Catalogue) load(name string) (*Loaded, error) {
	if !slices.Contains(c.Names(), name) && !run.TypeOf(name).Internal {
		return nil, fault.Usage("there is no task type %q", name).
			Next("choose one of %s; `synod --help` lists the types that have commands of their own",
				strings.Join(c.Names(), ", "))
	}
	loaded := &Loaded{
		Type:      run.TaskType{Name: name, Title: name, Subject: run.SubjectRepository},
		Templates: Templates{},
	}
	if err := c.readDefinition(loaded, name); err != nil {
		return nil, err
	}
	if err := c.readTemplates(loaded, name); err != nil {
		return nil, err
	}
	return loaded, nil
}

// read returns the project's own file and notes that it was used, or else returns the built-in one.
func (c Catalogue) read(loaded *Loaded, own, builtin string) (string, error) {
	content, err := c.Project.Read(own)
	if !errors.Is(err, fs.ErrNotExist) {
		loaded.Overrides = append(loaded.Overrides, config.ProjectPath(own))
		return content, err
	}
	data, err := prompts.Files.ReadFile(builtin)
	return string(data), err
}

func (c Catalogue) readDefinition(loaded *Loaded, name string) error {
	definition := path.Join(typesDir, name, typeFile)
	content, err := c.read(loaded, definition, definition)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // a prompt alone makes a type
		return err
	}
	if err := config.Decode(config.ProjectPath(definition), content, &loaded.Type); err != nil {
		return err
	}
	if err := checkType(loaded.Type); err != nil {
		return fault.Usage("%s: %w", config.ProjectPath(definition), err).Next("see docs/task-types.md")
	}
	return nil
}

func (c Catalogue) readTemplates(loaded *Loaded, name string) error {
	task := path.Join(typesDir, name, taskFile)
	content, err := c.read(loaded, task, task)
	if errors.Is(err, fs.ErrNotExist) {
		return fault.Usage("the task type %s has no prompt", name).Next("write one in %s", config.ProjectPath(task))
	}
	if err != nil {
		return err
	}
	loaded.Templates[taskTemplate] = content

	files := builtinTemplates()
	for _, own := range c.Project.List(overridesDir) {
		if path.Ext(own) == ".md" && !slices.Contains(files, own) {
			return fault.Usage("%s overrides no template", config.ProjectPath(overridesDir, own)).
				Next("name it one of %s; a type's own prompt goes in %s", strings.Join(files, ", "), config.ProjectPath(task))
		}
	}
	for _, file := range files {
		content, err := c.read(loaded, path.Join(overridesDir, file), path.Join(builtinDir, file))
		if err != nil {
			return err
		}
		loaded.Templates[strings.TrimSuffix(file, ".md")] = content
	}
	return nil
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
