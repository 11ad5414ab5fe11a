package inline

import (
	"slices"
	"strings"
)

type tokenKind uint8

const (
	endToken      tokenKind = iota // what a cursor gives past its end
	nameToken                      // a name, with its sigil if it has one
	numberToken                    // a number, as it was written
	textToken                      // a plain string, with its escapes decoded
	templateToken                  // a string with code in it; its children are texts and groups
	opaqueToken                    // a regular expression, or another literal whose value is not worked out
	operatorToken                  // punctuation; a line break that ends a statement is given as ";"
	groupToken                     // a pair of brackets; its text is the opening one
)

// A token is a tree, so a bracket is skipped or split without counting depth.
type token struct {
	text     string
	children []token
	column   int32 // counted from 1 for the first token of a line, and 0 for any other token
	kind     tokenKind
}

func group(bracket string, children []token) token {
	return token{kind: groupToken, text: bracket, children: children}
}

// is reports whether the token is one of these names, operators or brackets. A string never is: its text is data.
func (t token) is(texts ...string) bool {
	return (t.kind == nameToken || t.kind == operatorToken || t.kind == groupToken) && slices.Contains(texts, t.text)
}

// isKeyword reports whether the token is a word that joins or starts expressions, and is no operand itself.
func (t token) isKeyword() bool {
	return t.is("if", "unless", "while", "until", "for", "foreach", "else", "elsif", "when", "then", "do",
		"and", "or", "not", "in", "of", "as", "return", "case", "typeof", "rescue")
}

func (t token) startsOperand() bool {
	return t.kind != endToken && t.kind != operatorToken && !t.isKeyword()
}

func (t token) isString() bool { return t.kind == textToken || t.kind == templateToken }

// find returns the index of the first token that is one of texts, or else len(tokens).
func find(tokens []token, texts ...string) int {
	for i := range tokens {
		if tokens[i].is(texts...) {
			return i
		}
	}
	return len(tokens)
}

// cut splits tokens around the first that is one of texts.
func cut(tokens []token, texts ...string) (before, after []token) {
	i := find(tokens, texts...)
	return tokens[:i], tokens[min(i+1, len(tokens)):]
}

func commaParts(tokens []token) (parts [][]token) {
	for len(tokens) > 0 {
		var part []token
		part, tokens = cut(tokens, ",")
		parts = append(parts, part)
	}
	return parts
}

// dotted joins tokens into a module's name, such as os.path.
func dotted(tokens []token) string {
	var name strings.Builder
	for _, t := range tokens {
		name.WriteString(t.text)
	}
	return name.String()
}

// A cursor is the tokens that are still to be read. Past its end it gives the zero token.
type cursor []token

func (c *cursor) at(i int) token {
	if i < len(*c) {
		return (*c)[i]
	}
	return token{}
}

func (c *cursor) peek() token { return c.at(0) }

func (c *cursor) take(n int) []token {
	n = min(n, len(*c))
	taken := (*c)[:n]
	*c = (*c)[n:]
	return taken
}

func (c *cursor) next() token {
	t := c.peek()
	c.take(1)
	return t
}

// accept takes the next token if it is one of texts, and reports whether it did.
func (c *cursor) accept(texts ...string) bool {
	found := c.peek().is(texts...)
	if found {
		c.take(1)
	}
	return found
}

// until takes the tokens before the first that is one of texts.
func (c *cursor) until(texts ...string) []token { return c.take(find(*c, texts...)) }

// ahead returns the next few tokens. Looking no further keeps the time linear.
func (c *cursor) ahead() []token { return (*c)[:min(len(*c), 48)] }
