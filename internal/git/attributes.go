package git

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
)

// Attribute is what .gitattributes says of a path. Value is "set" for an attribute that is only named.
type Attribute struct{ Path, Name, Value string }

// Attributes lists the attributes that are set for the paths.
func (r Repo) Attributes(ctx context.Context, paths []string) ([]Attribute, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	out, err := r.Feed(ctx, Join(paths), "check-attr", "-z", "--stdin", "--all")
	if err != nil {
		return nil, err
	}
	var attributes []Attribute
	for fields := range slices.Chunk(Split(out), 3) {
		if fields[2] != "unset" {
			attributes = append(attributes, Attribute{fields[0], fields[1], fields[2]})
		}
	}
	return attributes, nil
}

// Ignored returns those of the paths that an ignore rule matches, whether they are tracked or not.
func (r Repo) Ignored(ctx context.Context, paths []string) (map[string]bool, error) {
	if len(paths) == 0 {
		return map[string]bool{}, nil
	}
	// The command refuses literal pathspecs, so a prefix keeps a leading colon from meaning anything.
	const prefix = "./"
	var input []string
	for _, path := range paths {
		input = append(input, prefix+path)
	}
	out, err := r.Feed(ctx, Join(input), "--no-literal-pathspecs", "check-ignore", "-z", "--stdin", "--no-index")
	exit, exited := errors.AsType[*exec.ExitError](err)
	if exited && exit.ExitCode() == 1 { // none is ignored
		err = nil
	}
	ignored := map[string]bool{}
	for _, path := range Split(out) {
		ignored[strings.TrimPrefix(path, prefix)] = true
	}
	return ignored, err
}
