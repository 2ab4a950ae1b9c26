package workspace

import "context"

// Tree is the id of a commit's files.
func (s Source) Tree(ctx context.Context, commit string) (string, error) {
	return s.git.Line(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{tree}")
}
