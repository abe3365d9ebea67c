package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/batch"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

var surveyCommand = command{
	Name:    "survey",
	Usage:   "--out DIR [--control CSV] FOLDER | FILE...",
	Summary: "Register stations, and write the handover: report, plans and clouds.",
	Run:     survey,
}

func survey(ctx context.Context, inv *invocation) error {
	job := batch.Job{Open: os.Open, Version: mcpserver.Version()}
	out := inv.Flags.String("out", "", "the folder for the results")
	inv.Flags.StringVar(&job.Title, "title", "", "the report's heading; the folder's name by default")
	inv.Flags.BoolVar(&job.Imperial, "imperial", false, "draw the plans in feet and inches")
	refine := inv.Flags.Bool("refine", false, "improve the poses that E57 or PTX files supply, instead of keeping them")
	afresh := inv.Flags.Bool("afresh", false, "ignore the poses that the files supply")
	inv.Flags.StringVar(&job.Control, "control", "", "a CSV `file` of control points: name, station, east, north, height")
	inv.Flags.StringVar(&job.CRS, "crs", "", "the control's coordinate `system`: EPSG:2056, WKT, or a .prj file")
	addChoiceFlags(inv.Flags, &job.Choices)
	var err error
	job.Names, err = inv.Parse(1, -1)
	switch {
	case err != nil:
		return err
	case *out == "":
		return cli.Usagef("--out is missing")
	case *refine && *afresh:
		return cli.Usagef("--refine improves supplied poses and --afresh ignores them; give one")
	case *refine:
		job.Poses = batch.Refine
	case *afresh:
		job.Poses = batch.Afresh
	}
	var notes []string
	job.Names, notes, err = batch.Expand(job.Names, job.Control)
	if err != nil {
		return err
	}
	for _, note := range notes {
		fmt.Fprintln(inv.Stdout, note)
	}
	bar := cli.NewBar(inv.Stderr)
	job.Progress = func(phase string, done float64) { bar.Set(done, 1, phase) }
	job.Title = cmp.Or(job.Title, folderName(*out))
	job.Create = func(name string) (*filedir.File, error) { return filedir.Create(filepath.Join(*out, name), 0o644) }
	result, err := job.Run(ctx)
	bar.Clear()
	if err != nil {
		return err
	}
	fmt.Fprintln(inv.Stdout, result)
	if len(result.Places) > 0 {
		fmt.Fprintln(inv.Stdout, steeringAdvice)
	}
	return nil
}

const steeringAdvice = "If you know where a station stood, run this again with --near STATION:OTHER, " +
	"or look at its places-STATION.png and add --accept STATION:LETTER."

// choiceFlags are the flags that steer. A value's parts are parted by colons or commas.
var choiceFlags = []struct {
	name          string
	kind          report.ChoiceKind
	form, meaning string
	pattern       string
}{
	{"near", report.Near, "STATION:OTHER[:METRES]", "a station stood near another",
		`(?P<station>\d+):(?P<other>\d+)(?::(?P<within>\d+(?:\.\d+)?)m?)?`},
	{"forbid", report.Forbid, "STATION:OTHER", "two stations must not be tied", `(?P<station>\d+):(?P<other>\d+)`},
	{"leave-out", report.LeaveOut, "STATION", "a station takes no part", `(?P<station>\d+)`},
	{"accept", report.Accept, "STATION[:LETTER]", "you vouch for a place of a station that is not trusted",
		`(?P<station>\d+)(?::?(?P<place>[A-Za-z]))?`},
}

func addChoiceFlags(flags *flag.FlagSet, choices *[]report.Choice) {
	for _, f := range choiceFlags {
		flags.Func(f.name, fmt.Sprintf("`%s`: %s; may be repeated", f.form, f.meaning), func(value string) error {
			pattern := regexp.MustCompile("^" + f.pattern + "$")
			parts := pattern.FindStringSubmatch(strings.NewReplacer(",", ":", " ", "").Replace(value))
			if parts == nil {
				return fmt.Errorf("write it as %s, with stations by number, and repeat the flag for more", f.form)
			}
			named := map[string]string{}
			for i, name := range pattern.SubexpNames() {
				named[name] = parts[i]
			}
			c := report.Choice{Kind: f.kind, Place: strings.ToUpper(named["place"]), By: personAtKeyboard()}
			c.Station, _ = strconv.Atoi(named["station"]) // they are digits, or else absent and so zero
			c.Other, _ = strconv.Atoi(named["other"])
			c.WithinM, _ = strconv.ParseFloat(named["within"], 64)
			*choices = append(*choices, c)
			return nil
		})
	}
}

func personAtKeyboard() string {
	if account, err := user.Current(); err == nil {
		return account.Username + " (on the command line)"
	}
	return "the person on the command line"
}

// folderName returns a folder's own name, also for ".".
func folderName(path string) string {
	absolute, _ := filepath.Abs(path) // if that fails, so will writing there
	return filepath.Base(absolute)
}
