package powershell

// A node is one piece of the syntax tree. What its text and its parts mean depends on its kind.
type node struct {
	kind  kind
	text  string
	parts []*node
}

type kind int8

// These are the kinds of node. Each comment says what the node's text holds and then what its parts hold.
const (
	literal     kind = iota // the text itself
	parameter               // the name after the dash; the value after a colon, if there is one
	variable                // its name
	splat                   // the name after the @
	expandable              // pieces of one string
	array                   // items, with commas between them
	group                   // how it opens; statements in ( ), $( ) or @( )
	block                   // its source; statements in { }
	opaque                  // whatever a hash table or an index evaluates; its own value is not followed
	typeName                // the name in [ ]; an attribute's arguments
	member                  // its name; the object, then a method's arguments
	unary                   // the operator, or the type of a cast; the operand
	operation               // operands, with each operator between them as a literal
	assignment              // the operator; the target and the value
	command                 // the & or . before it; its words
	redirection             // the operator; the file, unless it joins two streams
	redirected              // a command or an expression, then its redirections
	pipeline                // its elements
	chain                   // pipelines, with each && or || between them as a literal
	clause                  // a keyword, such as if, else or function; what follows it, any body last
)

func newNode(kind kind, text string, parts ...*node) *node { return &node{kind, text, parts} }

func (n *node) add(parts ...*node) { n.parts = append(n.parts, parts...) }

// simplified returns the node's part if it has only one, and else the node.
// A pipeline of one command is thus just that command, which keeps the tree shallow.
func (n *node) simplified() *node {
	if len(n.parts) == 1 {
		return n.parts[0]
	}
	return n
}
