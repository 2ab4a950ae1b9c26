package fakeforge

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

type threadsQuery struct {
	Variables struct {
		Number    int
		EndCursor string
	}
}

// reviewThreads answers the one GraphQL query that synod makes with a user's token.
func (g gitHub) reviewThreads(r request) response {
	asked := sent[threadsQuery](r).Variables
	opensThread := func(p *Post) bool { return p.Pull == asked.Number && p.Path != "" && p.ReplyTo == 0 }
	threads := each(g.state.Comments, opensThread, func(p *Post) string {
		return fmt.Sprintf(`{"isResolved": %t, "comments": {"nodes": [{"id": %q}]}}`, p.Resolved, nodeOf(p))
	})
	at, _ := strconv.Atoi(asked.EndCursor) // the first page has none
	const answer = `{"data": {"repository": {"pullRequest": {"reviewThreads": {
		"pageInfo": {"hasNextPage": %t, "endCursor": "%d"}, "nodes": [%s]}}}}}`
	shown := strings.Join(threads[at:min(at+1, len(threads))], ",")
	return ok(json.RawMessage(fmt.Sprintf(answer, at+1 < len(threads), at+1, shown)))
}
