package config

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/store"
)

// lastGoodFile returns the path of the copy of the user's config from when it last parsed.
func lastGoodFile() (string, error) {
	return store.StatePath(filepath.Join("configs", store.Digest(UserFile())+".toml"))
}

// KeepLastGood copies the user's config if it parses, so that a later typo switches nothing off. It writes only when
// the config has changed. The copy goes when the config does.
func KeepLastGood() error {
	path, err := lastGoodFile()
	if err != nil {
		return err
	}
	kept, keptErr := store.ReadFile(path, maxFile)
	now, err := store.ReadFile(UserFile(), maxFile)
	switch {
	case store.Missing(err) && keptErr == nil:
		return store.Remove(path)
	case err != nil, keptErr == nil && bytes.Equal(now, kept), !parses(now):
		return nil
	}
	return store.WriteFile(path, now, 0o600)
}

func parses(data []byte) bool {
	_, err := parse(store.Text(data))
	return err == nil
}

// loadUsers reads the user's config. While that does not parse, the last one that did stands in for it.
func loadUsers() (Config, *file) {
	c, user := defaults(), &file{path: UserFile()}
	if user.addTo(&c); !user.isUnparsed() {
		return c, user
	}
	path, _ := lastGoodFile() // Without a state folder there is no copy, as if it were missing.
	salvaged := c.Rules
	c = defaults()
	copied := &file{path: path}
	copied.addTo(&c)
	for _, rule := range salvaged {
		if !slices.Contains(c.Rules, rule) {
			c.Rules = append(c.Rules, rule)
		}
	}
	c.Saves.LimitsUnread = true
	copied.problems = user.problems
	if problem := &copied.problems[0]; copied.source != "" {
		problem.Message = strings.TrimSuffix(problem.Message, fileSkipped) + copyUsed
	}
	return c, copied
}
