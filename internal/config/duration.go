package config

import "time"

// Duration is a length of time as a config file spells it, such as "90s".
type Duration string

// Length is the duration, or 0 for one that Load would refuse.
func (d Duration) Length() time.Duration {
	length, _ := time.ParseDuration(string(d))
	return length
}
