package loop

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // for systems that have no database of zones

	"github.com/robfig/cron/v3"

	"canvass/internal/yamlfile"
)

// The kinds of trigger.
const (
	Manual   = "manual"
	External = "external"
	Interval = "interval"
	Adaptive = "adaptive"
	Daily    = "daily"
	Cron     = "cron"
)

const shortestInterval = yamlfile.Duration(time.Second)

// Trigger says when a loop runs.
type Trigger struct {
	Kind  string            `yaml:"trigger" json:"kind"`
	Every yamlfile.Duration `yaml:"every" json:"every,omitempty"`
	Min   yamlfile.Duration `yaml:"min" json:"min,omitempty"`
	Max   yamlfile.Duration `yaml:"max" json:"max,omitempty"`
	Daily string            `yaml:"daily" json:"daily,omitempty"`
	Cron  string            `yaml:"cron" json:"cron,omitempty"`
	Zone  string            `yaml:"zone" json:"zone,omitempty"`
}

// settle validates the trigger, and fills in what follows from the rest.
func (t *Trigger) settle() error {
	t.Kind, t.Daily, t.Cron, t.Zone = strings.ToLower(strings.TrimSpace(t.Kind)), strings.TrimSpace(t.Daily), strings.TrimSpace(t.Cron), strings.TrimSpace(t.Zone)
	bounded := t.Min != 0 || t.Max != 0
	var implied []string
	for kind, given := range map[string]bool{Interval: t.Every != 0 && !bounded, Adaptive: bounded, Daily: t.Daily != "", Cron: t.Cron != ""} {
		if given {
			implied = append(implied, kind)
		}
	}
	slices.Sort(implied)
	t.Kind = cmp.Or(t.Kind, cmp.Or(implied...), Manual)
	needs := map[string]string{Interval: "every", Adaptive: "min and max", Daily: "daily, a time such as 02:30", Cron: "cron"}
	switch kinds := []string{Manual, External, Interval, Adaptive, Daily, Cron}; {
	case !slices.Contains(kinds, t.Kind):
		return fmt.Errorf("unknown trigger %q; %s", t.Kind, yamlfile.Suggest(t.Kind, kinds))
	case needs[t.Kind] != "" && !slices.Contains(implied, t.Kind) || t.Kind == Adaptive && (t.Min == 0 || t.Max == 0):
		return fmt.Errorf("the trigger %s needs %s", t.Kind, needs[t.Kind])
	case len(implied) > 1 || len(implied) == 1 && implied[0] != t.Kind:
		return fmt.Errorf("a loop has one trigger, and this one is %s", strings.Join(slices.Compact(append([]string{t.Kind}, implied...)), " and "))
	case t.Zone != "" && t.Kind != Daily && t.Kind != Cron:
		return errors.New("a zone goes with a daily or a cron trigger")
	case t.Kind == Daily || t.Kind == Cron:
		_, err := t.nextOnClock(time.Unix(0, 0))
		return err
	}
	t.Every = cmp.Or(t.Every, t.Min)
	if t.Kind == Adaptive && (t.Every < t.Min || t.Every > t.Max) {
		return errors.New("min cannot be above max, and every must lie between them")
	} else if t.Every != 0 && cmp.Or(t.Min, t.Every) < shortestInterval {
		return fmt.Errorf("an interval must be %s or more", time.Duration(shortestInterval))
	}
	return nil
}

func (t Trigger) String() string {
	zone := " (" + cmp.Or(t.Zone, "local time") + ")"
	switch t.Kind {
	case Interval:
		return "every " + time.Duration(t.Every).String()
	case Adaptive:
		return fmt.Sprintf("adaptive, %s to %s", time.Duration(t.Min), time.Duration(t.Max))
	case Daily:
		return "daily at " + t.Daily + zone
	case Cron:
		return "cron " + t.Cron + zone
	}
	return t.Kind
}

func (t Trigger) location() (*time.Location, error) {
	zone, err := time.LoadLocation(cmp.Or(t.Zone, "Local"))
	if err != nil {
		return time.UTC, fmt.Errorf("%q is no time zone; write it as Europe/Berlin or UTC", t.Zone)
	}
	return zone, nil
}

func (t Trigger) schedule() (cron.Schedule, error) {
	spec := t.Cron
	if t.Kind == Daily {
		at, err := time.Parse("15:04", t.Daily)
		if err != nil {
			return nil, fmt.Errorf("%q is no time of day; write it as 02:30 or 18:00", t.Daily)
		}
		spec = fmt.Sprintf("%d %d * * *", at.Minute(), at.Hour())
	}
	if strings.Contains(spec, "TZ=") {
		return nil, errors.New("give a cron line's time zone as zone")
	}
	schedule, err := cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(spec)
	if err != nil {
		return nil, fmt.Errorf("%.80q is no cron line, such as \"30 2 * * 1-5\": %w", spec, err)
	}
	return schedule, nil
}

// nextOnClock is the first time after the given one that the schedule names.
//
// In a zone, the library passes over a time that daylight saving skips, and gives
// twice one that it repeats. So it is asked about the wall clock alone.
func (t Trigger) nextOnClock(after time.Time) (time.Time, error) {
	zone, zoneErr := t.location()
	schedule, err := t.schedule()
	if err = cmp.Or(err, zoneErr); err != nil {
		return time.Time{}, err
	}
	for shown := schedule.Next(wallClock(after.In(zone))); !shown.IsZero(); shown = schedule.Next(shown) {
		if at := firstShowing(shown, zone); at.After(after) {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("the cron line %q names no day that comes", t.Cron)
}

// wallClock is what a clock shows at a time, as a time in UTC.
func wallClock(at time.Time) time.Time {
	_, offset := at.Zone()
	return at.UTC().Add(time.Duration(offset) * time.Second)
}

// firstShowing is the first moment at which the zone's clocks show shown, or have jumped past it.
func firstShowing(shown time.Time, zone *time.Location) time.Time {
	at := shown.Add(-24 * time.Hour).In(zone) // no zone is a day ahead
	for wallClock(at).Before(shown) {
		_, change := at.ZoneBounds()
		next := at.Add(shown.Sub(wallClock(at)))
		if change.After(at) && change.Before(next) {
			next = change
		}
		at = next
	}
	return at
}

// adapt is an adaptive trigger's interval after a run.
func (t Trigger) adapt(interval yamlfile.Duration, acted bool) yamlfile.Duration {
	if acted {
		return max(t.Min, interval/2)
	}
	return interval + min(interval, t.Max-interval)
}
