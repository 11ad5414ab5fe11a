// Package stake finds out what a call would really destroy, from the disk and from git. It changes nothing.
package stake

import (
	"context"

	"loopguard/internal/call"
	"loopguard/internal/workspace"
)

// Survey answers for one call, and asks git nothing twice.
type Survey struct {
	site    workspace.Site
	ctx     context.Context // for git
	walking context.Context // for the disk

	outputs   map[string]output
	ignored   map[string]output
	asked     map[string]int // how many folders of each repository
	discarded map[*call.Discard]discarded
	trees     map[string]map[string]string
}

// New begins a survey, which gives up on git when asking ends, and on the disk when walking does.
func New(asking, walking context.Context, site workspace.Site) *Survey {
	return &Survey{
		site: site, ctx: asking, walking: walking,
		outputs: map[string]output{}, discarded: map[*call.Discard]discarded{}, trees: map[string]map[string]string{},
		ignored: map[string]output{}, asked: map[string]int{},
	}
}
