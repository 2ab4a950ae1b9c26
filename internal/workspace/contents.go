package workspace

import "context"

// Contents maps each path to its content in a commit. It leaves out a path that is no file there.
func (s Source) Contents(ctx context.Context, commit string, paths []string) (map[string]string, error) {
	objects, err := s.Objects(ctx)
	if err != nil {
		return nil, err
	}
	contents := map[string]string{}
	for _, path := range paths {
		if content, found := objects.Read(commit, path); found {
			contents[path] = string(content)
		}
	}
	return contents, objects.Close()
}
