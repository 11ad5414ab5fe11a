package tasklist

import (
	"path/filepath"

	"loopguard/internal/sys/lazy"
)

// A fixplan is the free-form plan of a Ralph loop. Its dependencies are prose, so its bullets are done one at a time
// in the order of the file. Its notes, which often stand below the list, are for every task.

var (
	fixPlanName     = lazy.Regexp(`(?i)\b(?:fix|implementation)[ _-]plan\b`)
	priorityHeading = lazy.Regexp(lead + `(?:high|medium|low) priority`)
)

func claimsFixPlan(d *document) int {
	for _, b := range d.blocks {
		h := b.under
		if b.isHeading() && (fixPlanName().MatchString(h.words) || priorityHeading().MatchString(h.words)) {
			return h.number
		}
	}
	if fixPlanName().MatchString(filepath.Base(d.name)) {
		return 1
	}
	return 0
}

func readFixPlan(d *document) (reading, error) {
	d.markBullets(func(b *block) bool {
		return b.under.says(criteriaHeading) || b.under.says(notesHeading) && !hasBox(b.lines)
	})
	if err := d.checkForProse(true); err != nil {
		return reading{}, err
	}
	r, err := d.readBullets()
	r.OneAtATime = true
	d.shareContext(&r)
	d.warnOfChecks()
	return r, err
}
