package powershell

import "strings"

// Outline lists the commands and the redirections that the parser finds in a text, as testdata/outline.ps1 does.
func Outline(text string) (found []string, err error) {
	var visit func(n *node)
	visit = func(n *node) {
		switch {
		case n.kind == command:
			found = append(found, "command "+spelling(n.parts[0]))
		case n.kind == redirection && len(n.parts) > 0:
			found = append(found, "redirection "+n.text+spelling(n.parts[0]))
		case n.kind == redirection:
			found = append(found, "redirection "+n.text)
		}
		for _, part := range n.parts {
			visit(part)
		}
	}
	statements, err := parse(text)
	visit(newNode(group, "", statements...))
	return found, err
}

// spelling is a word's text, or "" if anything in it is worked out.
func spelling(word *node) string {
	if word.kind == literal {
		return word.text
	}
	var text strings.Builder
	for _, piece := range word.parts {
		if word.kind != expandable || spelling(piece) == "" {
			return ""
		}
		text.WriteString(spelling(piece))
	}
	return text.String()
}
