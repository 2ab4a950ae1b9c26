package prompt

// Material encloses a text as the templates' `fence` does, for a message that no template renders.
func Material(content string) string { return tagged("data")(content) }
