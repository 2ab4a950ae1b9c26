package forge

import "slices"

// rightSide is the side of a diff that has the pull request's own lines.
const rightSide = "RIGHT"

// Suggestion is another form of a comment, whose body ends with a replacement for the lines from First to Last.
type Suggestion struct {
	Body, Path  string
	First, Last int
}

// suggesting is the comment in that form, if it has one.
func (c Comment) suggesting() Comment {
	s := c.Suggestion
	if s == nil {
		return c
	}
	c.Body, c.Path, c.Line = s.Body, s.Path, s.Last
	if s.First < s.Last { // GitHub refuses a range of one line
		c.StartLine, c.StartSide = s.First, rightSide
	}
	return c
}

// at is the form of the comment that can replace a post. An edit cannot move a post, and a suggestion on other lines
// than its own would replace the wrong code.
func (c Comment) at(path string, startLine, line int) Comment {
	s := c.suggesting()
	if s.Path == path && s.StartLine == startLine && s.Line == line {
		return s
	}
	return c
}

func suggests(c Comment) bool { return c.Suggestion != nil }

// offer sends new comments with their suggestions and, if the forge refuses those, without them.
// After any other failure they may have been posted, so they are not sent again.
func offer(comments []Comment, deliver func([]Comment) (link string, err error)) (link string, err error) {
	if slices.ContainsFunc(comments, suggests) {
		offered := make([]Comment, len(comments))
		for i, c := range comments {
			offered[i] = c.suggesting()
		}
		link, err = deliver(offered)
		if !isRefusal(err) {
			return link, err
		}
	}
	placed := slices.DeleteFunc(append([]Comment{}, comments...), func(c Comment) bool { return c.Line == 0 })
	return deliver(placed)
}
