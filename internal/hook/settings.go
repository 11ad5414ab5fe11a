package hook

import (
	"slices"

	"loopguard/internal/config"
	"loopguard/internal/host"
)

// settings reads each workspace's config once, when it is first needed, and collects the problems for reportConfig.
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
	c, problems := config.Load(projectOf(root), host.IsAgent)
	for _, problem := range problems {
		// The user's file is read for each workspace, so its problems come more than once. A workspace's value
		// that is overruled is no fault, and is left for doctor to report.
		if !slices.Contains(s.problems, problem) && !problem.Overruled {
			s.problems = append(s.problems, problem)
		}
	}
	if s.configs == nil {
		s.configs = map[string]*config.Config{}
	}
	s.configs[root] = &c
	return &c
}
