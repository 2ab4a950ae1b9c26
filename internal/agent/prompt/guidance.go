package prompt

import "path"

// ReviewGuidanceFile says how a project wants its changes reviewed.
const ReviewGuidanceFile = "REVIEW.md"

// ForReviews reports whether one of the project's notes is such a file.
func (t Text) ForReviews() bool { return path.Base(t.Name) == ReviewGuidanceFile }
