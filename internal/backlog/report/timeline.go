package report

import (
	"fmt"
	"slices"
	"time"
)

// This file lays the tasks' steps along one axis of time. A long gap between steps, as before a resume in the
// morning, is folded, so that it does not squash the rest.

// Timeline is the picture of the night. Places and widths are percentages of the axis.
type Timeline struct {
	// Tracks has each task. Lanes is set if there are too many for a row each, and then has them side by side.
	Tracks []Track
	Lanes  [][]Track
	Ticks  []Tick
	Folds  []Fold
}

// Track is the bars of one task.
type Track struct {
	Task *Task
	Bars []Bar
}

// Bar is one step on the axis.
type Bar struct {
	Step
	X, Width Percent
}

// Tick is a time of day on the axis.
type Tick struct {
	Label string
	X     Percent
}

// Fold is a gap that takes up less of the axis than its length would.
type Fold struct {
	Took     time.Duration
	X, Width Percent
}

// Percent prints as SVG and CSS write it.
type Percent float64

func (p Percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

// stretch is a time that is drawn to scale.
type stretch struct {
	start, end time.Time
	x          Percent
}

// axis is the stretches in order, with a fold between each two.
type axis struct {
	stretches []stretch
	// shown is the length of all stretches together, and room their share of the axis.
	shown     time.Duration
	room      Percent
	foldWidth Percent
}

// Timeline returns the picture, or nil if no step has been taken.
func (r *Report) Timeline() *Timeline {
	a := newAxis(busyStretches(r.Tasks))
	if a.shown <= 0 {
		return nil
	}
	picture := &Timeline{Ticks: a.ticks()}
	for i, after := range a.stretches[1:] {
		gap := after.start.Sub(a.stretches[i].end)
		picture.Folds = append(picture.Folds, Fold{gap, after.x - a.foldWidth, a.foldWidth})
	}
	for _, t := range r.Tasks {
		track := Track{Task: t}
		for _, s := range t.Steps {
			const thinnest = 0.15
			x := min(a.place(s.Start), 100-thinnest)
			track.Bars = append(track.Bars, Bar{s, x, max(a.place(s.end())-x, thinnest)})
		}
		picture.Tracks = append(picture.Tracks, track)
	}
	if len(picture.Tracks) > mostRows {
		picture.Lanes = lanes(picture.Tracks)
	}
	return picture
}

// mostRows is how many tasks can have a row each, and still be taken in at a glance.
const mostRows = 40

// lanes puts each task that has run in the first lane that was free when it began.
func lanes(tracks []Track) (all [][]Track) {
	tracks = slices.DeleteFunc(slices.Clone(tracks), func(t Track) bool { return len(t.Bars) == 0 })
	slices.SortStableFunc(tracks, func(a, b Track) int { return a.Bars[0].Start.Compare(b.Bars[0].Start) })
	for _, track := range tracks {
		free := slices.IndexFunc(all, func(lane []Track) bool {
			bars := lane[len(lane)-1].Bars
			return !bars[len(bars)-1].end().After(track.Bars[0].Start)
		})
		if free < 0 {
			free, all = len(all), append(all, nil)
		}
		all[free] = append(all[free], track)
	}
	return all
}

// busyStretches lists the times in which any task took a step, in order.
func busyStretches(tasks []*Task) []stretch {
	var all []stretch
	for _, t := range tasks {
		for i, s := range t.Steps {
			if s.Activity != Idle {
				all = append(all, stretch{start: s.Start, end: s.end()})
			} else if i == len(t.Steps)-1 { // It is still waiting, so the axis must reach the present.
				all = append(all, stretch{start: s.end(), end: s.end()})
			}
		}
	}
	slices.SortFunc(all, func(a, b stretch) int { return a.start.Compare(b.start) })
	return joinWithin(0, all)
}

// joinWithin joins the stretches that are at most gap apart.
func joinWithin(gap time.Duration, sorted []stretch) (joined []stretch) {
	for _, s := range sorted {
		switch last := len(joined) - 1; {
		case last < 0 || s.start.Sub(joined[last].end) > gap:
			joined = append(joined, s)
		case s.end.After(joined[last].end):
			joined[last].end = s.end
		}
	}
	return joined
}

func totalLength(stretches []stretch) (total time.Duration) {
	for _, s := range stretches {
		total += s.end.Sub(s.start)
	}
	return total
}

// newAxis folds each gap that is longer than a fifth of the time in which anything ran.
func newAxis(busy []stretch) axis {
	const widestFold, roomForFolds = 3, 20
	a := axis{stretches: joinWithin(max(totalLength(busy)/5, shortestWait), busy)}
	folds := Percent(max(0, len(a.stretches)-1))
	a.foldWidth = min(widestFold, roomForFolds/max(folds, 1))
	a.shown, a.room = totalLength(a.stretches), 100-folds*a.foldWidth
	var x Percent
	for i, s := range a.stretches {
		a.stretches[i].x = x
		x += a.width(s.end.Sub(s.start)) + a.foldWidth
	}
	return a
}

func (a axis) width(d time.Duration) Percent { return a.room * Percent(d) / Percent(max(a.shown, 1)) }

// place returns where a moment lies on the axis.
func (a axis) place(moment time.Time) Percent {
	for _, s := range a.stretches {
		if !moment.After(s.end) {
			return s.x + a.width(max(0, moment.Sub(s.start)))
		}
	}
	return 100
}

var tickDistances = []time.Duration{
	time.Second, 2 * time.Second, 5 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, 24 * time.Hour,
}

// ticks marks round times of day, far enough from each other and from the ends for their labels.
func (a axis) ticks() (ticks []Tick) {
	const mostTicks, closest, margin = 8, 9, 2
	distance := (a.shown/mostTicks + 24*time.Hour).Truncate(24 * time.Hour)
	if i := slices.IndexFunc(tickDistances, func(d time.Duration) bool { return a.shown/d < mostTicks }); i >= 0 {
		distance = tickDistances[i]
	}
	layout := "15:04"
	switch {
	case distance < time.Minute:
		layout = "15:04:05"
	case distance >= 24*time.Hour:
		layout = "Jan 2"
	}
	for _, s := range a.stretches {
		// Truncate counts in UTC, where the local hour need not be a round one.
		_, seconds := s.start.Zone()
		offset := time.Duration(seconds) * time.Second
		first := s.start.Add(offset).Truncate(distance).Add(distance - offset)
		for moment := first; !moment.After(s.end); moment = moment.Add(distance) {
			x := a.place(moment)
			if x >= margin && x <= 100-margin && (len(ticks) == 0 || x-ticks[len(ticks)-1].X >= closest) {
				ticks = append(ticks, Tick{moment.Format(layout), x})
			}
		}
	}
	return ticks
}
