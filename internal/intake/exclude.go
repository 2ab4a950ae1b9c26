package intake

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"github.com/synod/synod/internal/config"
)

// exclusions returns the globs of `exclude` that the change did not add itself.
func (d *draft) exclusions(ctx context.Context, base string) ([]string, error) {
	if len(d.Config.Exclude) == 0 || d.project.AssumeTrusted {
		return d.Config.Exclude, nil
	}
	content, changed, err := d.baseConfig(ctx, base)
	if err != nil || !changed {
		return d.Config.Exclude, err
	}
	users, err := config.Load(d.Home, config.Project{}, nil)
	if err != nil {
		return nil, err
	}
	before := excludeIn(d.decode(config.ProjectPath(config.File), content), users.Exclude)
	added := slices.DeleteFunc(slices.Clone(d.Config.Exclude), func(glob string) bool {
		return slices.Contains(before, glob)
	})
	if len(added) > 0 {
		d.note("The change adds %s to `exclude`. That counts once it is in the base.", strings.Join(added, ", "))
	}
	return before, nil
}

// baseConfig returns the project's config as the base has it, and whether the change has another.
func (d *draft) baseConfig(ctx context.Context, base string) (content []byte, changed bool, err error) {
	objects, err := d.Source.Objects(ctx)
	if err != nil {
		return nil, false, err
	}
	file := config.ProjectPath(config.File)
	before, _ := objects.Read(base, file)
	after, inSnapshot := objects.Read(d.spec.Snapshot.Commit, file)
	if err := objects.Close(); err != nil {
		return nil, false, err
	}
	changed = !bytes.Equal(before, after)
	if changed || inSnapshot || d.spec.Snapshot.At != "" {
		return before, changed, nil
	}
	// A config outside git is the user's own, unless it is the change that keeps it out.
	ignored, err := d.Source.IgnoredAt(ctx, base, file)
	return before, !ignored, err
}

// excludeIn reads that one key, since the base's config may have faults that the change corrects.
func excludeIn(content string, unset []string) []string {
	var settings struct {
		Exclude *[]string `toml:"exclude"`
	}
	if toml.Unmarshal([]byte(content), &settings) != nil || settings.Exclude == nil {
		return unset
	}
	return slices.DeleteFunc(*settings.Exclude, func(glob string) bool { return !doublestar.ValidatePattern(glob) })
}
