package hook

import (
	"slices"

	"loopguard/internal/config"
)

// settings answers what the config files say.
type settings struct {
	place    *place
	configs  map[string]*config.Config
	problems []config.Problem
}

func (s *settings) Config() *config.Config { return s.ConfigOf(s.place.root()) }

func (s *settings) ConfigOf(root string) *config.Config {
	if c, ok := s.configs[root]; ok {
		return c
	}
	c, problems := config.Load(root)
	for _, problem := range problems {
		if !slices.Contains(s.problems, problem) { // the user's file is read for each workspace
			s.problems = append(s.problems, problem)
		}
	}
	if s.configs == nil {
		s.configs = map[string]*config.Config{}
	}
	s.configs[root] = &c
	return &c
}
