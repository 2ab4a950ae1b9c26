package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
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
func follow(path string) (route, bool) {
	r := route{end: "/"}
	for rest := strings.Split(path, "/"); len(rest) > 0; {
		next := filepath.Join(r.end, rest[0])
		rest = rest[1:]
		info, err := os.Lstat(next)
		if err != nil || len(r.links) > maxLinks {
			return route{}, false
		}
		if info.Mode()&os.ModeSymlink == 0 {
			r.end = next
			continue
		}
		target, err := os.Readlink(next)
		if err != nil {
			return route{}, false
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
