package agent

import (
	"slices"

	"github.com/tidwall/gjson"

	"loopguard/internal/host/rawjson"
)

// addUsage adds the tokens and the cost of one reply. A host may report a reply again, so one with an id counts once.
func (s *stream) addUsage(reply string, tokens int64, cost float64) {
	reply = clipped(reply)
	isEmpty := tokens == 0 && cost == 0
	isRepeat := reply != "" && slices.Contains(s.counted, reply)
	if isEmpty || isRepeat {
		return
	}
	s.counted = append(s.counted[max(0, len(s.counted)-maxOpenCalls+1):], reply)
	s.answer.Tokens += tokens
	s.answer.Cost += cost
}

// sum adds up the numbers, and the lists of numbers, at the paths in usage.
func sum(usage gjson.Result, paths ...string) (total int64) {
	for _, path := range paths {
		for n := range rawjson.Items(usage.Get(path)) {
			total += n.Int()
		}
	}
	return total
}
