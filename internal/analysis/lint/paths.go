package lint

import (
	"net/url"
	"path"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
)

// maxBases ends a chain of uriBaseIds that refer to each other.
const maxBases = 8

// Checkout is the copy of the repository in which a check has run.
type Checkout struct {
	// roots are its absolute paths: as synod names it, and without symbolic links.
	roots []string
	// byName lists the repository's files under their base names.
	byName map[string][]string
}

// NewCheckout takes the paths of the repository's files, and the absolute paths under which a tool may know its root.
func NewCheckout(files []string, roots ...string) Checkout {
	c := Checkout{roots: roots, byName: map[string][]string{}}
	for _, file := range files {
		c.byName[path.Base(file)] = append(c.byName[path.Base(file)], file)
	}
	return c
}

// resolve returns the file of the repository that a location means, or nothing.
func (c Checkout) resolve(r *sarif.Run, given *sarif.ArtifactLocation) string {
	location := value(given)
	if given != nil && location.URI == nil && location.Index >= 0 && location.Index < len(r.Artifacts) {
		location = value(value(r.Artifacts[location.Index]).Location)
	}
	workingDir := ""
	if invocations := present(r.Invocations); len(invocations) > 0 {
		workingDir = unescaped(locate(r, value(invocations[0].WorkingDirectory)))
	}
	// Many tools print a path as it is, so a % in it may be no escape.
	written := locate(r, location)
	for _, name := range []string{unescaped(written), written} {
		if !path.IsAbs(name) && workingDir != "" {
			if file := c.find(path.Join(workingDir, name)); file != "" {
				return file
			}
		}
		if file := c.find(name); file != "" {
			return file
		}
	}
	return ""
}

// locate puts a location's bases before its path. A base that the log does not define, such as %SRCROOT%, adds nothing.
func locate(r *sarif.Run, location sarif.ArtifactLocation) string {
	name := pathOf(value(location.URI))
	for range maxBases {
		base, defined := r.OriginalUriBaseIds[value(location.URIBaseID)]
		if !defined || path.IsAbs(name) {
			break
		}
		name = path.Join(pathOf(value(base.URI)), name)
		location = base
	}
	return name
}

// pathOf takes the scheme from file:///a, file://localhost/a and file:/a, and from file://a/b for the relative a/b.
func pathOf(uri string) string {
	for _, prefix := range []string{"file://localhost/", "file:///"} {
		if rest, found := strings.CutPrefix(uri, prefix); found {
			return "/" + rest
		}
	}
	return strings.TrimPrefix(strings.TrimPrefix(uri, "file://"), "file:")
}

func unescaped(name string) string {
	plain, err := url.PathUnescape(name)
	if err != nil {
		return name
	}
	return plain
}

// find also knows a path from a tool that ran in a subfolder, if only one file ends with it.
func (c Checkout) find(name string) string {
	name = path.Clean(name)
	absolute := path.IsAbs(name)
	for _, root := range c.roots {
		whole := name
		if !absolute {
			whole = path.Join(root, name)
		}
		inside, isInside := strings.CutPrefix(whole, root+"/")
		for _, file := range c.byName[path.Base(name)] {
			if isInside && file == inside {
				return file
			}
		}
	}
	var ending []string
	for _, file := range c.byName[path.Base(name)] {
		if !absolute && strings.HasSuffix(file, "/"+name) {
			ending = append(ending, file)
		}
	}
	if len(ending) != 1 {
		return ""
	}
	return ending[0]
}
