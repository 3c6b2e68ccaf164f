package watch

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/robfig/cron/v3"
)

const (
	day   = 24 * time.Hour
	never = "never"
)

// Duration is a length of time that may be written in days, weeks or years too. A bare number is seconds.
type Duration time.Duration

// Never is the Duration that does not run out.
const Never Duration = math.MaxInt64

var durationTerm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d+(?:\.\d+)?) *([a-z]*) *`) })

func unitOf(word string) time.Duration {
	switch word {
	case "ms":
		return time.Millisecond
	case "", "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return day
	case "w", "week", "weeks":
		return 7 * day
	case "month", "months":
		return 30 * day
	case "y", "year", "years":
		return 365 * day
	}
	return 0
}

// UnmarshalText reads 90d, 1h30m, 2 weeks, 3600, or never.
func (d *Duration) UnmarshalText(text []byte) error {
	rest := strings.ToLower(strings.TrimSpace(string(text)))
	if rest == never || rest == "forever" {
		*d = Never
		return nil
	}
	total := 0.0
	for rest != "" {
		term := durationTerm().FindStringSubmatch(rest)
		if term == nil || unitOf(term[2]) == 0 || term[2] == "" && (total > 0 || term[0] != rest) {
			break
		}
		count, _ := strconv.ParseFloat(term[1], 64)
		total, rest = total+count*float64(unitOf(term[2])), rest[len(term[0]):]
	}
	if rest != "" || total < float64(time.Millisecond) || total > float64(200*365*day) {
		return fmt.Errorf("%q is not a length of time, such as 30m, 6h, 90d or never", text)
	}
	*d = Duration(total)
	return nil
}

// MarshalText is the reverse of UnmarshalText.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

func (d Duration) String() string {
	if d == Never {
		return never
	}
	for _, unit := range []string{"d", "h", "m", "s"} {
		if size := Duration(unitOf(unit)); d%size == 0 {
			return strconv.FormatInt(int64(d/size), 10) + unit
		}
	}
	return strconv.FormatInt(time.Duration(d).Milliseconds(), 10) + "ms"
}

// Schedule says when a target is due. The zero one is never due.
type Schedule struct {
	every time.Duration
	cron  cron.Schedule
}

// ParseSchedule reads a length of time, a word such as hourly, a cron line, or never. Empty is daily.
func ParseSchedule(text string) (Schedule, error) {
	text = strings.TrimSpace(text)
	word := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(text), "@every "), "every ")
	switch word {
	case "", "daily":
		word = "1d"
	case "hourly":
		word = "1h"
	case "weekly":
		word = "1w"
	case "monthly":
		text = "@monthly"
	default:
		if unitOf(word) > 0 {
			word = "1" + word
		}
	}
	var every Duration
	switch err := every.UnmarshalText([]byte(word)); {
	case err == nil && every == Never:
		return Schedule{}, nil
	case err == nil && every < Duration(time.Second):
		return Schedule{}, fmt.Errorf("schedule %q is under a second", text)
	case err == nil:
		return Schedule{every: time.Duration(every)}, nil
	case !strings.HasPrefix(text, "@") && strings.Count(text, " ") < 4:
		return Schedule{}, fmt.Errorf("schedule %q is neither a length of time, such as 6h, nor a cron line, such as \"0 6 * * 1-5\"", text)
	}
	line, err := cron.ParseStandard(text)
	if err != nil {
		return Schedule{}, fmt.Errorf("schedule %q: %w", text, err)
	}
	if line.Next(time.Now()).IsZero() {
		return Schedule{}, fmt.Errorf("schedule %q names a day that never comes", text)
	}
	return Schedule{cron: line}, nil
}

// Next returns when a target that is polled at a time is due again, and the zero time for never.
func (s Schedule) Next(polled time.Time) time.Time {
	switch {
	case s.cron != nil:
		return s.cron.Next(polled.Local())
	case s.every > 0:
		return polled.Add(s.every)
	}
	return time.Time{}
}

// next is Schedule.Next for a target that has been validated.
func (t *Target) next(polled time.Time) time.Time {
	if t.Paused {
		return time.Time{}
	}
	schedule, _ := ParseSchedule(t.Schedule)
	return schedule.Next(polled)
}
