package proc

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// maxLinks is where the kernel gives up too.
const maxLinks = 40

// link is a symbolic link. Its own path leads through no other.
type link struct{ path, target string }

// route is how the kernel gets from a path to a file.
type route struct {
	links []link
	end   string
}

// follow returns the route of an absolute path that exists.
func follow(path string) (route, bool) { return linkTargets{}.follow(path) }

// linkTargets remembers the target of each path that has been looked at, which is empty for one that is no link.
// The hundreds of programs in one folder share most of their routes.
type linkTargets map[string]string

func (known linkTargets) read(path string) (target string, exists bool) {
	if target, seen := known[path]; seen {
		return target, true
	}
	target, err := os.Readlink(path)
	if err != nil && !errors.Is(err, syscall.EINVAL) { // which says that it is no link
		return "", false
	}
	known[path] = target
	return target, true
}

func (known linkTargets) follow(path string) (route, bool) {
	r := route{end: "/"}
	for rest := strings.Split(path, "/"); len(rest) > 0; {
		next := filepath.Join(r.end, rest[0])
		rest = rest[1:]
		target, exists := known.read(next)
		if !exists || len(r.links) > maxLinks {
			return route{}, false
		}
		if target == "" {
			r.end = next
			continue
		}
		r.links = append(r.links, link{next, target})
		rest = append(strings.Split(target, "/"), rest...)
		if filepath.IsAbs(target) {
			r.end = "/"
		}
	}
	return r, filepath.IsAbs(path)
}

// within reports whether a sandbox has the route's end, and every link on the way.
func (r route) within(has func(path string) bool) bool {
	return has(r.end) && !slices.ContainsFunc(r.links, func(l link) bool { return !has(l.path) })
}
